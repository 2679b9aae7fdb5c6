//! The scalar unit on all four chips: which opcodes run, calls, SCC, and the state of a barrier.

use std::collections::BTreeMap;

use rocspec_isa::{Arch, Opcode, decode};
use rocspec_sim_exec::{Cause, Simd};

use crate::gpu::{Gpu, Kernel, finish};
use crate::scalar::check;

/// Each scalar opcode of `arch`, with operands that a compiler might give it.
fn scalar_instructions(arch: Arch) -> BTreeMap<&'static str, Vec<u32>> {
    use Opcode::*;
    let memory = match arch {
        Arch::Gfx1100 => (0xf400_0000, 18, 256),
        Arch::Gfx1201 => (0xf400_0000, 13, 64),
        _ => (0xc002_0000, 18, 256),
    };
    let alu = [
        (0x8000_0000, 23, 96),
        (0xb000_0000, 23, 29),
        (0xbe80_0000, 8, 256),
        (0xbf00_0000, 16, 256),
    ];
    let firsts = (alu.into_iter().chain([memory]))
        .flat_map(|(fixed, shift, count)| (0..count).map(move |number| fixed | number << shift));
    let instruction = |first: u32| {
        // Some of gfx9's scalar accesses have no offset, and so no bit to announce it.
        let (first, found) = [first, first & !(1 << 17)]
            .into_iter()
            .take(if first >> 30 == 3 { 2 } else { 1 })
            .find_map(|first| Some((first, decode(arch, &[first, 0]).ok()?)))?;
        let operand = match found.opcode {
            // MODE, and an interrupt.
            SGetregB32 | SSetregB32 | SSetregImm32B32 | SSendmsg => 1,
            // The clock.
            SSendmsgRtnB32 | SSendmsgRtnB64 => 131,
            // The work-group's barrier, which is -1.
            SBarrierSignal | SBarrierSignalIsfirst | SGetBarrierState => 193,
            SBarrierWait => 0xffff,
            _ => 0,
        };
        Some((found.mnemonic(), [first | operand, 0][..usize::from(found.size) / 4].to_vec()))
    };
    firsts.filter_map(instruction).collect()
}

#[test]
fn every_scalar_opcode_runs_but_those_that_kernels_have_no_use_for() {
    let for_handlers_and_debuggers =
        "s_rfe_b64 s_rfe_restore_b64 s_endpgm_saved s_sethalt s_sendmsghalt s_setkill";
    let for_graphics = "s_endpgm_ordered_ps_done";
    let never_compiled = "s_cbranch_g_fork s_cbranch_i_fork s_cbranch_join s_setvskip \
                          s_subvector_loop_begin s_subvector_loop_end s_code_end \
                          s_scratch_load_dword s_scratch_load_dwordx2 s_scratch_load_dwordx4 \
                          s_scratch_store_dword s_scratch_store_dwordx2 s_scratch_store_dwordx4";
    // Only builtins reach these, and AMD's pseudocode for gfx1201 gives them no meaning.
    let for_named_barriers = "s_barrier_init s_barrier_join s_barrier_leave s_wakeup_barrier";
    let left_out = [for_handlers_and_debuggers, for_graphics, never_compiled, for_named_barriers];
    let left_out = Vec::from_iter(left_out.into_iter().flat_map(str::split_whitespace));

    for arch in Arch::ALL {
        let (empty, instructions) = (Kernel::on(arch, ""), scalar_instructions(arch));
        let names = arch.opcodes().filter_map(|opcode| arch.mnemonic(opcode));
        assert_eq!(instructions.len(), names.filter(|name| name.starts_with("s_")).count());
        let is_missing = |name: &&str| {
            let kernel =
                Kernel { code: [&instructions[name][..], &empty.code].concat(), ..empty.clone() };
            let gpu = Gpu::new(&kernel, &[], Simd::BASELINE, 1);
            // Loads and jumps go astray, which shows that they ran.
            finish(&mut gpu.dispatch(&kernel).expect("it starts")).is_err_and(|fault| {
                matches!(fault.cause, Cause::Unimplemented | Cause::UnknownInstruction)
            })
        };
        let missing = Vec::from_iter(instructions.keys().copied().filter(is_missing));
        let expected = instructions.keys().copied().filter(|name| left_out.contains(name));
        assert_eq!(missing, Vec::from_iter(expected), "{arch}");
        println!("{arch}: {} of {} run", instructions.len() - missing.len(), instructions.len());
    }
}

