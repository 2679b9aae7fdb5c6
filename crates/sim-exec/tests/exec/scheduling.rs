//! Grids, barriers, calls, and kernels that wait or never end.

use std::sync::atomic::Ordering::SeqCst;

use rocspec_isa::Arch::{Gfx1100, Gfx1201};
use rocspec_sim_exec::{Progress, Simd};

use crate::gpu::{Gpu, Kernel, finish, per_lane};

#[test]
fn each_item_of_a_ragged_grid_runs_once() {
    let source = "
        v_bfe_u32 v1, v0, 0, 10; v_bfe_u32 v2, v0, 10, 10; v_bfe_u32 v3, v0, 20, 10
        v_mad_u32_u24 v1, s2, 9, v1; v_mad_u32_u24 v2, s3, 4, v2; v_mad_u32_u24 v3, s4, 3, v3
        v_mad_u32_u24 v2, v3, 10, v2; v_mad_u32_u24 v1, v2, 20, v1; v_lshlrev_b32 v1, 2, v1
        v_mov_b32 v2, 1; global_atomic_add v1, v2, s[0:1]";
    let kernel = Kernel { group: [9, 4, 3], grid: [20, 10, 7], ..Kernel::new(source) };
    assert_eq!(kernel.run(&[0; 1400]), [1; 1400]);
    assert_eq!(Kernel { grid: [20, 0, 7], ..kernel }.run(&[0]), [0]);
}

#[test]
fn atomics_of_many_groups_add_up() {
    let kernel = Kernel::new("v_mov_b32 v2, 1; global_atomic_add v1, v2, s[0:1]");
    assert_eq!(kernel.groups(2000, 64).run(&[0]), [128_000]);
}

#[test]
fn a_barrier_waits_only_for_waves_that_have_not_ended() {
    let kernel = Kernel::new(
        "v_cmp_gt_u32 vcc, 128, v0; s_cbranch_vccz end; v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v0; s_barrier
         v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; global_store_dword v1, v2, s[0:1]; end:",
    );
    assert_eq!(kernel.groups(1, 192).run(&[0; 128]), Vec::from_iter((0..128).map(|n| n ^ 64)));
}

/// Here and below it is the second group whose waves run together.
#[test]
fn waves_part_and_meet_again() {
    // Wave `n` goes round `3 - n % 3` times, and then gets its neighbour's count.
    let kernel = Kernel::new(
        "v_lshrrev_b32 v1, 6, v0; v_readfirstlane_b32 s8, v1
         again: v_add_u32 v2, 1, v2; s_lshr_b32 s9, 0x924, s8; s_add_u32 s8, s8, 1; s_bitcmp0_b32 s9, 0; s_cbranch_scc1 again
         v_lshlrev_b32 v1, 2, v0; ds_write_b32 v1, v2; s_barrier
         v_xor_b32 v2, 256, v1; ds_read_b32 v2, v2; global_atomic_add v1, v2, s[0:1]"
    );
    let expected = Vec::from_iter((0..384).map(|item| 2 * (3 - ((item / 64) ^ 1) % 3)));
    assert_eq!(kernel.groups(2, 384).run(&[0; 384]), expected);
}

#[test]
fn a_fault_names_its_own_wave_among_those_that_run_together() {
    let kernel = Kernel::new(
        "v_lshl_add_u32 v1, s2, 9, v0; v_lshlrev_b32 v1, 2, v1; global_store_dword v1, v0, s[0:1]",
    );
    let site = kernel.groups(2, 512).try_run(&[0; 512 + 6 * 64 + 5]).unwrap_err().site.unwrap();
    assert_eq!((site.work_group, site.wave, site.lane), ([1, 0, 0], 6, Some(5)));
}

/// Resident groups cost memory and time, so one makes way only if it may be waiting for another.
#[test]
fn a_group_makes_way_only_after_fences_that_reach_other_groups() {
    for (arch, fence, makes_way) in [
        (Gfx1100, "buffer_gl0_inv", false),
        (Gfx1100, "buffer_gl1_inv", true),
        (Gfx1201, "global_inv scope:SCOPE_SE", false),
        (Gfx1201, "global_inv scope:SCOPE_DEV", true),
    ] {
        // Each of two groups counts to 40, and then the first to end tells the total.
        let source = format!(
            "v_mov_b32 v2, 1; again: {fence}; global_atomic_add_u32 v1, v2, s[0:1]
             s_add_u32 s8, s8, 1; s_cmp_lt_u32 s8, 40; s_cbranch_scc1 again
             global_load_b32 v2, v1, s[0:1]; global_atomic_min_u32 v1, v2, s[0:1] offset:4"
        );
        let kernel = Kernel::on(arch, &source).groups(2, 1);
        let gpu = Gpu::new(&kernel, &[0, 99], Simd::detect(), 1);
        finish(&mut gpu.dispatch(&kernel).unwrap()).unwrap();
        assert_eq!(gpu.data()[1] > 40, makes_way, "{fence}");
    }
}

