//! What the text does not show: implied operands, the values of constants, and errors.

use rocspec_isa::{Arch, DecodeError, Encoding, Instruction, Opcode, decode, decode_for_wave};

use crate::llvm::{Target, llvm_mc};

fn instruction(text: &str) -> Instruction {
    assembled(Arch::Gfx942.into(), text)
}

fn assembled(target @ Target(arch, wave_size): Target, text: &str) -> Instruction {
    let output = llvm_mc(target, &["-show-encoding"], text);
    let listing = String::from_utf8_lossy(&output.stdout);
    let (_, encoding) = listing.split_once("encoding: [").expect("the text assembles");
    let byte = |hex: &str| u8::from_str_radix(hex.strip_prefix("0x")?, 16).ok();
    let bytes: Vec<u8> = encoding.split([',', ']']).filter_map(byte).collect();
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    decode_for_wave(arch, wave_size, &words).expect("it decodes")
}

/// `results <- sources`, with the implied ones.
fn shape(found: &Instruction) -> String {
    let results = found.dst.into_iter().chain(found.sdst).map(|operand| operand.to_string());
    let sources = found.sources().map(|operand| operand.to_string());
    Vec::from_iter(results.chain(["<-".to_owned()]).chain(sources)).join(" ")
}

#[test]
fn implied_operands_are_spelt_out() {
    for (text, expected) in [
        ("v_cmp_lt_f32 vcc, s1, v2", "vcc <- s1 v2"),
        ("v_addc_co_u32 v0, vcc, v1, v2, vcc", "v0 vcc <- v1 v2 vcc"),
        ("v_fmac_f32 v3, v1, v2", "v3 <- v1 v2 v3"),
        ("v_fmac_f64_e64 v[4:5], v[0:1], s[2:3]", "v[4:5] <- v[0:1] s[2:3] v[4:5]"),
        ("v_fmamk_f32 v0, v1, 0x1234, v2", "v0 <- v1 0x1234 v2"),
        ("v_div_fmas_f32 v0, v1, v2, v3", "v0 <- v1 v2 v3 vcc"),
        ("s_addk_i32 s4, 0xff00", "s4 <- s4 0xffffff00"),
        ("s_cmpk_lt_u32 s4, 0xff00", "<- s4 0xff00"),
        ("global_atomic_add v[0:1], v2, off", "<- v2"),
        ("global_atomic_cmpswap v7, v[0:1], v[2:3], off sc0", "v7 <- v[2:3]"),
        ("buffer_atomic_cmpswap v[2:3], off, s[0:3], 0 sc0", "v2 <- v[2:3]"),
    ] {
        assert_eq!(shape(&instruction(text)), expected, "{text}");
    }
}

#[test]
fn rdna_has_the_shapes_of_gfx9_with_masks_as_wide_as_the_wave() {
    use Opcode::*;
    for (wave_size, text, opcode, expected) in [
        (32, "v_cmpx_lt_f32 s1, v2", VCmpxLtF32, "exec_lo <- s1 v2"),
        (64, "v_cmpx_lt_f32_e64 v1, s2", VCmpxLtF32, "exec <- v1 s2"),
        (32, "v_add_co_ci_u32 v0, null, v1, v2, s3", VAddcCoU32, "v0 null <- v1 v2 s3"),
        (32, "v_div_fmas_f32 v0, v1, v2, v3", VDivFmasF32, "v0 <- v1 v2 v3 vcc_lo"),
        (32, "v_fmac_f16 v3, v1, v2", VFmacF16, "v3 <- v1 v2 v3"),
        (32, "v_max_num_f32 v0, v1, 0x1234", VMaxF32, "v0 <- v1 0x1234"),
        (32, "v_s_rcp_f32 s0, s1", VSRcpF32, "s0 <- s1"),
    ] {
        let found = assembled(Target(Arch::Gfx1201, wave_size), text);
        assert_eq!((found.opcode, shape(&found).as_str()), (opcode, expected), "{text}");
    }
}

#[test]
fn the_halves_of_vopd_are_short_instructions() {
    let rdna = |text| assembled(Arch::Gfx1100.into(), text);
    let pair = rdna("v_dual_fmac_f32 v0, 0x1234, v1 :: v_dual_cndmask_b32 v3, v4, v6");
    let alone = ["v_fmac_f32 v0, 0x1234, v1", "v_cndmask_b32 v3, v4, v6, vcc_lo"].map(rdna);
    assert_eq!(pair.halves(), Some(alone.map(|half| Instruction { size: 12, ..half })));
    assert_eq!(alone[0].halves(), None);
}

