//! Each fault names its cause, its instruction and its place.

use rocspec_sim_exec::{Cause, Fault, Site};

use crate::gpu::{CODE, DATA, Kernel};

fn fault(source: &str) -> Fault {
    *Kernel::new(source).try_run(&[0; 50]).expect_err("a fault")
}

fn cause_and_lane(source: &str) -> (Cause, Option<u32>) {
    let Fault { cause, site } = fault(source);
    (cause, site.expect("a site").lane)
}

#[test]
fn a_wild_store_names_group_wave_and_lane() {
    let kernel = Kernel::new(
        "v_lshl_add_u32 v1, s2, 7, v0; v_lshlrev_b32 v1, 2, v1; global_store_dword v1, v0, s[0:1]",
    );
    let fault = kernel.groups(2, 128).try_run(&[0; 200]).unwrap_err();
    assert_eq!(
        fault.to_string(),
        "access to unmapped address 0x800000220: `global_store_dword v1, v0, s[0:1]` at 0x10004c, \
         work-group (1, 0, 0), wave 1, lane 8"
    );
}

#[test]
fn every_kind_of_access_checks_its_last_byte() {
    let end = Cause::WildAddress { address: DATA + 200 };
    assert_eq!(
        cause_and_lane("global_load_dwordx2 v[2:3], v1, s[0:1] offset:193"),
        (end.clone(), Some(0))
    );
    assert_eq!(
        cause_and_lane("global_atomic_add v1, v0, s[0:1] offset:200"),
        (end.clone(), Some(0))
    );
    assert_eq!(cause_and_lane("s_load_dwordx4 s[8:11], s[0:1], 188"), (end, None));
}

#[test]
fn inactive_lanes_do_not_fault() {
    let kernel = Kernel::new(
        "v_lshlrev_b32 v1, 2, v0; v_cmpx_gt_u32 vcc, 3, v0; global_store_dword v1, v1, s[0:1]",
    );
    assert_eq!(kernel.run(&[9; 3]), [0, 4, 8]);
}

#[test]
fn overruns() {
    assert_eq!(
        cause_and_lane("v_lshlrev_b32 v1, 2, v0; ds_read_b32 v2, v1 offset:2000"),
        (Cause::LdsOverrun { offset: 2048, size: 2048 }, Some(12))
    );
    let overrun = Cause::ScratchOverrun { offset: 64, size: 64 };
    assert_eq!(
        cause_and_lane("scratch_store_dword off, v0, off offset:64"),
        (overrun.clone(), Some(0))
    );
    assert_eq!(cause_and_lane("scratch_load_ubyte v2, v0, off offset:4"), (overrun, Some(60)));
}

#[test]
fn a_misaligned_atomic() {
    let expected = (Cause::MisalignedAtomic { address: DATA + 4 }, Some(0));
    assert_eq!(cause_and_lane("global_atomic_add_x2 v1, v[2:3], s[0:1] offset:4"), expected);
}

#[test]
fn instructions_that_cannot_run() {
    let at_second_word = |cause, instruction: &str| {
        let site = Site {
            instruction: instruction.into(),
            pc: CODE + 4,
            work_group: [0; 3],
            wave: 0,
            lane: None,
        };
        Fault { cause, site: Some(site) }
    };
    assert_eq!(
        fault("s_nop 0; .long 0xffffffff"),
        at_second_word(Cause::UnknownInstruction, ".long 0xffffffff")
    );
    assert_eq!(fault("s_nop 0; s_sethalt 1"), at_second_word(Cause::Unimplemented, "s_sethalt 1"));
    assert_eq!(fault("s_nop 0; s_trap 2"), at_second_word(Cause::Trap { code: 2 }, "s_trap 2"));
}

#[test]
fn code_that_is_not_reached_does_not_fault() {
    assert!(Kernel::new("s_cbranch_execnz over; .long 0xffffffff; over:").try_run(&[]).is_ok());
}

#[test]
fn a_division_in_another_rounding_mode_is_refused() {
    let source = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1; v_div_fmas_f32 v1, v1, v1, v1";
    assert_eq!(fault(source).cause, Cause::Unimplemented);
}

#[test]
fn a_jump_out_of_memory() {
    assert_eq!(
        fault("s_mov_b64 s[8:9], 16; s_setpc_b64 s[8:9]").cause,
        Cause::WildAddress { address: 16 }
    );
}

#[test]
fn impossible_packets() {
    let kernel = Kernel::new("");
    for bad in [
        Kernel { group: [0, 1, 1], ..kernel.clone() },
        Kernel { group: [64, 32, 1], ..kernel.clone() },
        Kernel { lds: 65_537, ..kernel.clone() },
        Kernel { grid: [u32::MAX; 3], ..kernel },
    ] {
        assert!(matches!(
            *bad.try_run(&[]).unwrap_err(),
            Fault { cause: Cause::InvalidDispatch(_), site: None }
        ));
    }
}

/// Whatever a kernel's bytes are, the workload's process must not panic.
#[test]
fn random_instructions_run_or_fault() {
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state >> 32) as u32
    };
    let mut kernel = Kernel::new("v_mul_lo_u32 v1, v0, -13; s_nop 0; s_nop 0").groups(1, 9);
    let mut ran = 0;
    for _ in 0..3000 {
        // Sparse bits make valid operands likelier.
        let words = [random() & (0xffff_0000 | random()), random() & random() & random()];
        let text = rocspec_isa::decode(rocspec_isa::Arch::Gfx942, &words).map(|i| i.to_string());
        let jumps =
            |text: &String| ["branch", "pc_b64", "s_call"].iter().any(|word| text.contains(word));
        if text.is_ok_and(|text| !jumps(&text)) {
            kernel.code[2..4].copy_from_slice(&words);
            ran += usize::from(kernel.try_run(&[0; 4]).is_ok());
        }
    }
    assert!(ran > 500, "only {ran} ran to their end");
}
