//! The vector instructions that only RDNA has, and those that it runs differently.

use rocspec_isa::Arch::{self, Gfx1100, Gfx1201};

use crate::arithmetic::{Case, NAN, check_on, d, f, i};
use crate::gpu::Kernel;

const SIGNALLING: u64 = 0x7f80_0001;

#[test]
fn both_generations() {
    const CASES: &[Case] = &[
        // Each half reads what the other overwrites, then only one does, in either order.
        (
            "v_mov_b32 v8, v2; v_mov_b32 v9, v4; v_dual_mov_b32 v8, v9 :: v_dual_mov_b32 v9, v8",
            &[1, 2],
            1 << 32 | 2,
        ),
        ("v_dual_mov_b32 v8, v2 :: v_dual_add_nc_u32 v9, 5, v8", &[1], 5 << 32 | 1),
        ("v_dual_mov_b32 v8, v9 :: v_dual_mov_b32 v9, v2", &[7], 7 << 32),
        (
            "v_dual_fmaak_f32 v8, v2, v4, 3.0 :: v_dual_fmamk_f32 v9, v4, 3.0, v2",
            &[f(2.0), f(5.0)],
            f(17.0) << 32 | f(13.0),
        ),
        (
            "s_mov_b32 vcc_lo, -1; v_dual_cndmask_b32 v8, v2, v4 :: v_dual_lshlrev_b32 v9, 4, v2",
            &[1, 2],
            16 << 32 | 2,
        ),
        (
            "s_mov_b32 vcc_hi, 9; v_add_co_u32 v8, vcc_lo, v2, v2; v_add_co_ci_u32 v9, vcc_lo, vcc_hi, v9, vcc_lo",
            &[0x8000_0001],
            10 << 32 | 2,
        ),
        (
            "v_mad_u64_u32 v[8:9], null, v2, 0x10001, v[4:5]",
            &[0xffff_ffff, 1],
            0x1_0000_fffe_ffff + 1,
        ),
        // A quotient counts as tiny well before it is denormal.
        (
            "v_div_scale_f32 v8, s8, v2, v4, v2; v_and_b32 v9, 1, s8",
            &[f(1e-30), f(1.0)],
            1 << 32 | (f(1e-30) + (64 << 23)),
        ),
        (
            "v_div_scale_f32 v8, s8, v4, v4, v2; v_and_b32 v9, 1, s8",
            &[0, f(1.0)],
            1 << 32 | 0xffc0_0000,
        ),
        // With `s_denorm_mode 12`, f32 denormals are flushed in both halves of a pair.
        (
            "s_denorm_mode 12; v_dual_mul_f32 v8, 4.0, v2 :: v_dual_mul_f32 v9, 0.5, v5; s_denorm_mode 15",
            &[0x8040_0000, 0x80_0000 << 32],
            f(-0.0),
        ),
        ("v_xor3_b32 v8, v2, v4, v6", &[1, 3, 7], 5),
        ("v_minmax_i32 v8, v2, v4, v6", &[i(-5), 3, i(-9)], i(-5)),
        ("v_maxmin_u32 v8, v2, v4, v6", &[i(-5), 3, 7], 7),
        ("v_minmax_f32 v8, v2, v4, v6", &[NAN, f(3.0), f(2.0)], f(3.0)),
        ("v_maxmin_f16 v8, v2, v4, v6", &[0x3c00, 0x4400, 0x4000], 0x4000),
        ("v_fma_dx9_zero_f32 v8, 0, v2, 2.0", &[NAN], f(2.0)),
        // A 16-bit result keeps the other half.
        ("v_mov_b32 v8, -1; v_add_f16 v8, v2, v2", &[0x3c00], 0xffff_4000),
        (
            "v_mov_b32 v8, -1; v_add_nc_u16 v8, v2, v4 op_sel:[1,0,1]",
            &[0x5_0001, 0x7_0002],
            0x7_ffff,
        ),
        ("v_mov_b32 v8, -1; v_and_b16 v8, v2, v4", &[0x1_00ff, 0x1_0f0f], 0xffff_000f),
        ("v_mov_b32 v8, v6; v_fmac_f16 v8, v2, v4", &[0x4000, 0x4200, 0x1234_3c00], 0x1234_4700),
        ("s_mov_b32 s8, 0; v_cndmask_b16 v8, -v2, v4, s8", &[0x1_3c00, 2], 0xbc00),
        ("v_cvt_i32_i16 v8, v2", &[0x1_fffe], i(-2)),
        ("v_cvt_pk_i16_f32 v8, v2, v4", &[f(-2.5), f(1e9)], 0x7fff_fffe),
        ("v_dot4_i32_iu8 v8, v2, v4, 1 neg_lo:[1,0,0]", &[0x02ff, 0x03ff], i(-255 + 6 + 1)),
        ("v_dot4_i32_iu8 v8, v2, v2, v4 clamp", &[0xff, 0x7fff_fff0], 0x7fff_ffff),
        ("v_dot8_i32_iu4 v8, v2, v4, 0 neg_lo:[1,1,0]", &[0x8000_000f, 0x7000_0002], i(-58)),
        ("v_dot2_f32_bf16 v8, v2, v4, 0.5", &[0x4000_3f80, 0x4040_c080], f(2.5)),
        ("v_dot2_f32_f16 v8, v2, v4, 0 op_sel:[1,0,0]", &[0x4000_3c00, 0x4200_4400], f(14.0)),
        ("v_dot2_f16_f16 v8, v2, v4, v6", &[0x4000_3c00, 0x4200_4400, 0x3c00], 0x4980),
        ("v_dot2_bf16_bf16 v8, v2, v4, v6", &[0x4000_3f80, 0x4040_4080, 0x3f80], 0x4130),
        ("v_dot2_bf16_bf16 v8, v2, v4, 0", &[0x0040, 0x7f00], 0),
        // An inline constant stands for both halves.
        ("v_dot2_f16_f16 v8, v2, 2.0, 0", &[0x4000_3c00], 0x4600),
        ("s_mov_b32 m0, 2; v_movrels_b32 v8, v2", &[1, 9], 9),
        ("s_mov_b32 m0, 7; v_movreld_b32 v2, s12", &[5], 5 << 32),
        ("s_mov_b32 m0, 200; v_movreld_b32 v10, s12; v_movrels_b32 v8, v10", &[5], 5),
        ("s_mov_b32 m0, 0x10002; v_movrelsd_2_b32 v8, v2", &[1, 9], 9 << 32),
        (
            "s_mov_b32 m0, 0x10002; v_swaprel_b32 v8, v2; v_add_nc_u32 v8, 1, v4",
            &[1, 9],
            9 << 32 | 1,
        ),
        ("s_mov_b32 m0, -1; v_movreld_b32 v9, s12", &[5], 0),
    ];
    check_on(Gfx1100, CASES);
    check_on(Gfx1201, CASES);
}

