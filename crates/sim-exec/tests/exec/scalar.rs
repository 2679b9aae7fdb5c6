//! The scalar unit of RDNA: its masks of 32 lanes, its arithmetic, barriers and hardware registers.

use half::f16;
use rocspec_isa::Arch::{self, Gfx1100, Gfx1201};
use rocspec_sim_exec::Simd;

use crate::gpu::{CLOCK, Gpu, Kernel, finish};

const NAN: u32 = 0x7fc0_0000;
const SIGNALLING: u32 = 0x7f80_0001;

/// Runs each piece of code in turn, in one wave, and expects what it leaves in `s10`.
#[track_caller]
pub fn check(arch: Arch, wave_size: u32, cases: &[(impl AsRef<str>, u32)]) {
    let all_lanes = if wave_size == 32 { "s_mov_b32 exec_lo, -1" } else { "s_mov_b64 exec, -1" };
    let store = if arch.is_rdna() { "global_store_b32" } else { "global_store_dword" };
    let data = if arch == Arch::Gfx90a { "s[4:5]" } else { "s[0:1]" };
    let pieces = cases.iter().zip((0..).step_by(4)).map(|((code, _), at)| {
        let store = format!("v_mov_b32 v2, s10; {store} v1, v2, s[20:21] offset:{at}");
        format!("s_mov_b32 s10, 0xbad; {}; {all_lanes}; {store};", code.as_ref())
    });
    let source =
        format!("v_mov_b32 v1, 0; s_mov_b64 s[20:21], {data}; {}", String::from_iter(pieces));
    let found = Kernel::with_waves_of(wave_size, arch, &source).run(&vec![0; cases.len()]);
    for ((code, expected), found) in cases.iter().zip(found) {
        assert_eq!(found, *expected, "{arch}: {}: {found:#x}", code.as_ref());
    }
}

/// `instruction` with these bits in `s4` and `s5`.
fn with(a: u32, b: u32, instruction: &str) -> String {
    format!("s_mov_b32 s4, {a:#x}; s_mov_b32 s5, {b:#x}; {instruction}")
}

fn single(value: f32) -> u32 {
    value.to_bits()
}

fn half(value: f32) -> u32 {
    f16::from_f32(value).to_bits().into()
}

#[test]
fn the_32_bit_forms_change_the_low_half_of_exec() {
    let (source, exec) = (0b0011, 0b0101);
    let mut cases = Vec::new();
    for (name, new) in [
        ("and_saveexec", source & exec),
        ("or_saveexec", source | exec),
        ("xor_saveexec", source ^ exec),
        ("nand_saveexec", !(source & exec)),
        ("nor_saveexec", !(source | exec)),
        ("xnor_saveexec", !(source ^ exec)),
        ("and_not0_saveexec", !source & exec),
        ("and_not1_saveexec", source & !exec),
        ("or_not0_saveexec", !source | exec),
        ("or_not1_saveexec", source | !exec),
        ("and_not0_wrexec", !source & exec),
        ("and_not1_wrexec", source & !exec),
    ] {
        let run = format!("s_mov_b32 exec_lo, {exec}; s_{name}_b32 s10, {source}");
        cases.push((format!("{run}; s_mov_b32 s10, exec_lo"), new));
        cases.push((run, if name.ends_with("wrexec") { new } else { exec }));
    }
    cases.push(("s_nor_saveexec_b32 s4, 0; s_cselect_b32 s10, 1, 2".into(), 2));
    check(Gfx1100, 32, &cases);
    cases.push(("s_and_saveexec_b32 s4, 0; s_mov_b32 s10, exec_hi".into(), u32::MAX));
    check(Gfx1201, 64, &cases);
}

#[test]
fn integers_of_64_bits_carry_and_leave_scc_alone() {
    let wide = |name: &str, then: &str| {
        format!("s_mov_b64 s[6:7], 0xffffffff; s_cmp_eq_u32 0, 0; s_{name} s[8:9], s[6:7]{then}")
    };
    check(
        Gfx1201,
        32,
        &[
            (wide("add_nc_u64", ", 2; s_mov_b32 s10, s9"), 1),
            (wide("sub_nc_u64", ", -1; s_mov_b32 s10, s9"), 1),
            (wide("mul_u64", ", s[6:7]; s_mov_b32 s10, s9"), 0xffff_fffe),
            (wide("sub_nc_u64", ", s[6:7]; s_cselect_b32 s10, 1, 2"), 1),
            (with(0x1111_2222, 0x3333_4444, "s_pack_hl_b32_b16 s10, s4, s5"), 0x4444_1111),
            (with(u32::MAX, 1, "s_add_co_u32 s6, s4, s5; s_add_co_ci_u32 s10, 3, 4"), 8),
        ],
    );
}