#[test]
fn a_wave_may_spin_on_a_later_one() {
    let kernel = Kernel::new(
        "v_cmp_eq_u32 vcc, 0, v0; s_cbranch_vccnz spin; v_mov_b32 v2, 5; ds_write_b32 v1, v2; s_endpgm
         spin: ds_read_b32 v2, v1; v_cmp_eq_u32 vcc, 0, v2; s_cbranch_vccnz spin; global_store_dword v1, v2, s[0:1]",
    );
    assert_eq!(kernel.groups(2, 128).run(&[0]), [5]);
}

#[test]
fn siblings_catch_up_while_a_wave_waits_for_memory() {
    for slow in ["flat_load_dword v4, v[6:7]", "global_atomic_add v4, v[6:7], v1, off sc0"] {
        let source = format!(
            "ds_read_b32 v2, v1; v_mov_b64 v[6:7], s[0:1]; {slow}; v_mov_b32 v3, 5; ds_write_b32 v1, v3
             v_lshlrev_b32 v0, 2, v0; global_store_dword v0, v2, s[0:1]"
        );
        assert_eq!(Kernel::new(&source).groups(1, 128).run(&[9; 128]), [0; 128], "{slow}");
    }
}

#[test]
fn a_spin_barrier_across_the_grid_opens() {
    let kernel = Kernel::new(
        "v_mov_b32 v2, 1; global_atomic_add v1, v2, s[0:1]
         spin: global_load_dword v2, v1, s[0:1] sc1; v_cmp_ne_u32 vcc, 304, v2; s_cbranch_vccnz spin",
    )
    .groups(304, 1);
    for threads in [1, 3] {
        let gpu = Gpu::new(&kernel, &[0], Simd::detect(), threads);
        assert_eq!(finish(&mut gpu.dispatch(&kernel).unwrap()), Ok(()));
    }
}

#[test]
fn a_kernel_signals_the_host_and_waits_for_it() {
    let kernel = Kernel::new(
        "s_mov_b32 m0, 77; s_sendmsg sendmsg(MSG_INTERRUPT)
         spin: s_sleep 1; global_load_dword v2, v1, s[0:1] sc0 sc1; v_cmp_eq_u32 vcc, 0, v2; s_cbranch_vccnz spin",
    );
    let gpu = Gpu::new(&kernel, &[0], Simd::detect(), 2);
    let mut dispatch = gpu.dispatch(&kernel).unwrap();
    assert_eq!(dispatch.run_slice(), Progress::Running);
    assert_eq!(*gpu.memory.interrupts.lock().unwrap(), [77]);
    gpu.memory.data[0].store(1, SeqCst);
    assert_eq!(finish(&mut dispatch), Ok(()));
}

#[test]
fn an_endless_kernel_gives_its_slices_back() {
    let kernel = Kernel::new("again: s_branch again").groups(8, 64);
    let gpu = Gpu::new(&kernel, &[], Simd::detect(), 2);
    let mut dispatch = gpu.dispatch(&kernel).unwrap();
    assert_eq!([(); 3].map(|()| dispatch.run_slice()), [const { Progress::Running }; 3]);
}

#[test]
fn calls_return() {
    let source = "s_call_b64 s[8:9], add; s_call_b64 s[8:9], add; s_branch end
        add: v_add_u32 v2, 3, v2; s_setpc_b64 s[8:9]; end:";
    assert_eq!(per_lane(source), [6; 64]);
}

#[test]
fn new_code_runs_after_an_invalidation() {
    let [old, new] = [1, 2]
        .map(|n| Kernel::new(&format!("v_mov_b32 v2, {n}; global_store_dword v1, v2, s[0:1]")));
    let gpu = Gpu::new(&old, &[0], Simd::detect(), 1);
    finish(&mut gpu.dispatch(&old).unwrap()).unwrap();
    gpu.memory.code[16].store(new.code[0], SeqCst);
    gpu.executor.invalidate_code();
    finish(&mut gpu.dispatch(&new).unwrap()).unwrap();
    assert_eq!(gpu.data(), [2]);
}
