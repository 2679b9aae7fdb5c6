//! The lane mask, movement between lanes, and matrix products.

use crate::gpu::{Kernel, lanes, per_lane};

#[test]
fn inactive_lanes_keep_their_values() {
    let found = per_lane(
        "v_mov_b32 v2, 9; s_mov_b32 exec_lo, 0x80000001; s_mov_b32 exec_hi, 2; v_add_u32 v2, v2, v0",
    );
    assert_eq!(found, lanes(|n| if [0, 31, 33].contains(&n) { 9 + n } else { 9 }));
}

#[test]
fn single_lanes_ignore_the_mask() {
    let found = per_lane(
        "s_mov_b64 exec, 0x30; v_readfirstlane_b32 s8, v1; v_readlane_b32 s9, v1, 63
         v_writelane_b32 v2, s8, 0; v_writelane_b32 v2, s9, 40",
    );
    assert_eq!(found, lanes(|n| [16, 252, 0][[0, 40, n].iter().position(|&at| at == n).unwrap()]));
}

#[test]
fn mbcnt_counts_the_lower_lanes() {
    let found = per_lane(
        "s_mov_b32 s8, 0x55555555; v_mbcnt_lo_u32_b32 v2, s8, 0; v_mbcnt_hi_u32_b32 v2, s8, v2",
    );
    assert_eq!(found, lanes(|n| n.div_ceil(2)));
}

#[test]
fn the_dpp_scan_gives_prefix_sums() {
    let step = |control| format!("v_add_u32_dpp v2, v2, v2 {control};");
    let steps = [
        "row_shr:1",
        "row_shr:2",
        "row_shr:4",
        "row_shr:8",
        "row_bcast:15 row_mask:0xa",
        "row_bcast:31 row_mask:0xc",
    ];
    assert_eq!(
        per_lane(&format!("v_mov_b32 v2, v0; {}", steps.map(step).concat())),
        lanes(|n| n * (n + 1) / 2)
    );
}

#[test]
fn dpp_bounds_and_masks() {
    let moved =
        |control: &str| per_lane(&format!("v_mov_b32 v2, 99; v_mov_b32_dpp v2, v0 {control}"));
    assert_eq!(moved("row_shl:3"), lanes(|n| if n % 16 < 13 { n + 3 } else { 99 }));
    assert_eq!(moved("row_shl:3 bound_ctrl:1"), lanes(|n| if n % 16 < 13 { n + 3 } else { 0 }));
    assert_eq!(
        moved("quad_perm:[1,0,3,2] bank_mask:1"),
        lanes(|n| if n % 16 < 4 { n ^ 1 } else { 99 })
    );
}

#[test]
fn permutes_and_swizzles() {
    assert_eq!(per_lane("ds_bpermute_b32 v2, v1, v0 offset:20"), lanes(|n| (n + 5) % 64));
    assert_eq!(per_lane("ds_permute_b32 v2, v1, v0 offset:20"), lanes(|n| (n + 59) % 64));
    assert_eq!(per_lane("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,16)"), lanes(|n| n ^ 16));
    assert_eq!(
        per_lane("ds_swizzle_b32 v2, v0 offset:swizzle(QUAD_PERM,3,2,1,0)"),
        lanes(|n| n ^ 3)
    );
}

/// Runs `code` with a lane's A in `v[2:3]` and its B in `v[4:5]`, and gives its `a[0:15]`.
fn matrix(code: &str, inputs: impl Fn(usize) -> [u32; 4]) -> Vec<Vec<u32>> {
    let store = |n: usize| {
        format!("global_store_dwordx4 v1, a[{}:{}], s[0:1] offset:{};", 4 * n, 4 * n + 3, 16 * n)
    };
    let stores = [0, 1, 2, 3].map(store).concat();
    let source = format!(
        "v_lshlrev_b32 v1, 6, v0; global_load_dwordx4 v[2:5], v1, s[0:1]; {code}; {stores}"
    );
    let data: Vec<_> = (0..64).flat_map(|lane| inputs(lane).repeat(4)).collect();
    Kernel::new(&source).run(&data).chunks(16).map(Vec::from).collect()
}

fn a(row: usize, k: usize) -> f64 {
    ((3 * row + 7 * k) % 11) as f64 - 5.0
}

fn b(k: usize, column: usize) -> f64 {
    ((5 * column + k * k) % 13) as f64 - 6.0
}

fn product(row: usize, column: usize, depth: usize) -> f64 {
    (0..depth).map(|k| a(row, k) * b(k, column)).sum()
}

#[test]
fn mfma_32x32x8_f16() {
    let found = matrix("v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], 1.0", |lane| {
        let (line, k) = (lane % 32, lane / 32 * 4);
        let half = |value| u32::from(half::f16::from_f64(value).to_bits());
        let of_a = |k| half(a(line, k + 1)) << 16 | half(a(line, k));
        let of_b = |k| half(b(k + 1, line)) << 16 | half(b(k, line));
        [of_a(k), of_a(k + 2), of_b(k), of_b(k + 2)]
    });
    for (lane, item) in (0..64).flat_map(|lane| (0..16).map(move |item| (lane, item))) {
        let row = item / 4 * 8 + lane / 32 * 4 + item % 4;
        assert_eq!(f64::from(f32::from_bits(found[lane][item])), product(row, lane % 32, 8) + 1.0);
    }
}

#[test]
fn mfma_16x16x4_f64_accumulates() {
    let code = "v_mfma_f64_16x16x4_f64 a[0:7], v[2:3], v[4:5], a[0:7];".repeat(2);
    let found = matrix(&code, |lane| {
        let high = |value: f64| (value.to_bits() >> 32) as u32;
        [0, high(a(lane % 16, lane / 16)), 0, high(b(lane / 16, lane % 16))]
    });
    for (lane, item) in (0..64).flat_map(|lane| (0..4).map(move |item| (lane, item))) {
        let value = f64::from_bits(u64::from(found[lane][2 * item + 1]) << 32);
        assert_eq!(value, 2.0 * product(4 * item + lane / 16, lane % 16, 4));
    }
}
