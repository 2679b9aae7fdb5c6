//! How RDNA's waves start, and how they reach memory.

use rocspec_isa::Arch::{self, Gfx1100, Gfx1201};

use crate::gpu::Kernel;

const BOTH: [Arch; 2] = [Gfx1100, Gfx1201];

/// Runs one wave on data that counts up from 100, with 4 times the lane's number in `v1`, and
/// gives each lane's `v2`.
fn in_wave(wave_size: u32, arch: Arch, source: &str) -> Vec<u32> {
    let source = format!("v_lshlrev_b32 v1, 2, v0; {source}; global_store_b32 v1, v2, s[0:1]");
    let data = Kernel::with_waves_of(wave_size, arch, &source).run(&Vec::from_iter(100..400));
    data[..wave_size as usize].to_vec()
}

fn per_lane(arch: Arch, source: &str) -> Vec<u32> {
    in_wave(32, arch, source)
}

fn lanes(value: impl Fn(u32) -> u32) -> Vec<u32> {
    (0..32).map(value).collect()
}

#[test]
fn every_work_item_finds_its_ids() {
    // Each of 3 x 2 x 2 groups of 40 stores its number, from a whole wave and a part of one.
    let ids = ["", "s_mov_b32 s2, ttmp9; s_and_b32 s3, ttmp7, 0xffff; s_lshr_b32 s4, ttmp7, 16"];
    for (arch, ids) in BOTH.into_iter().zip(ids) {
        let source = format!(
            "{ids}; v_mov_b32 v2, s3; v_mad_u32_u24 v2, s4, 2, v2; v_mad_u32_u24 v2, v2, 3, s2
             v_mad_u32_u24 v1, v2, 40, v0; v_lshlrev_b32 v1, 2, v1; global_store_b32 v1, v2, s[0:1]"
        );
        let kernel = Kernel { group: [40, 1, 1], grid: [120, 2, 2], ..Kernel::on(arch, &source) };
        let expected = (0..12 * 40).map(|n| n / 40).chain([99; 32]);
        assert_eq!(kernel.run(&[99; 12 * 40 + 32]), Vec::from_iter(expected), "{arch}");
    }
}

#[test]
fn a_wave_of_32_has_no_upper_masks() {
    let source = "s_mov_b64 exec, -1; v_mov_b32 v2, 0; s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 1
         s_cbranch_vccnz 1; v_mov_b32 v2, 7; global_store_b32 v1, v2, s[0:1]";
    let kernel = Kernel::on(Gfx1100, &format!("v_lshlrev_b32 v1, 2, v0; {source}"));
    assert_eq!(kernel.run(&[1; 64]), [[7; 32], [1; 32]].concat());
}

#[test]
fn a_compare_and_store_takes_the_new_value_first() {
    for arch in BOTH {
        let source = "v_add_nc_u32 v4, 1, v0; v_mov_b32 v3, 0; ds_cmpstore_rtn_b32 v2, v3, v4, v0";
        assert_eq!(per_lane(arch, source), lanes(|n| n), "{arch}");
    }
}

#[test]
fn a_permute_wraps_around_at_32_lanes_except_in_gfx1201s_wave_of_64() {
    let source = "ds_bpermute_b32 v2, v1, v0 offset:20";
    for arch in BOTH {
        assert_eq!(per_lane(arch, source), lanes(|n| (n + 5) % 32), "{arch}");
    }
    assert_eq!(
        in_wave(64, Gfx1100, source),
        Vec::from_iter((0..64).map(|n| n & 32 | ((n + 5) % 32)))
    );
    assert_eq!(in_wave(64, Gfx1201, source), Vec::from_iter((0..64).map(|n| (n + 5) % 64)));
}

#[test]
fn a_transposing_load_turns_blocks_of_8_by_8_halves() {
    let source = "v_lshlrev_b32 v1, 4, v0; global_load_tr_b128 v[2:5], v1, s[0:1]
         global_store_b128 v1, v[2:5], s[0:1]";
    let halves =
        |at: fn(u32) -> u32| Vec::from_iter((0..128).map(|n| at(2 * n + 1) << 16 | at(2 * n)));
    let found = Kernel::on(Gfx1201, source).run(&halves(|n| n));
    assert_eq!(found, halves(|n| n / 64 * 64 + n % 8 * 8 + n / 8 % 8));
}

