//! Grids, barriers, calls, and kernels that wait or never end.

use std::sync::atomic::Ordering::SeqCst;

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

#[test]
fn a_wave_may_spin_on_a_later_one() {
    let kernel = Kernel::new(
        "v_cmp_eq_u32 vcc, 0, v0; s_cbranch_vccnz spin; v_mov_b32 v2, 5; ds_write_b32 v1, v2; s_endpgm
         spin: ds_read_b32 v2, v1; v_cmp_eq_u32 vcc, 0, v2; s_cbranch_vccnz spin; global_store_dword v1, v2, s[0:1]",
    );
    assert_eq!(kernel.groups(1, 128).run(&[0]), [5]);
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