#[test]
fn float_arithmetic_gives_the_hosts_bits() {
    let mut cases = Vec::new();
    for (ty, bits) in [("f32", single as fn(f32) -> u32), ("f16", half)] {
        let (a, b) = (-2.5, 0.75);
        for (name, sources, result) in [
            ("add", "s4, s5", a + b),
            ("sub", "s4, s5", a - b),
            ("mul", "s4, s5", a * b),
            ("mul", "s4, 4.0", a * 4.0),
            ("min_num", "s4, s5", a),
            ("max_num", "s4, s5", b),
            ("minimum", "s5, s4", a),
            ("maximum", "s5, s4", b),
            ("ceil", "s4", -2.0),
            ("floor", "s4", -3.0),
            ("trunc", "s5", 0.0),
            ("rndne", "s5", 1.0),
            ("fmac", "s4, s4", a * a + b),
        ] {
            let code = format!("s_mov_b32 s10, s5; s_{name}_{ty} s10, {sources}");
            cases.push((with(bits(a), bits(b), &code), bits(result)));
        }
    }
    let (third, minus_one) = (single(1.0 / 3.0), single(-1.0));
    cases.extend([
        // Rounded twice, these would be zero.
        (with(third, single(3.0), "s_fmaak_f32 s10, s4, s5, 0xbf800000"), single(2f32.powi(-25))),
        (with(third, minus_one, "s_fmamk_f32 s10, s4, 0x40400000, s5"), single(2f32.powi(-25))),
        (with(SIGNALLING, third, "s_min_num_f32 s10, s4, s5"), third),
        (with(third, NAN, "s_maximum_f32 s10, s4, s5"), NAN),
        (with(0, single(-0.0), "s_minimum_f32 s10, s4, s5"), single(-0.0)),
        (with(single(-0.0), single(2.0), "s_mul_f32 s10, s4, s5"), single(-0.0)),
        (with(-7i32 as u32, 0, "s_cvt_f32_i32 s10, s4"), single(-7.0)),
        (with(u32::MAX, 0, "s_cvt_f32_u32 s10, s4"), single(4_294_967_296.0)),
        (with(single(-7.9), 0, "s_cvt_i32_f32 s10, s4"), -7i32 as u32),
        (with(single(1e20), 0, "s_cvt_i32_f32 s10, s4"), i32::MAX as u32),
        (with(minus_one, 0, "s_cvt_u32_f32 s10, s4"), 0),
        (with(single(0.3), 0, "s_cvt_f16_f32 s10, s4"), 0x34cd),
        (with(single(0.3), single(1e9), "s_cvt_pk_rtz_f16_f32 s10, s4, s5"), 0x7bff_34cc),
        (with(0x4000_3c00, 0, "s_cvt_f32_f16 s10, s4"), single(1.0)),
        (with(0x4000_3c00, 0, "s_cvt_hi_f32_f16 s10, s4"), single(2.0)),
    ]);
    check(Gfx1201, 32, &cases);
}

#[test]
fn float_comparisons_treat_a_nan_as_their_names_say() {
    let mut cases = Vec::new();
    for (ty, bits) in [("f32", single as fn(f32) -> u32), ("f16", half)] {
        // From the highest bit: less, equal, greater, unordered.
        for (name, opposite, holds) in [
            ("lt", "nlt", 0b1000),
            ("eq", "neq", 0b0100),
            ("gt", "ngt", 0b0010),
            ("le", "nle", 0b1100),
            ("lg", "nlg", 0b1010),
            ("ge", "nge", 0b0110),
            ("o", "u", 0b1110),
        ] {
            for (name, expected) in [(name, holds), (opposite, holds ^ 0b1111)] {
                let shift_in = format!("s_cmp_{name}_{ty} s4, s5; s_add_co_ci_u32 s10, s10, s10;");
                let all = [-1.0, -0.0, 1.0, f32::NAN].map(|a| with(bits(a), 0, &shift_in));
                cases.push((format!("s_mov_b32 s10, 0; {}", all.concat()), expected));
            }
        }
    }
    check(Gfx1201, 32, &cases);
}

