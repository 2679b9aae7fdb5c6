//! Exact counters, against kernels that are short enough to count on paper.

use std::sync::Arc;

use rocspec_counts::{Counter, Counts, LdsPattern};
use rocspec_isa::Arch;
use rocspec_sim_exec::{Simd, Tally};

use crate::gpu::{Gpu, Kernel, finish};

fn count(kernel: &Kernel, threads: usize) -> (Counts, Vec<LdsPattern>) {
    let (gpu, tally) =
        (Gpu::new(kernel, &[0; 4096], Simd::detect(), threads), Arc::new(Tally::new(true)));
    finish(&mut gpu.dispatch_observed(kernel, vec![tally.clone()]).expect("a valid packet"))
        .expect("no fault");
    tally.results()
}

#[track_caller]
fn assert_counts(kernel: &Kernel, expected: &[(&str, u32)]) {
    let (counts, _) = count(kernel, 1);
    for &(name, value) in expected {
        assert_eq!(Counter::named(name).expect(name).value(&counts), f64::from(value), "{name}");
    }
}

#[test]
fn each_instruction_counts_for_its_unit() {
    let kernel = Kernel::new(
        "s_load_dwordx2 s[6:7], s[0:1], 0; s_waitcnt lgkmcnt(0); s_mov_b32 s5, 3
         again: v_mov_b32 v1, 0; s_sub_u32 s5, s5, 1; s_cmp_lg_u32 s5, 0; s_cbranch_scc1 again
         s_mov_b64 exec, 0; global_load_dword v1, v1, s[0:1]; v_mov_b32 v1, 0; s_mov_b64 exec, -1
         v_mfma_f32_4x4x1_16b_f32 a[0:3], v1, v1, 0; buffer_wbl2; s_barrier",
    );
    assert_counts(
        &kernel.groups(1, 128),
        &[
            ("SQ_WAVES", 2),
            ("SQ_INSTS", 2 * (3 + 3 * 4 + 4 + 3 + 1)),
            ("SQ_INSTS_VALU", 2 * 5),
            ("VALUInsts", 5),
            ("SQ_INSTS_MFMA", 2),
            ("SQ_INSTS_SALU", 2 * (1 + 3 * 2 + 2)),
            ("SQ_INSTS_BRANCH", 2 * 3),
            ("SQ_INSTS_SMEM", 2),
            ("SQ_INSTS_SENDMSG", 2),
            ("SQ_INSTS_VMEM", 2),
            ("SIM_GLOBAL_BYTES_READ", 0),
            ("SIM_SCALAR_BYTES_READ", 2 * 8),
            ("SIM_ACTIVE_LANES", 2 * 4 * 64),
            ("SIM_ACTIVE_LANES_PERCENT", 80),
            ("SIM_BARRIERS", 1),
        ],
    );
}

#[test]
fn traffic_counts_in_the_space_that_each_lane_reaches() {
    // The load of 16 bytes a lane starts 4 bytes into a line, so its 256 bytes touch three.
    let kernel = Kernel::new(
        "s_mov_b64 exec, 0xffff; v_lshlrev_b32 v1, 4, v0; global_load_dwordx4 v[4:7], v1, s[0:1] offset:4
         global_atomic_add v1, v0, s[0:1]; scratch_store_dwordx2 off, v[4:5], off
         s_mov_b64 s[6:7], src_shared_base; v_mov_b32 v2, v1; v_mov_b32 v3, s7; flat_load_ushort v4, v[2:3]",
    );
    assert_counts(
        &kernel,
        &[
            ("SIM_GLOBAL_BYTES_READ", 16 * 16 + 16 * 4),
            ("SIM_GLOBAL_BYTES_WRITTEN", 16 * 4),
            ("SIM_GLOBAL_ATOMICS", 16),
            ("SIM_CACHE_LINES_READ", 3 + 2),
            ("SIM_CACHE_LINES_WRITTEN", 2),
            ("SIM_SCRATCH_BYTES_WRITTEN", 16 * 8),
            ("SIM_LDS_BYTES_READ", 16 * 2),
            ("SIM_LDS_BANK_CONFLICTS", 1),
            ("SQ_INSTS_LDS", 0),
            ("SQ_INSTS_FLAT", 4),
            ("SQ_INSTS_VMEM_RD", 2),
            ("SQ_INSTS_VMEM_WR", 2),
        ],
    );
    let spill = Kernel::on(Arch::Gfx90a, "buffer_load_dwordx2 v[2:3], off, s[0:3], 0 offset:8");
    let expected = [("SIM_SCRATCH_BYTES_READ", 64 * 8), ("SQ_INSTS_VMEM", 1), ("SQ_INSTS_FLAT", 0)];
    assert_counts(&spill, &expected);
}

#[test]
fn rdna_has_its_own_units_and_banks() {
    for (arch, barrier) in
        [(Arch::Gfx1100, "s_barrier"), (Arch::Gfx1201, "s_barrier_signal -1; s_barrier_wait -1")]
    {
        // Lanes are two dwords apart, so 32 of them need each of 16 banks twice.
        let source = format!(
            "v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, 1; s_delay_alu instid0(VALU_DEP_1)
             v_lshlrev_b32 v1, 3, v0; ds_load_b32 v2, v1; {barrier}; s_mov_b32 exec_lo, 0xff
             v_mov_b32 v2, 1; global_store_b64 v1, v[2:3], s[0:1]; scratch_load_b32 v2, off, off"
        );
        assert_counts(
            &Kernel::on(arch, &source).groups(1, 64),
            &[
                ("SQ_WAVES", 2),
                ("SQ_INSTS_VALU", 2 * 3),
                ("SQ_INSTS_SALU", 2),
                ("SQ_INSTS_LDS", 2),
                ("SIM_LDS_BANK_CONFLICTS", 2),
                ("SIM_BARRIERS", 1),
                ("SIM_ACTIVE_LANES_PERCENT", 100 * (32 + 32 + 8) / 96),
                ("SIM_GLOBAL_BYTES_WRITTEN", 2 * 8 * 8),
                ("SIM_CACHE_LINES_WRITTEN", 2),
                ("SIM_SCRATCH_BYTES_READ", 2 * 8 * 4),
            ],
        );
    }
}

#[test]
fn counts_and_patterns_are_the_same_on_one_thread_and_on_two() {
    // Lanes are 1, 2, 4, 4 and 4 dwords apart in every five groups, so 4 is the median.
    let kernel = Kernel::new(
        "s_mul_hi_u32 s5, s2, 0x33333334; s_mul_i32 s5, s5, 5; s_sub_u32 s5, s2, s5
         s_min_u32 s5, s5, 2; s_add_u32 s5, s5, 2; v_lshlrev_b32 v1, s5, v0
         ds_read2_b32 v[2:3], v1 offset1:1; s_barrier; global_atomic_add v1, v0, s[0:1]",
    )
    .groups(1000, 128);
    let kernel = Kernel { lds: 4096, ..kernel };
    let (counts, patterns) = count(&kernel, 1);
    assert_eq!(count(&kernel, 2), (counts, patterns.clone()));
    // Only those 4 apart conflict: once for each 16 lanes and each of the two dwords.
    assert_counts(&kernel, &[("SIM_LDS_BANK_CONFLICTS", 600 * (128 / 16) * 2)]);
    let addresses = std::array::from_fn(|lane| 16 * lane as u32);
    assert_eq!(patterns, [LdsPattern { distance: 28, mask: u64::MAX, addresses }]);
}
