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