#[test]
fn only_gfx12_passes_over_a_signalling_nan() {
    check_on(Gfx1100, const { &[("v_max_f32 v8, v2, v4", &[SIGNALLING, f(1.0)], NAN | 1)] });
    check_on(Gfx1201, const { &[("v_max_num_f32 v8, v2, v4", &[SIGNALLING, f(1.0)], f(1.0))] });
}

#[test]
fn gfx11() {
    const CASES: &[Case] = &[
        ("v_dot2acc_f32_f16 v8, 1.0, v2", &[0x4000_3c00], f(3.0)),
        (
            "v_dual_dot2acc_f32_f16 v8, v2, v4 :: v_dual_mov_b32 v9, v4",
            &[0x4000_3c00, 0x4200],
            0x4200 << 32 | f(3.0),
        ),
    ];
    check_on(Gfx1100, CASES);
}

#[test]
fn gfx12() {
    const CASES: &[Case] = &[
        ("v_minimum_f32 v8, v2, v4", &[f(1.0), NAN], NAN),
        ("v_minimum_f32 v8, v2, v4", &[NAN | 2, SIGNALLING], NAN | 1),
        ("v_minimum_f32 v8, v2, v4", &[0, f(-0.0)], f(-0.0)),
        ("v_maximum_f64 v[8:9], v[2:3], v[4:5]", &[d(-1.0), d(2.0)], d(2.0)),
        ("v_pk_maximum_f16 v8, v2, v4", &[0x7e00_3c00, 0x3c00_4000], 0x7e00_4000),
        ("v_maximumminimum_f32 v8, v2, v4, v6", &[f(1.0), f(4.0), f(3.0)], f(3.0)),
        (
            "s_mov_b32 exec_lo, 0; v_s_rsq_f32 s8, s12; s_mov_b32 exec_lo, -1; v_mov_b32 v8, s8",
            &[f(16.0)],
            f(0.25),
        ),
        ("s_mov_b32 s8, -1; v_s_exp_f16 s8, -s12; v_mov_b32 v8, s8", &[0x4000], 0x3400),
        ("v_cvt_f32_fp8_e64 v8, v2 byte_sel:1", &[0x38_7e00], f(448.0)),
        (
            "v_cvt_pk_f32_bf8_e64 v[8:9], v2 op_sel:[1,0]",
            &[0xfc3c_0000],
            f(f32::NEG_INFINITY) << 32 | f(1.0),
        ),
        (
            "v_mov_b32 v8, -1; v_cvt_pk_fp8_f32 v8, v2, v4 op_sel:[0,0,1]",
            &[f(1.0), f(-3.0)],
            0xc438_ffff,
        ),
        ("v_cvt_sr_bf8_f32 v8, v2, v4 byte_sel:2", &[f(1.01), 0xffff_ffff], 0x3d_0000),
        ("v_dot4_f32_fp8_bf8 v8, v2, v4, 1.0", &[0x4000_0038, 0x4200_00bc], f(6.0)),
    ];
    check_on(Gfx1201, CASES);
}

