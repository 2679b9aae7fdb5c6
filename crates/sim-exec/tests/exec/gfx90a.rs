//! What gfx90a does in its own way.

use rocspec_isa::Arch;
use rocspec_sim_exec::Cause;

use crate::gpu::{Kernel, lanes};

/// Starts as compiled kernels do, has 4 times the lane's number in `v1`, and stores `v2`.
fn kernel(source: &str) -> Kernel {
    let source = format!(
        "s_add_u32 s0, s0, s9; s_addc_u32 s1, s1, 0; v_lshlrev_b32 v1, 2, v0; {source}
         s_mov_b64 exec, -1; global_store_dword v1, v2, s[4:5]"
    );
    Kernel::on(Arch::Gfx90a, &source)
}

fn per_lane(source: &str) -> Vec<u32> {
    kernel(source).run(&[0; 64])
}

fn cause(source: &str) -> Cause {
    kernel(source).try_run(&[0; 64]).expect_err("a fault").cause
}

#[test]
fn a_stack_pointer_counts_the_bytes_of_all_lanes() {
    let found = per_lane(
        "s_movk_i32 s32, 0x400; buffer_store_dword v0, off, s[0:3], s32 offset:4
         s_mov_b32 exec_hi, 0; buffer_store_dword v1, off, s[0:3], 0 offset:20; s_mov_b64 exec, -1
         s_mov_b64 s[10:11], src_private_base; v_mov_b32 v4, 20; v_mov_b32 v5, s11
         flat_load_dword v2, v[4:5]",
    );
    assert_eq!(found, lanes(|n| if n < 32 { 4 * n } else { n }));
}

#[test]
fn each_lane_has_an_offset_of_its_own() {
    let found = per_lane(
        "v_mov_b32 v4, 0x03020100; v_mov_b32 v5, 0x07060504
         buffer_store_dwordx2 v[4:5], off, s[0:3], 0 offset:8
         v_and_b32 v3, 7, v0; v_add_u32 v3, -4, v3; buffer_load_ubyte v2, v3, s[0:3], 0 offen offset:12",
    );
    assert_eq!(found, lanes(|n| n % 8));
}

#[test]
fn an_overrun_and_another_swizzled_buffer_are_faults() {
    assert_eq!(
        cause("s_movk_i32 s32, 0x1000; buffer_load_dword v2, off, s[0:3], s32"),
        Cause::ScratchOverrun { offset: 64, size: 64 }
    );
    assert_eq!(
        cause("s_mov_b32 s3, 0; buffer_load_dword v2, off, s[0:3], 0"),
        Cause::Unimplemented
    );
}

#[test]
fn glc_asks_for_the_old_value() {
    let found =
        per_lane("v_mov_b32 v3, 0; v_mov_b32 v4, 2; global_atomic_add v2, v3, v4, s[4:5] glc");
    assert_eq!(found, lanes(|n| 2 * n));
}

#[test]
fn mad_rounds_twice_and_its_legacy_form_lets_zero_win() {
    // The square of 1 + 2^-12 is 1 + 2^-11 + 2^-24, whose last term only a fused form keeps.
    let of = |code| per_lane(&format!("v_mov_b32 v3, 0x3f800800; v_mov_b32 v2, -1.0; {code}"))[0];
    assert_eq!(f32::from_bits(of("v_mad_f32 v2, v3, v3, v2")), 1.0 / 2048.0);
    assert_eq!(f32::from_bits(of("v_mac_f32 v2, v3, v3")), 1.0 / 2048.0);
    assert_eq!(
        f32::from_bits(of("v_mov_b32 v3, 0x7f800000; v_mad_legacy_f32 v2, 0, v3, v2")),
        -1.0
    );
}

#[test]
fn mfma_names_give_the_depth_and_the_type() {
    // With ones in A and twos in B, each result is twice the depth.
    for (name, [one, two], operands, depth) in [
        ("16x16x4f32", [0x3f80_0000, 0x4000_0000], "v4, v6", 4.0),
        ("16x16x16f16", [0x3c00_3c00, 0x4000_4000], "v[4:5], v[6:7]", 16.0),
        ("16x16x8bf16", [0x3f80_3f80, 0x4000_4000], "v4, v6", 8.0),
        ("16x16x16bf16_1k", [0x3f80_3f80, 0x4000_4000], "v[4:5], v[6:7]", 16.0),
    ] {
        let found = per_lane(&format!(
            "v_mov_b32 v4, {one}; v_mov_b32 v5, v4; v_mov_b32 v6, {two}; v_mov_b32 v7, v6
             v_mfma_f32_{name} a[0:3], {operands}, 0; v_accvgpr_read_b32 v2, a3"
        ));
        assert_eq!(found, lanes(|_| f32::to_bits(2.0 * depth)), "{name}");
    }
}
