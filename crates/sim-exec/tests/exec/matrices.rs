//! Matrix products. Each test says which element a lane's item is, as AMD's layout tables do.

use half::{bf16, f16};
use rocspec_isa::Arch::{self, Gfx90a, Gfx942, Gfx1100, Gfx1201};

use crate::gpu::Kernel;

/// The bits of a lane's item, and how many there are of them.
type Operand<'a> = (usize, &'a dyn Fn(usize, usize) -> u32);

/// Runs `code` with A from `v8` on, B from `v16` and C from `v24`, and gives each lane's `v[24:31]`.
fn run(arch: Arch, lanes: u32, code: &str, operands: [Operand; 3]) -> Vec<Vec<u32>> {
    let quads = |n: usize| (format!("v[{}:{}]", 8 + 4 * n, 11 + 4 * n), 16 * n);
    let data = if arch == Gfx90a { "s[4:5]" } else { "s[0:1]" };
    let load = |(to, at)| format!("global_load_dwordx4 {to}, v1, {data} offset:{at};");
    let store = |(from, at)| format!("global_store_dwordx4 v1, {from}, {data} offset:{at};");
    let (loads, stores) = ([0, 1, 2, 3, 4, 5].map(quads).map(load), [4, 5].map(quads).map(store));
    let source =
        format!("v_mul_u32_u24 v1, 96, v0; {} {code}; {}", loads.concat(), stores.concat());
    let dword = |lane, (bits, item): Operand, n: usize| {
        let part =
            |at: usize| (item(lane, n * 32 / bits + at) & u32::MAX >> (32 - bits)) << (at * bits);
        (0..32 / bits).map(part).sum::<u32>()
    };
    let of_lane = |lane| (0..24).map(move |n| dword(lane, operands[n / 8], n % 8));
    let data: Vec<_> = (0..lanes as usize).flat_map(of_lane).collect();
    let data = Kernel::with_waves_of(lanes, arch, &source).run(&data);
    data.chunks(24).map(|lane| lane[16..].to_vec()).collect()
}

/// Holds the first `count` dwords of each lane to `expected`.
fn check(found: &[Vec<u32>], count: usize, expected: impl Fn(usize, usize) -> u32) {
    for (lane, found) in found.iter().enumerate() {
        let expected: Vec<_> = (0..count).map(|item| expected(lane, item)).collect();
        assert_eq!(found[..count], expected, "lane {lane}");
    }
}

fn a(row: usize, k: usize) -> i32 {
    ((3 * row + 7 * k + row * k) % 13) as i32 - 6
}

fn b(k: usize, column: usize) -> i32 {
    ((5 * column + k * k + k * column) % 11) as i32 - 5
}

fn product(row: usize, column: usize, depth: usize) -> i32 {
    (0..depth).map(|k| a(row, k) * b(k, column)).sum()
}

fn half(value: i32) -> u32 {
    f16::from_f32(value as f32).to_bits().into()
}

fn brain(value: i32) -> u32 {
    bf16::from_f32(value as f32).to_bits().into()
}

fn single(value: i32) -> u32 {
    (value as f32).to_bits()
}

/// A whole number up to 7, which is exact with `fraction` bits of 2 or 3.
fn quarter(value: i32, fraction: u32, bias: u32) -> u32 {
    let magnitude =
        (single(value.abs()) >> (23 - fraction)).saturating_sub((127 - bias) << fraction);
    u32::from(value < 0) << 7 | magnitude
}

const UNUSED: Operand = (32, &|_, _| 0);

#[test]
fn gfx11_repeats_its_inputs_and_interleaves_its_rows() {
    let of_a: Operand = (16, &|lane, k| half(a(lane % 16, k)));
    let of_b: Operand = (16, &|lane, k| half(b(k, lane % 16)));
    let code = "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], v[24:31] neg_lo:[0,0,1]";
    let found = run(Gfx1100, 32, code, [of_a, of_b, (32, &|lane, _| single(lane as i32))]);
    check(&found, 8, |lane, n| single(product(2 * n + lane / 16, lane % 16, 16) - lane as i32));

    let code = "v_wmma_f16_16x16x16_f16 v[24:27], v[8:15], v[16:23], v[24:27] op_sel:[0,0,1]";
    let found = run(Gfx1100, 64, code, [of_a, of_b, (32, &|_, _| half(3) << 16 | 0xabcd)]);
    check(&found, 4, |lane, n| half(product(4 * n + lane / 16, lane % 16, 16) + 3) << 16 | 0xabcd);
}

#[test]
fn integers_are_signed_as_asked_and_can_saturate() {
    let of_a: Operand = (4, &|lane, k| a(lane % 16, k) as u32);
    let operands = [of_a, (4, &|_, _| 15), (32, &|_, _| i32::MAX as u32 - 20)];
    let sum = |lane: usize, n: usize| (0..16).map(|k| 15 * a(2 * n + lane / 16, k)).sum();
    let code = "v_wmma_i32_16x16x16_iu4 v[24:31], v[8:9], v[16:17], v[24:31] neg_lo:[1,0,0]";
    let found = run(Gfx1100, 32, code, operands);
    check(&found, 8, |lane, n| (i32::MAX - 20).wrapping_add(sum(lane, n)) as u32);
    let clamped = run(Gfx1100, 32, &format!("{code} clamp"), operands);
    check(&clamped, 8, |lane, n| (i32::MAX - 20).saturating_add(sum(lane, n)) as u32);
    assert_ne!(found, clamped);
}