/// Runs `source` with 100 more than the lane's number in `v3` and 7 in `v2`, and checks `v2`.
fn check_lanes(arch: Arch, lanes: u32, source: &str, expected: impl Fn(u32) -> u32) {
    let exec = if lanes == 32 { "s_mov_b32 exec_lo, -1" } else { "s_mov_b64 exec, -1" };
    let kernel = format!(
        "v_lshlrev_b32 v1, 2, v0; v_add_nc_u32 v3, 100, v0; v_mov_b32 v2, 7; {source}; {exec}
         global_store_b32 v1, v2, s[0:1]"
    );
    let found = Kernel::with_waves_of(lanes, arch, &kernel).run(&vec![0; lanes as usize]);
    assert_eq!(found, (0..lanes).map(expected).collect::<Vec<_>>(), "{source}");
}

#[test]
fn dpp() {
    let check = |source: &str, expected: fn(u32) -> u32| check_lanes(Gfx1100, 32, source, expected);
    check("v_mov_b32 v2, v3 dpp8:[7,6,5,4,3,2,1,0]", |n| 100 + (n ^ 7));
    check("v_mov_b32 v2, v3 row_share:5", |n| 105 + n / 16 * 16);
    check("v_add3_u32_e64_dpp v2, v3, v0, v2 row_xmask:9", |n| 107 + (n ^ 9) + n);
    // The even lanes are active, and read the odd ones.
    let even = |rest: &str| format!("s_mov_b32 exec_lo, 0x55555555; v_mov_b32 v2, v3 {rest}");
    check(&even("row_xmask:1"), |_| 7);
    check(&even("row_xmask:1 fi:1"), |n| if n % 2 == 0 { 101 + n } else { 7 });
    check(&even("dpp8:[1,1,1,1,1,1,1,1]"), |n| n % 2 * 7);
}

#[test]
fn permutations() {
    let check = |source: &str, expected: fn(u32) -> u32| check_lanes(Gfx1201, 32, source, expected);
    check("s_mov_b32 s8, 0x89abcdef; v_permlane16_b32 v2, v3, s8, 0x01234567", |n| 100 + (n ^ 15));
    check("s_mov_b32 s8, 0x76543210; v_permlanex16_b32 v2, v3, s8, 0xfedcba98", |n| 100 + (n ^ 16));
    check("v_permlanex16_var_b32 v2, v3, v3", |n| 100 + (!n & 16) + (n + 4) % 16);
    let low =
        |rest: &str| format!("s_mov_b32 exec_lo, 0xffff; v_permlanex16_b32 v2, v3, 0, 0 {rest}");
    check(&low(""), |_| 7);
    check(&low("op_sel:[1,0]"), |n| if n < 16 { 116 } else { 7 });
    check(&low("op_sel:[0,1]"), |n| n / 16 * 7);
    check("v_permlane64_b32 v2, v3", |_| 7);
    check_lanes(Gfx1100, 64, "v_permlane64_b32 v2, v3", |n| 100 + (n ^ 32));
}

#[test]
fn a_wave_of_32_wraps_lane_numbers_and_cmpx_writes_only_exec() {
    check_lanes(Gfx1100, 32, "v_readlane_b32 s8, v3, 35; v_writelane_b32 v2, s8, 33", |n| {
        if n == 1 { 103 } else { 7 }
    });
    let source = "s_mov_b32 vcc_lo, 9; v_cmpx_gt_u32 5, v0; v_mov_b32 v2, vcc_lo";
    check_lanes(Gfx1100, 32, source, |n| if n < 5 { 9 } else { 7 });
}
