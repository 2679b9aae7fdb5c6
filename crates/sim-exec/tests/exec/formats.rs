//! Rounding and denormal modes, gfx942's fp8, and the arithmetic made for graphics and video.

use rocspec_isa::Arch::{self, Gfx90a, Gfx942};

use crate::arithmetic::{Case, check_on, d, f, i};

/// `code` in a mode. Two bits each: f32's rounding, that of f16 and f64, then their denormals.
macro_rules! in_mode {
    ($mode:literal, $code:literal) => {
        concat!("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), ", $mode, ";", $code)
    };
}

#[test]
fn directed_rounding() {
    const CASES: &[Case] = &[
        (in_mode!("0xf1", "v_add_f32 v8, v2, v4"), &[f(1.0), f(1e-30)], f(1.0) + 1),
        (in_mode!("0xf2", "v_sub_f32 v8, v2, v4"), &[f(1.0), f(1e-30)], f(1.0) - 1),
        (in_mode!("0xf2", "v_sub_f32 v8, v2, v2"), &[f(1.0)], f(-0.0)),
        (in_mode!("0xf3", "v_mul_f32 v8, v2, v2"), &[f(1e30)], f(f32::MAX)),
        (in_mode!("0xf1", "v_mul_f32 v8, v2, v2"), &[f(1e-30)], 1),
        (in_mode!("0xf3", "v_cvt_f32_u32 v8, v2"), &[0xffff_ffff], 0x4f7f_ffff),
        (in_mode!("0xf2", "v_cvt_f32_i32 v8, v2"), &[i(-0x100_0001)], f(-16_777_218.0)),
        (in_mode!("0xf2", "v_cvt_f32_f64 v8, v[2:3]"), &[d(0.1)], f(0.1) - 1),
        (in_mode!("0xf4", "v_cvt_f16_f32 v8, v2"), &[f(1.0001)], 0x3c01),
        (in_mode!("0xfc", "v_pk_add_f16 v8, v2, v4"), &[0x7bff_3c00, 0x7bff_8001], 0x7bff_3bff),
        (in_mode!("0xf4", "v_add_f64 v[8:9], v[2:3], v[4:5]"), &[d(1.0), 1], d(1.0) + 1),
        (in_mode!("0xf8", "v_mul_f64 v[8:9], v[2:3], v[4:5]"), &[d(0.1), d(10.0)], d(1.0)),
        (in_mode!("0xf4", "v_mul_f64 v[8:9], v[2:3], v[4:5]"), &[d(0.1), d(10.0)], d(1.0) + 1),
        // Each field leaves the other's types alone.
        (in_mode!("0xf4", "v_add_f32 v8, v2, v4"), &[f(1.0), f(1e-30)], f(1.0)),
        (in_mode!("0xf1", "v_add_f64 v[8:9], v[2:3], v[4:5]"), &[d(1.0), 1], d(1.0)),
    ];
    check_on(Gfx942, CASES);
}

#[test]
fn f16_and_f64_denormals_are_flushed_on_the_way_in_or_out() {
    const CASES: &[Case] = &[
        (in_mode!("0xb0", "v_mul_f16 v8, 4.0, v2"), &[0x8200], 0x8000),
        (in_mode!("0x70", "v_mul_f16 v8, 4.0, v2"), &[0x8200], 0x8800),
        (in_mode!("0x70", "v_mul_f16 v8, 0.5, v2"), &[0x0400], 0),
        (in_mode!("0xb0", "v_mul_f64 v[8:9], v[2:3], 4.0"), &[1 << 51], 0),
        (in_mode!("0x70", "v_mul_f64 v[8:9], v[2:3], 0.5"), &[1 << 52], 0),
        (in_mode!("0xb0", "v_mul_f64 v[8:9], v[2:3], 0.5"), &[1 << 52], 1 << 51),
        (
            in_mode!("0x30", "v_cmp_class_f64 vcc, v[2:3], v4; v_cndmask_b32 v8, 0, 1, vcc"),
            &[1, 0x80],
            1,
        ),
    ];
    check_on(Gfx942, CASES);
}

#[test]
fn dot_products_of_floats_ignore_clamp() {
    const CASES: &[Case] =
        &[("v_dot2_f32_f16 v8, v2, v4, 2.0 clamp", &[0x4200_3c00, 0x4200_4200], f(14.0))];
    Arch::ALL.into_iter().for_each(|arch| check_on(arch, CASES));
}

#[test]
fn only_gfx90as_dot_products_flush_denormal_halves() {
    const CODE: &str = "v_dot2_f32_f16 v8, v2, v4, 0";
    check_on(Gfx90a, &[(CODE, &[0x8001, 0x0400], 0)]);
    check_on(Gfx942, &[(CODE, &[0x8001, 0x0400], 0xac80_0000)]);
}

#[test]
fn fp8_with_one_zero() {
    const CASES: &[Case] = &[
        ("v_cvt_f32_fp8_sdwa v8, v2 src0_sel:BYTE_2", &[0x7f_0000], f(240.0)),
        (
            "v_cvt_pk_f32_bf8_sdwa v[8:9], v2 src0_sel:WORD_1",
            &[0xc240_0000],
            f(-1.5) << 32 | f(1.0),
        ),
        ("v_mov_b32 v8, -1; v_cvt_pk_fp8_f32 v8, v2, v4", &[f(1.0), f(-0.0)], 0xffff_0040),
        ("v_cvt_pk_bf8_f32 v8, -v2, v4 op_sel:[0,0,1]", &[f(2.0), f(1e6)], 0x80c4_0000),
        ("v_cvt_sr_fp8_f32 v8, v2, v4 op_sel:[0,0,1,1]", &[f(1.12), 0], 0x4000_0000),
    ];
    check_on(Gfx942, CASES);
}

#[test]
fn cubes_and_distances() {
    const DIRECTION: &[u64] = &[f(1.0), f(-3.0), f(2.0)];
    const CASES: &[Case] = &[
        (
            "v_cubeid_f32 v8, v2, v4, v6; v_cubema_f32 v9, v2, v4, v6",
            DIRECTION,
            f(-6.0) << 32 | f(3.0),
        ),
        (
            "v_cubesc_f32 v8, v2, v4, v6; v_cubetc_f32 v9, v2, v4, v6",
            DIRECTION,
            f(-2.0) << 32 | f(1.0),
        ),
        (
            "v_qsad_pk_u16_u8 v[8:9], v[2:3], v4, v[6:7]",
            &[0x07_0605_0403_0201, 0x0101_0100, 1],
            0x13_000f_000b_0008,
        ),
        (
            "v_mqsad_pk_u16_u8 v[8:9], v[2:3], v4, 0",
            &[0x07_0605_0403_0201, 0x0100],
            0x4_0003_0002_0001,
        ),
        (
            "v_mqsad_u32_u8 v[20:23], v[2:3], v4, v[6:9]; v_mov_b32 v8, v20; v_mov_b32 v9, v23",
            &[0x07_0605_0403_0201, 0x0100, 9],
            4 << 32 | 10,
        ),
        ("v_sad_u32 v8, v2, v4, -2 clamp", &[1, 9], 0xffff_ffff),
        ("v_mad_i32_i24 v8, v2, v2, 0 clamp", &[0x80_0000], 0x7fff_ffff),
        ("v_mov_b32 v8, -1; v_cvt_pkaccum_u8_f32 v8, v2, 1", &[f(18.0)], 0xffff_12ff),
    ];
    check_on(Gfx942, CASES);
}