#[test]
fn the_mode_decides_rounding_and_denormals() {
    let (one, tiny) = (single(1.0), single(1e-20));
    check(
        Gfx1201,
        32,
        &[
            (with(1, 2, "s_add_f32 s10, s4, s5"), 3),
            (with(1, 2, "s_denorm_mode 12; s_add_f32 s10, s4, s5"), 0),
            (with(1, 2, "s_add_f16 s10, s4, s5"), 3),
            (with(1, 2, "s_denorm_mode 3; s_add_f16 s10, s4, s5"), 0),
            (with(one, tiny, "s_round_mode 1; s_add_f32 s10, s4, s5"), one + 1),
            (with(0x3c00, 1, "s_denorm_mode 15; s_add_f16 s10, s4, s5"), 0x3c00),
            (with(0x3c00, 1, "s_round_mode 14; s_sub_f16 s10, s4, s5"), 0x3bff),
            (with(u32::MAX, 0, "s_cvt_f32_u32 s10, s4"), single(4_294_967_040.0)),
            ("s_getreg_b32 s10, hwreg(HW_REG_MODE, 0, 8)".into(), 0xfe),
        ],
    );
}

#[test]
fn clocks_and_hardware_registers_are_read() {
    let (low, high) = (CLOCK as u32, (CLOCK >> 32) as u32);
    let both = [
        ("s_sendmsg_rtn_b32 s10, sendmsg(MSG_RTN_GET_REALTIME)", low),
        ("s_sendmsg_rtn_b64 s[8:9], sendmsg(MSG_RTN_GET_REALTIME); s_mov_b32 s10, s9", high),
        ("s_sendmsg_rtn_b32 s10, sendmsg(MSG_RTN_GET_DOORBELL)", 0),
        ("s_getreg_b32 s10, hwreg(HW_REG_HW_ID1, 10, 4)", 0),
        ("s_setreg_imm32_b32 hwreg(20), 0x1234; s_getreg_b32 s10, hwreg(20, 4, 8)", 0x23),
    ];
    let cycles = [("s_getreg_b32 s10, hwreg(HW_REG_SHADER_CYCLES)", low & 0xf_ffff)];
    check(Gfx1100, 32, &[&both[..], &cycles].concat());
    let cycles = [
        ("s_getreg_b32 s10, hwreg(HW_REG_SHADER_CYCLES_LO)", low),
        ("s_getreg_b32 s10, hwreg(HW_REG_SHADER_CYCLES_HI)", high),
    ];
    check(Gfx1201, 32, &[&both[..], &cycles].concat());
}

#[test]
fn m0_moves_a_registers_number() {
    check(
        Gfx1100,
        32,
        &[
            ("s_mov_b32 s104, 7; s_mov_b32 m0, 100; s_movrels_b32 s10, s4", 7),
            ("s_mov_b32 m0, 6; s_movreld_b32 s4, 9", 9),
            ("s_mov_b32 s7, 5; s_mov_b32 m0, 0x20003; s_movrelsd_2_b32 s8, s4", 5),
        ],
    );
}

#[test]
fn hints_and_waits_do_nothing_and_an_interrupt_reaches_the_driver() {
    for (arch, waits) in [
        (Gfx1100, "s_waitcnt 0; s_waitcnt_vscnt null, 0; s_set_inst_prefetch_distance 1"),
        (Gfx1201, "s_wait_loadcnt_dscnt 0; s_wait_kmcnt 0; s_wait_storecnt 0; s_wait_alu 0"),
    ] {
        let kernel = Kernel::on(
            arch,
            &format!(
            "s_mov_b32 m0, 77; s_clause 1; s_delay_alu 1; {waits}; s_sendmsg sendmsg(MSG_INTERRUPT)
             s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"
        ),
        );
        let gpu = Gpu::new(&kernel, &[], Simd::detect(), 1);
        finish(&mut gpu.dispatch(&kernel).expect("it starts")).expect("it ends");
        assert_eq!(*gpu.memory.interrupts.lock().expect("no panic"), [77]);
    }
}

#[test]
fn a_split_barrier_holds_waves_until_all_have_come() {
    let reversed = |barrier: &str| {
        let source = format!(
            "v_lshlrev_b32 v1, 2, v0; ds_store_b32 v1, v0; {barrier}
             v_sub_nc_u32 v2, 380, v1; ds_load_b32 v2, v2; global_store_b32 v1, v2, s[0:1]"
        );
        Kernel::on(Gfx1201, &source).groups(1, 96).run(&[0; 96]) == Vec::from_iter((0..96).rev())
    };
    assert!(reversed("s_barrier_signal -1; s_barrier_wait -1"));
    assert!(!reversed("s_barrier_signal -1"));
}