#[test]
fn scratch_adds_both_registers_and_halves_are_kept() {
    for arch in BOTH {
        let source = "s_mov_b32 s8, 16; v_mov_b32 v3, 8; v_mov_b32 v5, v0; v_mov_b32 v2, 7
             scratch_store_b96 v3, v[3:5], s8 offset:-4; scratch_load_d16_hi_u8 v2, off, off offset:28";
        assert_eq!(per_lane(arch, source), lanes(|n| n << 16 | 7), "{arch}");
    }
}

#[test]
fn pairs_and_lane_addresses() {
    for arch in BOTH {
        let source = "global_load_addtid_b32 v3, s[0:1] offset:8
             ds_store_2addr_stride64_b32 v1, v0, v3 offset1:1
             s_mov_b32 m0, 252; ds_load_addtid_b32 v2 offset:4";
        assert_eq!(per_lane(arch, source), lanes(|n| 102 + n), "{arch}");
    }
}

#[test]
fn scalar_loads_of_three_dwords_and_of_parts_of_one() {
    let load = |code| {
        let kernel = Kernel::on(
            Gfx1201,
            &format!("{code}; v_mov_b32 v2, s10; global_store_b32 v1, v2, s[0:1]"),
        );
        kernel.run(&[0x8182_8384, 2, 3])[0]
    };
    assert_eq!(load("s_load_b96 s[8:10], s[0:1], 0"), 3);
    assert_eq!(load("s_load_u8 s10, s[0:1], 1"), 0x83);
    assert_eq!(load("s_load_i16 s10, s[0:1], 2"), 0xffff_8182);
}

#[test]
fn subtractions_that_stop_at_zero() {
    let old = |arch, code| per_lane(arch, &format!("v_mov_b32 v3, 0; v_mov_b32 v4, 7; {code}"));
    let clamped = lanes(|n| 100u32.saturating_sub(7 * n));
    assert_eq!(old(Gfx1100, "global_atomic_csub_u32 v2, v3, v4, s[0:1] glc"), clamped);
    assert_eq!(
        old(Gfx1201, "global_atomic_sub_clamp_u32 v2, v3, v4, s[0:1] th:TH_ATOMIC_RETURN"),
        clamped
    );
    assert_eq!(
        old(
            Gfx1201,
            "global_atomic_cond_sub_u32 v2, v3, v4, s[0:1] th:TH_ATOMIC_RETURN; global_wb"
        ),
        lanes(|n| 100 - 7 * n.min(14))
    );
}

#[test]
fn a_descriptor_chooses_what_must_be_in_range() {
    // Five records of 8 bytes, of which each lane reads its own at an offset of 8.
    let read = |arch, choice: u32| {
        let source = format!(
            "s_mov_b32 s8, s0; s_or_b32 s9, s1, 0x80000; s_mov_b32 s10, 5; s_mov_b32 s11, {}
             buffer_load_b32 v2, v0, s[8:11], null idxen offset:8",
            choice << 28
        );
        per_lane(arch, &source).iter().filter(|&&dword| dword != 0).count()
    };
    for arch in BOTH {
        assert_eq!([0, 1, 2, 3].map(|choice| read(arch, choice)), [0, 5, 32, 0], "{arch}");
    }
}

#[test]
fn a_typed_load_of_dwords_converts_nothing() {
    for arch in BOTH {
        let source = "s_mov_b32 s2, 999; s_mov_b32 s3, 0x30000000
             tbuffer_load_format_xy v[2:3], v1, s[0:3], null format:[BUF_FMT_32_32_32_FLOAT] offen
             v_add_nc_u32 v2, v2, v3";
        assert_eq!(per_lane(arch, source), lanes(|n| 201 + 2 * n), "{arch}");
    }
}
