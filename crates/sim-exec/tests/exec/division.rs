//! The compiler's division sequences must give the host's IEEE quotients.

use crate::gpu::Kernel;

const PAIRS: usize = 20 * 1024;

/// Divides `v[2:3]` by `v[4:5]` into `v[2:3]`.
const F32: &str = "
    v_div_scale_f32 v6, s[8:9], v4, v4, v2; v_rcp_f32 v7, v6; v_div_scale_f32 v8, vcc, v2, v4, v2
    v_fma_f32 v9, -v6, v7, 1.0; v_fmac_f32 v7, v9, v7; v_mul_f32 v9, v8, v7
    v_fma_f32 v10, -v6, v9, v8; v_fmac_f32 v9, v10, v7; v_fma_f32 v6, -v6, v9, v8
    v_div_fmas_f32 v6, v6, v7, v9; v_div_fixup_f32 v2, v6, v4, v2";
const F64: &str = "
    v_div_scale_f64 v[6:7], s[8:9], v[4:5], v[4:5], v[2:3]; v_rcp_f64 v[8:9], v[6:7]
    v_div_scale_f64 v[10:11], vcc, v[2:3], v[4:5], v[2:3]
    v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0; v_fmac_f64 v[8:9], v[8:9], v[12:13]
    v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0; v_fmac_f64 v[8:9], v[8:9], v[12:13]
    v_mul_f64 v[12:13], v[10:11], v[8:9]; v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11]
    v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13]; v_div_fixup_f64 v[2:3], v[6:7], v[4:5], v[2:3]";

/// Seeded pairs that favour the ends of the range, for the operands and for their quotient.
fn operands(exponent_bits: u32, fraction_bits: u32) -> Vec<[u64; 2]> {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = move || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (state ^ state >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(32)
    };
    let (top, ones) = ((1u64 << exponent_bits) - 1, (1u64 << fraction_bits) - 1);
    let pair = |_| {
        let exponents = [(); 2].map(|()| {
            [random() % 3, top - random() % 4, random() & top, random() & top]
                [random() as usize % 4]
        });
        let near_underflow = exponents[0] + top / 2 - 2 + random() % u64::from(fraction_bits + 5);
        let bottom = [exponents[1], near_underflow & top][random() as usize % 2];
        [exponents[0], bottom].map(|exponent| {
            let fraction =
                [0, ones, random() >> (random() % 64), random(), random()][random() as usize % 5];
            (random() & 1) << (exponent_bits + fraction_bits)
                | exponent << fraction_bits
                | fraction & ones
        })
    };
    (0..PAIRS).map(pair).collect()
}

fn check(sequence: &str, pairs: &[[u64; 2]], host: fn(u64, u64) -> u64, is_nan: fn(u64) -> bool) {
    let source = format!(
        "v_lshl_add_u32 v1, s2, 6, v0; v_lshlrev_b32 v1, 4, v1; global_load_dwordx4 v[2:5], v1, s[0:1];
         {sequence}; global_store_dwordx2 v1, v[2:3], s[0:1]"
    );
    let data: Vec<_> =
        pairs.as_flattened().iter().flat_map(|&n| [n as u32, (n >> 32) as u32]).collect();
    let results = Kernel::new(&source).groups(PAIRS as u32 / 64, 64).run(&data);
    for (&[top, bottom], result) in pairs.iter().zip(results.chunks(4)) {
        let (found, expected) =
            (u64::from(result[1]) << 32 | u64::from(result[0]), host(top, bottom));
        let agree = found == expected || is_nan(found) && is_nan(expected);
        assert!(agree, "{top:#x} / {bottom:#x}: {found:#x}, not {expected:#x}");
    }
}

#[test]
fn single_precision() {
    let host = |a, b| (f32::from_bits(a as u32) / f32::from_bits(b as u32)).to_bits().into();
    check(F32, &operands(8, 23), host, |bits| f32::from_bits(bits as u32).is_nan());
}

#[test]
fn double_precision() {
    let host = |a, b| (f64::from_bits(a) / f64::from_bits(b)).to_bits();
    check(F64, &operands(11, 52), host, |bits| f64::from_bits(bits).is_nan());
}