fn check_on_all(cases: &[(&str, u32)]) {
    Arch::ALL.into_iter().for_each(|arch| check(arch, arch.wave_size(), cases));
}

#[test]
fn calls_leave_the_address_of_the_next_instruction() {
    check_on_all(&[
        ("s_getpc_b64 s[6:7]; s_nop 0; s_getpc_b64 s[8:9]; s_sub_u32 s10, s8, s6", 8),
        (
            "s_call_b64 s[6:7], 2; s_add_u32 s10, s10, 1; s_branch 2
             s_mov_b32 s10, 40; s_setpc_b64 s[6:7]",
            41,
        ),
        // The address is read before the same registers get the return address.
        (
            "s_getpc_b64 s[6:7]; s_add_u32 s6, s6, 16; s_swappc_b64 s[6:7], s[6:7]
             s_add_u32 s10, s10, 1; s_branch 2; s_mov_b32 s10, 50; s_setpc_b64 s[6:7]",
            51,
        ),
    ]);
}

#[test]
fn a_tie_sets_scc_in_a_maximum_and_clears_it_in_a_minimum() {
    check_on_all(&[
        ("s_max_i32 s4, -3, -3; s_cselect_b32 s10, 1, 0", 1),
        ("s_max_u32 s4, 3, 3; s_cselect_b32 s10, 1, 0", 1),
        ("s_max_u32 s4, 3, -3; s_cselect_b32 s10, 1, 0", 0),
        ("s_min_i32 s4, -3, -3; s_cselect_b32 s10, 1, 0", 0),
        ("s_min_u32 s4, 3, 3; s_cselect_b32 s10, 1, 0", 0),
    ]);
}

#[test]
fn exception_flags_can_be_saved_and_restored() {
    check_on_all(&[
        ("s_getreg_b32 s10, hwreg(3, 0, 5)", 0),
        ("s_setreg_imm32_b32 hwreg(3, 0, 5), 0xff; s_getreg_b32 s10, hwreg(3)", 0x1f),
    ]);
}

#[test]
fn one_wave_is_the_first_to_signal_each_time() {
    let add =
        |at: u32| format!("v_mov_b32 v2, s10; global_atomic_add_u32 v1, v2, s[0:1] offset:{at}");
    let firsts = |at| {
        format!(
            "s_barrier_signal_isfirst -1; s_cselect_b32 s10, 1, 0; s_barrier_wait -1; {}",
            add(at)
        )
    };
    // The first wave ends between the two barriers.
    let source = format!(
        "v_mov_b32 v1, 0; s_mov_b32 exec_lo, 1; {}
         v_readfirstlane_b32 s4, v0; s_cmp_eq_u32 s4, 0; s_cbranch_scc0 1; s_endpgm
         {}; {}; s_get_barrier_state s10, -1; {}; s_barrier_signal -1; s_barrier_wait -1",
        firsts(0),
        firsts(4),
        firsts(8),
        add(12)
    );
    let run = |items| Kernel::on(Arch::Gfx1201, &source).groups(1, items).run(&[0; 4]);
    // Each of two waves sees a valid barrier of two members, and the later one a signal as well.
    assert_eq!(run(96), [1, 1, 1, 2 * 0x21 + (1 << 16)]);
    assert_eq!(run(32), [0; 4]);
}
