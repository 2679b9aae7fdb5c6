//! Single instructions on values whose results are known.

use rocspec_isa::Arch;

use crate::gpu::Kernel;

/// The code, up to three sources, and the result.
pub type Case = (&'static str, &'static [u64], u64);

fn check(epilogue: &str, cases: &[Case]) {
    check_with(Arch::Gfx942, epilogue, cases);
}

pub fn check_on(arch: Arch, cases: &[Case]) {
    check_with(arch, "", cases);
}

/// The sources are in `v[2:3]`, `v[4:5]` and `v[6:7]`, and in `s[12:13]` to `s[16:17]`. The result
/// is in `v[8:9]` after `epilogue`. It and `s[8:9]` start as zero.
fn check_with(arch: Arch, epilogue: &str, cases: &[Case]) {
    let data = if arch == Arch::Gfx90a { "s[4:5]" } else { "s[0:1]" };
    let mut source = String::new();
    for (index, (code, sources, _)) in cases.iter().enumerate() {
        let dwords = sources.iter().flat_map(|&value| [value as u32, (value >> 32) as u32]);
        for (n, dword) in (2..).zip(dwords) {
            source += &format!("s_mov_b32 s1{n}, {dword:#x}; v_mov_b32 v{n}, s1{n};");
        }
        source += "v_mov_b32 v8, 0; v_mov_b32 v9, 0; s_mov_b64 s[8:9], 0;";
        source += &format!("{code}; {epilogue};");
        source += &format!("v_mov_b32 v1, {}; global_store_dwordx2 v1, v[8:9], {data};", 8 * index);
    }
    let data = Kernel::on(arch, &source).run(&vec![0; 2 * cases.len()]);
    let wrong: Vec<_> = (cases.iter().zip(data.chunks(2)))
        .map(|(case, found)| (case, u64::from(found[1]) << 32 | u64::from(found[0])))
        .filter(|((_, _, expected), found)| expected != found)
        .map(|((code, sources, expected), found)| {
            format!("{code} on {sources:x?}: {found:#x}, not {expected:#x}")
        })
        .collect();
    assert!(wrong.is_empty(), "on {arch}:\n{}", wrong.join("\n"));
}

pub const fn f(value: f32) -> u64 {
    value.to_bits() as u64
}

pub const fn d(value: f64) -> u64 {
    value.to_bits()
}

pub const fn i(value: i32) -> u64 {
    value as u32 as u64
}

pub const NAN: u64 = 0x7fc0_0000;

#[test]
fn scalar_results_and_scc() {
    const SCC: u64 = 1 << 32;
    const CASES: &[Case] = &[
        ("s_add_u32 s8, s12, s14", &[0xffff_ffff, 2], SCC | 1),
        ("s_add_i32 s8, s12, s14", &[0xffff_ffff, 2], 1),
        ("s_add_i32 s8, s12, 1", &[0x7fff_ffff], SCC | 0x8000_0000),
        ("s_sub_u32 s8, 0, 1; s_subb_u32 s8, s12, s12", &[5], SCC | 0xffff_ffff),
        ("s_min_i32 s8, s12, 3", &[i(-4)], SCC | i(-4)),
        ("s_lshl_b32 s8, s12, 33", &[0x8000_0000], 0),
        ("s_ashr_i32 s8, s12, 4", &[i(-32)], SCC | i(-2)),
        ("s_bfe_i32 s8, s12, 0x40008", &[0xa00], SCC | i(-6)),
        ("s_bfe_u32 s8, s12, 0x8", &[0xa00], 0),
        ("s_bcnt1_i32_b64 s8, s[12:13]", &[0xf_0000_0001], SCC | 5),
        ("s_cmp_eq_u32 0, 1; s_flbit_i32 s8, s12", &[i(-256)], 24),
        ("s_cmp_eq_u32 0, 1; s_ff1_i32_b64 s8, 0", &[], i(-1)),
        ("s_cmp_eq_u32 0, 0; s_mul_hi_i32 s8, s12, 4", &[0x8000_0000], SCC | i(-2)),
        ("s_cmpk_lt_i32 s12, 0xffff", &[i(-2)], SCC),
        ("s_cmpk_lt_u32 s12, 0xffff", &[0x1_0000], 0),
        ("s_cmp_eq_u64 s[12:13], -1", &[u64::MAX], SCC),
        ("s_cmp_eq_u32 0, 1; s_mov_b32 m0, 2; s_movrels_b32 s8, s12", &[1, 9], 9),
    ];
    check("s_cselect_b32 s9, 1, 0; v_mov_b64 v[8:9], s[8:9]", CASES);
}

