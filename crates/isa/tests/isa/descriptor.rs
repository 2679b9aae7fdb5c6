//! Descriptors that LLVM assembles from named settings.

use object::{File, Object, ObjectSection};
use rocspec_isa::{Arch, KernelDescriptor, Registers, UserSgpr};

use crate::llvm::{Target, llvm_mc};

fn assemble(target: impl Into<Target>, settings: &[&str]) -> KernelDescriptor {
    let lines: String = settings.iter().map(|setting| format!(".amdhsa_{setting}\n")).collect();
    let source = format!("k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{lines}.end_amdhsa_kernel\n");
    let output = llvm_mc(target, &["-filetype=obj"], &source);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let file = File::parse(&output.stdout[..]).expect("an object file");
    let bytes = file.section_by_name(".rodata").and_then(|section| section.data().ok());
    KernelDescriptor::parse(bytes.and_then(|bytes| bytes.try_into().ok()).expect("a descriptor"))
}

#[test]
fn each_setting_is_found() {
    let found = assemble(
        Arch::Gfx942,
        &[
            "group_segment_fixed_size 4096",
            "private_segment_fixed_size 48",
            "kernarg_size 280",
            "user_sgpr_dispatch_ptr 1",
            "user_sgpr_kernarg_segment_ptr 1",
            "user_sgpr_dispatch_id 1",
            "user_sgpr_kernarg_preload_length 5",
            "user_sgpr_kernarg_preload_offset 3",
            "uses_dynamic_stack 1",
            "enable_private_segment 1",
            "system_sgpr_workgroup_id_z 1",
            "system_sgpr_workgroup_info 1",
            "system_vgpr_workitem_id 1",
            "float_round_mode_32 1",
            "float_denorm_mode_32 2",
            "next_free_vgpr 32",
            "accum_offset 20",
            "next_free_sgpr 30",
        ],
    );
    let sizes = (found.group_segment_size, found.private_segment_size, found.kernarg_size);
    assert_eq!(sizes, (4096, 48, 280));
    assert_eq!(
        Vec::from_iter(found.user_sgprs()),
        [UserSgpr::DispatchPtr, UserSgpr::KernargSegmentPtr, UserSgpr::DispatchId]
    );
    assert_eq!((found.preload_dwords, found.preload_first_dword), (5, 3));
    assert_eq!(
        found.user_sgpr_count(),
        found.user_sgprs().map(UserSgpr::dwords).sum::<usize>() + 5
    );
    assert_eq!(found.start_offset(), found.entry_offset + 256);
    assert!(found.uses_dynamic_stack() && found.uses_scratch() && found.workgroup_info());
    assert_eq!((found.workgroup_ids(), found.workitem_id_count()), ([true, false, true], 2));
    assert_eq!(found.float_mode(), 0b11_10_00_01);
    let arch = Arch::Gfx942;
    assert_eq!(
        (found.vgpr_count(arch), found.agpr_count(arch), found.sgpr_count(arch)),
        (20, 12, 48)
    );
}

#[test]
fn a_plain_kernel_asks_for_nothing() {
    let found = assemble(Arch::Gfx942, &["next_free_vgpr 8", "accum_offset 8", "next_free_sgpr 1"]);
    assert_eq!((found.user_sgprs().count(), found.user_sgpr_count()), (0, 0));
    assert_eq!(found.start_offset(), found.entry_offset);
    assert!(!found.uses_dynamic_stack() && !found.uses_scratch() && !found.workgroup_info());
    assert_eq!((found.workitem_id_count(), found.agpr_count(Arch::Gfx942)), (1, 0));
}

#[test]
fn on_rdna_the_wave_size_sets_the_blocks_of_registers() {
    for arch in [Arch::Gfx1100, Arch::Gfx1201] {
        for (wave_size, vgprs) in [(32, 24), (64, 20)] {
            let found =
                assemble(Target(arch, wave_size), &["next_free_vgpr 17", "next_free_sgpr 9"]);
            assert_eq!(found.wave_size(arch), wave_size);
            assert_eq!(
                found.registers(arch.name()),
                Registers { vgprs, accum_vgprs: 0, sgprs: 128 }
            );
        }
    }
}

#[test]
fn chips_that_are_not_decoded_count_registers_as_their_family_does() {
    let mut descriptor = KernelDescriptor::parse(&[0; KernelDescriptor::SIZE]);
    (descriptor.rsrc1, descriptor.rsrc3, descriptor.properties) = (2 << 6 | 1, 2, 1 << 10);
    let count = |target| {
        let Registers { vgprs, accum_vgprs, sgprs } = descriptor.registers(target);
        [vgprs, accum_vgprs, sgprs]
    };
    assert_eq!(count("gfx950"), [12, 4, 32]);
    assert_eq!(count("gfx906"), [8, 0, 32]);
    assert_eq!(count("gfx1030"), [16, 0, 128]);
}
