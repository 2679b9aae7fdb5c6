//! The short cut for loads and stores of whole waves, on both sides of each of its conditions.
//! `Kernel::run` holds every set of the host's vector instructions against the baseline, which has none.

use rocspec_isa::Arch::Gfx1100;
use rocspec_sim_exec::Cause;

use crate::gpu::{Kernel, Memory};

/// A lane's byte offset, as code that sets `v1` from `v0` and the width in `s8`, and as a function.
type Pattern = (&'static str, fn(usize, usize) -> usize);

const PATTERNS: [Pattern; 5] = [
    ("v_mul_u32_u24 v1, s8, v0", |lane, width| lane * width),
    ("v_lshrrev_b32 v1, 4, v0; v_mul_u32_u24 v1, 20, v1", |lane, _| lane / 16 * 20),
    ("v_xor_b32 v1, 16, v0; v_mul_u32_u24 v1, s8, v1", |lane, width| (lane ^ 16) * width),
    // The last lane of a wave of 32, or of 64, strays from its run.
    ("v_min_u32 v1, 30, v0; v_mul_u32_u24 v1, s8, v1", |lane, width| lane.min(30) * width),
    ("v_min_u32 v1, 62, v0; v_mul_u32_u24 v1, s8, v1", |lane, width| lane.min(62) * width),
];

fn wave(lanes: usize, source: &str) -> Kernel {
    Kernel::with_waves_of(lanes as u32, Gfx1100, source)
}

#[test]
fn runs_and_near_runs_go_through_device_memory_and_lds() {
    const FROM: usize = Memory::SEAM as usize;
    const TO: usize = 3072;
    let data = Vec::from_iter(1..=1024);
    for lanes in [32, 64] {
        for (width, registers) in [(4, "v4"), (8, "v[4:5]"), (16, "v[4:7]")] {
            for (pattern, offset) in PATTERNS {
                // The first load makes the mapping a recent one. The second overwrites its address.
                let (bits, code) = (8 * width, format!("s_mov_b32 s8, {width}; {pattern}"));
                let source = format!(
                    "{code}; v_mul_u32_u24 v2, s8, v0; global_load_b32 v4, v2, s[0:1] offset:{FROM}
                     v_mov_b32 v4, v1; global_load_b{bits} {registers}, v4, s[0:1] offset:{FROM}
                     ds_store_b{bits} v2, {registers} offset:64
                     v_mov_b32 v4, v1; ds_load_b{bits} {registers}, v4 offset:64
                     global_store_b{bits} v2, {registers}, s[0:1] offset:{TO}"
                );
                let mut expected = data.clone();
                for (lane, dword) in (0..lanes).flat_map(|l| (0..width / 4).map(move |d| (l, d))) {
                    let in_lds = offset(lane, width) + 4 * dword;
                    let in_memory = offset(in_lds / width, width) + in_lds % width;
                    expected[(TO + lane * width) / 4 + dword] = data[(FROM + in_memory) / 4];
                }
                assert!(wave(lanes, &source).run(&data) == expected, "{lanes} lanes: {code}");
            }
        }
    }
}

#[test]
fn a_run_may_end_with_its_memory_but_not_after_it() {
    for lanes in [32, 64] {
        let (in_lds, in_memory) = (2048 - 4 * lanes, 1000 - 4 * lanes);
        for (access, last) in [
            ("ds_load_b32 v2, v1", in_lds),
            ("ds_load_2addr_b32 v[2:3], v1 offset0:3", in_lds - 12),
            ("ds_load_b32 v2, v1; ds_load_b32 v2, v1 offset:8", in_lds - 8),
            ("ds_store_b32 v1, v0", in_lds),
            ("global_load_b32 v2, v1, s[0:1]", in_memory),
            ("global_store_b32 v1, v0, s[0:1]", in_memory),
        ] {
            let from = |start: usize| {
                let source =
                    format!("s_load_b32 s8, s[0:1]; v_lshl_add_u32 v1, v0, 2, {start}; {access}");
                wave(lanes, &source).try_run(&[0; 250])
            };
            assert!(from(last).is_ok(), "{access}");
            let fault = from(last + 4).expect_err(access);
            assert!(matches!(fault.cause, Cause::LdsOverrun { .. } | Cause::WildAddress { .. }));
            assert_eq!(fault.site.and_then(|site| site.lane), Some(lanes as u32 - 1), "{access}");
        }
    }
}

#[test]
fn an_idle_lane_is_left_out_of_a_run() {
    for (lanes, exec) in [(32, "exec_lo"), (64, "exec_lo"), (64, "exec_hi")] {
        let source = format!(
            "s_load_b32 s8, s[0:1]; v_lshlrev_b32 v1, 2, v0; s_mov_b32 {exec}, 0x7fffffff
             global_store_b32 v1, v0, s[0:1]"
        );
        let idle = if exec == "exec_lo" { 31 } else { 63 };
        let expected = (0..64).map(|n| if n == idle || n >= lanes as u32 { 99 } else { n });
        assert_eq!(wave(lanes, &source).run(&[99; 64]), Vec::from_iter(expected));
    }
}

/// Each change turns the run in `v1` into something else, between two loads through it.
#[test]
fn a_load_from_lds_sees_what_became_of_its_register() {
    let fill =
        "v_lshlrev_b32 v1, 2, v0; v_mov_b32 v6, v1; v_xor_b32 v5, 4, v1; ds_store_b32 v1, v5";
    for lanes in [32, 64] {
        for change in [
            "ds_load_b32 v2, v1; v_mov_b32 v1, v5",
            "ds_load_b32 v2, v1; v_swap_b32 v5, v1",
            "ds_load_b32 v2, v1; v_lshrrev_b64 v[0:1], 0, v[4:5]",
            "ds_load_b32 v2, v1; s_mov_b32 m0, 1; v_movreld_b32 v0, v5",
            "ds_load_b32 v2, v1; ds_load_b32 v1, v1",
            "ds_load_b32 v1, v1",
        ] {
            let source =
                format!("{fill}; {change}; ds_load_b32 v2, v1; global_store_b32 v6, v2, s[0:1]");
            let expected = Vec::from_iter((0..lanes as u32).map(|n| 4 * n));
            assert_eq!(wave(lanes, &source).run(&vec![0; lanes]), expected, "{change}");
        }
    }
}

#[test]
fn loads_of_two_widths_share_a_register() {
    let source = "v_lshlrev_b32 v1, 2, v0; ds_store_b32 v1, v0; ds_load_b32 v2, v1
         ds_load_2addr_b32 v[2:3], v1 offset0:1 offset1:2; ds_load_b64 v[4:5], v1
         v_add3_u32 v2, v2, v3, v5; global_store_b32 v1, v2, s[0:1]";
    assert_eq!(wave(32, source).run(&[0; 32])[..30], Vec::from_iter((0..30).map(|n| 3 * n + 4)));
}

/// Scalars whose numbers differ by 16 would share a row, and each keeps its row while it changes.
#[test]
fn scalar_operands_are_never_stale() {
    let source = "s_mov_b32 s8, 1; s_mov_b32 s24, 20; v_add_nc_u32 v2, s8, s24; s_mov_b32 s8, 300
         v_add_nc_u32 v2, s8, v2; v_add_nc_u32 v2, s24, v2; v_sub_f32 v3, -s24, 0; v_add_nc_u32 v2, s24, v2
         v_lshlrev_b32 v1, 2, v0; global_store_b32 v1, v2, s[0:1]";
    assert_eq!(wave(64, source).run(&[0; 64]), [361; 64]);
}

#[test]
fn a_wide_shift_is_right_for_every_distance() {
    const VALUE: u64 = 0x9e37_79b9_7f4a_7c15;
    let source =
        "s_load_b64 s[8:9], s[0:1]; v_add_nc_u32 v1, 64, v0; v_lshlrev_b64 v[2:3], v1, s[8:9]
         v_lshlrev_b32 v1, 3, v0; global_store_b64 v1, v[2:3], s[0:1]";
    let halves = |value: u64| [value as u32, (value >> 32) as u32];
    let expected = Vec::from_iter((0..64).flat_map(|n| halves(VALUE << n)));
    assert_eq!(wave(64, source).run(&halves(VALUE).repeat(64)), expected);
}