#[test]
fn integers() {
    const CASES: &[Case] = &[
        (
            "v_add_co_u32 v8, vcc, v2, v4; v_addc_co_u32 v9, vcc, v3, v5, vcc",
            &[0x1_ffff_ffff, 1],
            2 << 32,
        ),
        (
            "v_sub_co_u32 v8, s[8:9], v2, v4; v_subb_co_u32 v9, vcc, v3, v5, s[8:9]",
            &[0, 1],
            u64::MAX,
        ),
        (
            "v_add_u32 v8, v2, v4 clamp; v_sub_i32 v9, v6, 1 clamp",
            &[i(-1), 2, 1 << 31],
            0x8000_0000_ffff_ffff,
        ),
        (
            "v_lshl_add_u64 v[8:9], v[2:3], 3, s[14:15]",
            &[0x3000_0001, 0x1_8000_0000],
            0x3_0000_0008,
        ),
        ("v_mad_i64_i32 v[8:9], vcc, v2, v4, 1", &[i(-3), 5], -14i64 as u64),
        ("v_mad_u64_u32 v[8:9], vcc, v2, v2, -1", &[i(-1)], 0xffff_fffe_0000_0000),
        (
            "v_mul_i32_i24 v8, v2, v4; v_mul_hi_u32_u24 v9, v2, v2",
            &[0x55ff_ffff, 2],
            0xffff_ffff_fffe,
        ),
        ("v_ashrrev_i64 v[8:9], 36, v[2:3]", &[1 << 63], 0xffff_ffff_f800_0000),
        (
            "v_alignbit_b32 v8, v2, v4, 8; v_alignbit_b32 v9, v2, v4, 32",
            &[0xab, 0x1200],
            0x1200_ab00_0012,
        ),
        ("v_bfe_i32 v8, v2, 4, 4; v_bfe_i32 v9, v2, 4, 0", &[0x90], i(-7)),
        ("v_perm_b32 v8, v2, v4, v6", &[0x8877_6655, 0x4433_2211, 0x0b0c_0400], 0xff00_5511),
        ("v_ffbh_u32 v8, v2; v_ffbl_b32 v9, v3", &[0x100], 0xffff_ffff_0000_0017),
        ("v_med3_i32 v8, v2, v4, v6", &[7, i(-9), 2], 2),
        ("v_dot4_i32_i8 v8, v2, v4, 1", &[0x01ff_0203, 0x0405_0607], 33),
        ("v_dot2_u32_u16 v8, v2, v2, v4 clamp", &[i(-1), 9], i(-1)),
        (
            "v_sad_u8 v8, v2, v4, 1; v_lerp_u8 v9, v2, v4, 1",
            &[0x0a00_ff01, 0x0104_fe04],
            0x0502_fe03_0000_0012,
        ),
        ("v_swap_b32 v2, v3; v_mov_b64 v[8:9], v[2:3]", &[0x1_0000_0002], 0x2_0000_0001),
        (
            "v_accvgpr_write_b32 a200, v2; v_accvgpr_mov_b32 a1, a200; v_accvgpr_read_b32 v8, a1",
            &[6],
            6,
        ),
        (
            "s_set_gpr_idx_on s12, gpr_idx(SRC0); v_mov_b32 v8, v2; s_set_gpr_idx_off; v_mov_b32 v9, v2",
            &[4, 0, 7],
            4 << 32 | 7,
        ),
        (
            "s_set_gpr_idx_on s12, gpr_idx(DST); v_mov_b32 v8, v4; s_set_gpr_idx_off",
            &[1, 5],
            5 << 32,
        ),
    ];
    check("", CASES);
}