#[test]
fn gfx12_shares_its_inputs_and_packs_its_halves() {
    let k = |lane: usize, n: usize| n / 4 * 8 + lane / 16 * 4 + n % 4;
    let of_a: Operand = (16, &|lane, n| brain(a(lane % 16, k(lane, n))));
    let of_b: Operand = (16, &|lane, n| brain(b(k(lane, n), lane % 16)));
    let code = "v_wmma_bf16_16x16x16_bf16 v[24:27], v[8:11], v[16:19], 2.0";
    let d = |lane: usize, n: usize| brain(product(lane / 16 * 8 + n, lane % 16, 16) + 2);
    check(&run(Gfx1201, 32, code, [of_a, of_b, UNUSED]), 4, |lane, n| {
        d(lane, 2 * n + 1) << 16 | d(lane, 2 * n)
    });

    let start = |lane: usize| [0, 8, 4, 12][lane / 16];
    let of_a: Operand = (8, &|lane, n| quarter(a(lane % 16, start(lane) + n), 3, 7));
    let of_b: Operand = (8, &|lane, n| quarter(b(start(lane) + n, lane % 16), 2, 15));
    let found =
        run(Gfx1201, 64, "v_wmma_f32_16x16x16_fp8_bf8 v[24:27], v8, v16, 0", [of_a, of_b, UNUSED]);
    check(&found, 4, |lane, n| single(product(start(lane) + n, lane % 16, 16)));
}

#[test]
fn gfx942_multiplies_fp8_and_cuts_xf32() {
    let of_a: Operand = (8, &|lane, n| quarter(a(lane % 16, lane / 16 * 8 + n), 2, 16));
    let of_b: Operand = (8, &|lane, n| quarter(b(lane / 16 * 8 + n, lane % 16), 3, 8));
    let code = "v_mfma_f32_16x16x32_bf8_fp8 v[24:27], v[8:9], v[16:17], 0";
    let found = run(Gfx942, 64, code, [of_a, of_b, UNUSED]);
    check(&found, 4, |lane, n| single(product(lane / 16 * 4 + n, lane % 16, 32)));

    let of_a: Operand = (32, &|lane, n| single(a(lane % 16, lane / 16 * 2 + n)) | 0x1fff);
    let of_b: Operand = (32, &|lane, n| single(b(lane / 16 * 2 + n, lane % 16)));
    let code = "v_mfma_f32_16x16x8_xf32 v[24:27], v[8:9], v[16:17], 0";
    let found = run(Gfx942, 64, code, [of_a, of_b, UNUSED]);
    check(&found, 4, |lane, n| single(product(lane / 16 * 4 + n, lane % 16, 8)));
}

#[test]
fn only_gfx90a_flushes_denormal_halves() {
    let code = "v_mfma_f32_16x16x16f16 v[24:27], v[8:9], v[16:17], 0";
    let operands: [Operand; 3] = [(16, &|_, _| 1), (16, &|_, _| half(1024)), UNUSED];
    check(&run(Gfx90a, 64, code, operands), 4, |_, _| 0);
    check(&run(Gfx942, 64, code, operands), 4, |_, _| (1f32 / 1024.0).to_bits());
}

/// Where in its row the `n`th stored element of a sparse A belongs.
fn position(row: usize, n: usize) -> usize {
    n / 2 * 4 + [[0, 1], [0, 3], [1, 2], [2, 3], [1, 3]][(row + n / 2) % 5][n % 2]
}

fn sparse_product(row: usize, column: usize) -> i32 {
    (0..16).map(|n| a(row, n) * b(position(row, n), column)).sum()
}

#[test]
fn sparse_products_follow_the_chosen_set_of_positions() {
    let of_a: Operand = (16, &|lane, n| half(a(lane % 16, lane / 16 * 4 + n)));
    let of_b: Operand = (16, &|lane, n| half(b(lane / 16 * 8 + n, lane % 16)));
    let third_set = |lane: usize, n: usize| {
        if n / 4 == 2 { position(lane % 16, lane / 16 * 4 + n % 4) as u32 } else { 0 }
    };
    let code = "v_mov_b32 v2, v24; v_mov_b32 v24, 1.0; v_mov_b32 v25, 1.0; v_mov_b32 v26, 1.0; v_mov_b32 v27, 1.0
        v_smfmac_f32_16x16x32_f16 v[24:27], v[8:9], v[16:19], v2 abid:2";
    let found = run(Gfx942, 64, code, [of_a, of_b, (2, &third_set)]);
    check(&found, 4, |lane, n| single(sparse_product(lane / 16 * 4 + n, lane % 16) + 1));

    let of_a: Operand = (8, &|lane, n| a(lane % 16, lane / 16 * 8 + n) as u32);
    let of_b: Operand = (8, &|lane, n| b(lane / 16 * 16 + n, lane % 16) as u32);
    let second_set = |lane: usize, n: usize| {
        if n / 8 == 1 { position(lane % 16, lane / 16 * 8 + n % 8) as u32 } else { 0 }
    };
    let code = "v_mov_b32 v2, v24; v_mov_b32 v24, 0
        v_swmmac_i32_16x16x32_iu8 v[24:31], v[8:9], v[16:19], v2 index_key:1 neg_lo:[1,1,0]";
    let found = run(Gfx1201, 32, code, [of_a, of_b, (2, &second_set)]);
    check(&found, 8, |lane, n| sparse_product(lane / 16 * 8 + n, lane % 16) as u32);
}