#[test]
fn a_16_bit_result_says_what_becomes_of_its_register() {
    for (arch, text, expected) in [
        (Arch::Gfx942, "v_add_f16 v0, v1, v2", false),
        (Arch::Gfx942, "v_fma_f16 v0, v1, v2, v3", true),
        (Arch::Gfx1100, "v_add_f16 v0, v1, v2", true),
        (Arch::Gfx1100, "v_cvt_f32_f16 v0, v1", false),
    ] {
        assert_eq!(assembled(arch.into(), text).keeps_other_half(), expected, "{arch}: {text}");
    }
    let high_to_high = decode(Arch::Gfx1100, &[0x7f02_3982]).expect("v_mov_b16 v1.h, v2.h");
    assert_eq!(
        (shape(&high_to_high).as_str(), high_to_high.modifiers.op_sel),
        ("v1 <- v2", 0b1001)
    );
}

#[test]
fn a_constant_takes_the_type_of_its_operand() {
    for (text, expected) in [
        ("v_add_f16 v0, 1.0, v0", Some(0x3c00)),
        ("v_add_f32 v0, 1.0, v0", Some(1f32.to_bits().into())),
        ("v_add_f64 v[0:1], -4.0, v[0:1]", Some((-4f64).to_bits())),
        ("v_sqrt_f64 v[0:1], 2.5", Some(2.5f64.to_bits())),
        ("v_fma_mix_f32 v0, 2.0, v0, v0", Some(2f32.to_bits().into())),
        ("v_fma_mix_f32 v0, 2.0, v0, v0 op_sel_hi:[1,0,0]", Some(0x4000)),
        ("s_mov_b32 s0, -2", Some(0xffff_fffe)),
        ("s_mov_b64 s[0:1], -2", Some(0xffff_ffff_ffff_fffe)),
        ("s_mov_b64 s[0:1], 0x80000000", Some(0x8000_0000)),
        ("v_cmp_lt_i64 vcc, -100, v[0:1]", Some(-100i64 as u64)),
        ("s_mov_b32 s0, s1", None),
    ] {
        assert_eq!(
            instruction(text).src[0].and_then(|source| source.constant()),
            expected,
            "{text}"
        );
    }
}

#[test]
fn a_branch_counts_from_its_own_start() {
    assert_eq!(instruction("s_branch 3").branch_distance(), 16);
    assert_eq!(instruction("s_cbranch_scc0 65535").branch_distance(), 0);
}

#[test]
fn errors_say_what_is_wrong() {
    let error = |words: &[u32]| decode(Arch::Gfx90a, words).expect_err("no instruction");
    assert_eq!(error(&[]), DecodeError::Truncated);
    assert_eq!(error(&[0xbe80_00ff]), DecodeError::Truncated, "s_mov_b32 without its literal");
    assert_eq!(error(&[0xffff_ffff, 0]).to_string(), "0xffffffff starts no known encoding");
    assert_eq!(
        error(&[0xd208_0000, 0]),
        DecodeError::UnknownOpcode { arch: Arch::Gfx90a, encoding: Encoding::Vop3, number: 520 }
    );
    assert_eq!(error(&[0xbf8a_0001]), DecodeError::ReservedBits { bits: 1 }, "s_barrier 1");
    assert_eq!(
        "gfx9000".parse::<Arch>().expect_err("no architecture").to_string(),
        "unknown architecture `gfx9000`; known are gfx90a, gfx942, gfx1100, gfx1201"
    );
}

#[test]
fn any_words_decode_or_fail_without_a_panic_and_within_their_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut decoded = 0;
    for arch in Arch::ALL.into_iter().cycle().take(200_000) {
        // Thinning the second word lets more of the long encodings through.
        let words = [rng.u32(..), rng.u32(..) & rng.u32(..), rng.u32(..)];
        let Ok(found) = decode(arch, &words) else { continue };
        let length = usize::from(found.size) / 4;
        assert!(found.to_string().replace("v_dual_", "v_").starts_with(found.mnemonic()));
        assert_eq!(decode(arch, &words[..length]), Ok(found));
        assert!(decode(arch, &words[..length - 1]).is_err());
        decoded += 1;
    }
    assert!(decoded > 50_000);
}