#[test]
fn floats() {
    const CASES: &[Case] = &[
        ("v_add_f32 v8, -|v2|, v4 mul:2", &[f(-3.0), f(1.0)], f(-4.0)),
        ("v_mul_f32 v8, v2, 4.0 clamp; v_add_f32 v9, v4, 0 clamp", &[f(0.5), NAN], f(1.0)),
        ("v_fma_f32 v8, v2, v2, -v4", &[f(4097.0), f(16_785_408.0)], f(1.0)),
        ("v_min_f32 v8, v2, v4; v_max_f32 v9, v4, v2", &[f(0.0), f(-0.0)], f(-0.0)),
        ("v_max_f32 v8, v2, v4; v_min_f32 v9, v4, v2", &[NAN, f(2.0)], f(2.0) << 32 | f(2.0)),
        ("v_mul_f64 v[8:9], v[2:3], -0.5", &[d(3.0)], d(-1.5)),
        ("v_floor_f64 v[8:9], 0xc0040000", &[], d(-3.0)),
        (
            "v_rndne_f32 v8, v2; v_fract_f32 v9, v4",
            &[f(2.5), f(-1e-20)],
            0x3f7f_ffff << 32 | f(2.0),
        ),
        ("v_frexp_mant_f32 v8, v2; v_frexp_exp_i32_f32 v9, v2", &[3], i(-147) << 32 | f(0.75)),
        ("v_ldexp_f64 v[8:9], v[2:3], v4", &[d(1.5), i(-1074)], 2),
        ("v_ldexp_f64 v[8:9], v[2:3], v4", &[1, 2097], d(f64::MAX / 2.0) + 1),
        ("v_sin_f32 v8, 0.5; v_cos_f32 v9, 0.5", &[], f(-1.0) << 32),
        ("v_exp_f32 v8, -2.0; v_log_f32 v9, 4.0", &[], f(2.0) << 32 | f(0.25)),
        ("v_trig_preop_f64 v[8:9], 1.0, 0", &[], 0x3fe4_5f30_6dc9_c882),
        ("v_cvt_i32_f32 v8, v2; v_cvt_u32_f32 v9, v2", &[f(-1e20)], 0x8000_0000),
        ("v_cvt_pkrtz_f16_f32 v8, v2, v4", &[f(1e9), f(-1.0009)], 0xbc00_7bff),
        ("v_cmp_eq_u32 vcc, v2, v2; v_cndmask_b32 v8, v4, -v2, vcc", &[f(2.0), 0], f(-2.0)),
        ("v_add_f32 v8, v2, v2", &[1], 2),
        (
            "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v8, v2, v2;
             s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; v_add_f32 v9, v2, v2",
            &[1],
            2 << 32,
        ),
    ];
    check("", CASES);
}

#[test]
fn halves_bytes_and_pairs() {
    const CASES: &[Case] = &[
        ("v_mov_b32 v8, -1; v_add_f16 v8, 1.0, v2", &[0x1234_4000], 0x4200),
        (
            "v_mov_b32 v8, 7; v_fma_f16 v8, v2, v2, -v2 op_sel:[1,0,0,1]",
            &[0x4200_4000],
            0x4400_0007,
        ),
        // 1.5 * (1 + 2^-10) is a tie, and the smallest denormal must break it.
        ("v_fma_f16 v8, v2, v4, v6", &[0x3e00, 0x3c01, 0x8001], 0x3e01),
        ("v_ashrrev_i16 v8, 17, v2", &[0x1_8000], 0xc000),
        (
            "v_pk_add_f16 v8, v2, v4 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[0,1]",
            &[0x4000_3c00, 0x4400_3c00],
            0xc200_4200,
        ),
        ("v_pk_mul_f16 v8, v2, 2.0 op_sel_hi:[1,0]", &[0x4000_3c00], 0x4400_4000),
        ("v_pk_fmac_f16 v8, v2, v2", &[0x4000_3c00], 0x4400_3c00),
        ("v_pk_sub_i16 v8, v2, v4 clamp", &[0x8000_0005, 0x0001_0007], 0x8000_fffe),
        (
            "v_pk_mul_f32 v[2:3], v[2:3], s[14:15] op_sel:[1,0] op_sel_hi:[0,1]; v_mov_b64 v[8:9], v[2:3]",
            &[f(3.0) << 32 | f(2.0), f(7.0) << 32 | f(5.0)],
            f(14.0) << 32 | f(15.0),
        ),
        ("v_pk_mov_b32 v[8:9], v[2:3], v[4:5] op_sel:[1,0]", &[1 << 32, 2], 2 << 32 | 1),
        (
            "v_fma_mix_f32 v8, v2, v4, -v2 op_sel:[1,0,0] op_sel_hi:[1,0,1]",
            &[0x4200_3c00, f(2.0)],
            f(5.0),
        ),
        ("v_dot2_f32_f16 v8, v2, v2, 1.0", &[0x4200_4000], f(14.0)),
        ("v_add_u32_sdwa v8, sext(v2), v2 src0_sel:BYTE_1 src1_sel:WORD_1", &[0x0005_fe00], 3),
        (
            "v_mov_b32 v8, -1; v_mov_b32_sdwa v8, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE",
            &[0x112],
            0xff12_ffff,
        ),
        ("v_mov_b32_sdwa v8, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT", &[0x80], 0xffff_8000),
    ];
    check("", CASES);
}

#[test]
fn every_float_relation() {
    // Whether it holds for less, equal, greater and unordered operands.
    let relations = [
        ("f", "0000"),
        ("lt", "1000"),
        ("eq", "0100"),
        ("le", "1100"),
        ("gt", "0010"),
        ("lg", "1010"),
        ("ge", "0110"),
        ("o", "1110"),
        ("u", "0001"),
        ("nge", "1001"),
        ("nlg", "0101"),
        ("ngt", "1101"),
        ("nle", "0011"),
        ("neq", "1011"),
        ("nlt", "0111"),
        ("tru", "1111"),
    ];
    let mut source =
        "v_lshlrev_b32 v1, 2, v0; global_load_dword v2, v1, s[0:1]; v_mov_b32 v3, 0;".to_owned();
    for (relation, _) in relations {
        source +=
            &format!("v_cmp_{relation}_f32 vcc, v2, 2.0; v_addc_co_u32 v3, vcc, v3, v3, vcc;");
    }
    source += "global_store_dword v1, v3, s[0:1]";
    let data = Kernel::new(&source).groups(1, 4).run(&[1.0, 2.0, 3.0, f32::NAN].map(f32::to_bits));
    for (lane, bits) in data.into_iter().enumerate() {
        assert_eq!(
            format!("{bits:016b}"),
            relations.map(|(_, holds)| &holds[lane..=lane]).concat()
        );
    }
}

#[test]
fn integer_relations_and_classes() {
    const ALL: u64 = u64::MAX;
    const CASES: &[Case] = &[
        ("v_cmp_le_i32 vcc, v2, v4", &[i(-1), 0], ALL),
        ("v_cmp_le_u32 vcc, v2, v4", &[i(-1), 0], 0),
        ("v_cmp_gt_i16 vcc, v2, v4", &[0x1_8000, 1], 0),
        ("v_cmp_ge_u64 vcc, s[12:13], v[4:5]", &[1 << 32, 0xffff_ffff], ALL),
        ("v_cmp_class_f32 vcc, v2, v4", &[0x8000_0001, 1 << 4], ALL),
        ("v_cmp_class_f16 vcc, v2, v4", &[0x0001, !(1 << 7)], 0),
        ("v_cmp_class_f64 vcc, v[2:3], v4", &[d(f64::INFINITY), 1 << 9], ALL),
        ("s_mov_b64 exec, 0x35; v_cmp_ne_u32 vcc, 2, v0; s_mov_b64 exec, -1", &[], 0x31),
        ("v_cmpx_gt_u32 vcc, 3, v0; s_mov_b64 vcc, exec; s_mov_b64 exec, -1", &[], 7),
    ];
    check("v_mov_b64 v[8:9], vcc", CASES);
}
