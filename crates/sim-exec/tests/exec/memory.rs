//! Loads, stores and atomics in every space.

use rocspec_sim_exec::Cause;

use crate::gpu::{CLOCK, Kernel, Memory, lanes, per_lane};

/// Copies elements of every width, read in every pattern, across the seam of two mappings.
#[test]
fn loads_and_stores_agree_with_a_byte_copy() {
    const TARGET: usize = 3000;
    let data: Vec<u32> = (0..1024u32).map(|n| n.wrapping_mul(0x9e37_79b9)).collect();
    let bytes =
        |dwords: &[u32]| dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect::<Vec<_>>();
    let widths = [
        (1, "ubyte", "byte", "v4"),
        (2, "ushort", "short", "v4"),
        (4, "dword", "dword", "v4"),
        (8, "dwordx2", "dwordx2", "v[4:5]"),
        (12, "dwordx3", "dwordx3", "v[4:6]"),
        (16, "dwordx4", "dwordx4", "v[4:7]"),
    ];
    for (width, load, store, registers) in widths {
        for (stride, active) in [(width, 64), (0, 64), (19, 64), (width, 43)] {
            let start = Memory::SEAM as usize - 33;
            let kernel = Kernel::new(&format!(
                "v_mul_u32_u24 v1, {stride}, v0; global_load_{load} {registers}, v1, s[0:1] offset:{start}
                 v_mul_u32_u24 v1, {width}, v0; global_store_{store} v1, {registers}, s[0:1] offset:{TARGET}"
            ));
            let mut expected = bytes(&data);
            for lane in 0..active {
                let from = start + lane * stride;
                expected.copy_within(from..from + width, TARGET + lane * width);
            }
            let found = bytes(&kernel.groups(1, active as u16).run(&data));
            assert!(found == expected, "{width} bytes, stride {stride}, {active} lanes");
        }
    }
}

#[test]
fn whole_addresses_may_differ_in_their_high_halves() {
    let kernel = Kernel::new(
        "v_mov_b32 v1, 0; v_lshl_add_u64 v[2:3], v[0:1], 3, s[0:1]; flat_load_dword v4, v[2:3] offset:4
         global_store_dword v[2:3], v4, off",
    );
    assert_eq!(kernel.run(&Vec::from_iter(0..128)), Vec::from_iter((0..128).map(|n| n | 1)));
}

#[test]
fn narrow_loads_extend_or_keep_a_half() {
    let load =
        |code| per_lane(&format!("v_mov_b32 v2, 0x1234f680; ds_write_b32 v1, v2; {code}"))[9];
    assert_eq!(load("ds_read_i8 v2, v1"), 0xffff_ff80);
    assert_eq!(load("ds_read_i8_d16_hi v2, v1 offset:1"), 0xfff6_f680);
    assert_eq!(load("ds_write_b8_d16_hi v1, v2; ds_read_u16_d16 v2, v1"), 0x1234_f634);
}

#[test]
fn lds_pairs_and_wrapping_offsets() {
    let found = per_lane(
        "ds_write2st64_b32 v1, v0, v1 offset1:1; v_mov_b32 v2, v1; ds_read2_b32 v[2:3], v2 offset0:64 offset1:0
         v_sub_u32 v2, v2, v3",
    );
    assert_eq!(found, lanes(|n| 3 * n));
    assert_eq!(
        per_lane("v_add_u32 v3, -8, v1; ds_write_b32 v3, v0 offset:8; ds_read_b32 v2, v1"),
        lanes(|n| n)
    );
}

#[test]
fn a_flat_access_picks_its_space_for_each_lane() {
    let found = per_lane(
        "v_mov_b32 v3, 7; ds_write_b32 v1, v3; scratch_store_dword off, v0, off offset:8
         s_mov_b64 s[8:9], src_shared_base; s_mov_b64 s[10:11], src_private_base
         v_mov_b32 v4, 8; v_mov_b32 v5, s9; s_mov_b32 exec_lo, 0; v_mov_b32 v5, s11; s_mov_b64 exec, -1
         flat_load_dword v2, v[4:5]",
    );
    assert_eq!(found, lanes(|n| if n < 32 { 7 } else { n }));
}

#[test]
fn scratch_is_private_and_byte_addressed() {
    let found = per_lane(
        "v_mov_b32 v4, -1; v_mov_b32 v5, v0; s_mov_b32 s8, 16; scratch_store_dwordx2 off, v[4:5], s8
         s_mov_b32 exec_hi, 0; scratch_store_dword off, v1, s8 offset:4; s_mov_b64 exec, -1
         v_mov_b32 v3, 19; scratch_load_ushort v2, v3, off",
    );
    assert_eq!(found, lanes(|n| (if n < 32 { 4 * n } else { n }) << 8 | 0xff));
}

#[test]
fn a_buffer_ends_at_its_range() {
    let kernel = Kernel::new(
        "s_mov_b32 s2, 12; s_mov_b32 s3, 0x20000; v_lshlrev_b32 v1, 3, v0; v_mov_b64 v[2:3], -1
         buffer_load_dwordx2 v[2:3], v1, s[0:3], 0 offen; global_store_dwordx2 v1, v[2:3], s[0:1] offset:16
         buffer_store_dword v0, v1, s[0:3], 0 offen offset:4",
    );
    assert_eq!(kernel.groups(1, 2).run(&[1, 2, 3, 4, 9, 9, 9, 9]), [1, 0, 3, 4, 1, 2, 3, 0]);
}

#[test]
fn atomics_return_the_old_value_in_lane_order() {
    let old =
        |code| per_lane(&format!("v_mov_b32 v3, 0; v_add_u32 v4, 1, v0; v_mov_b32 v5, v0; {code}"));
    assert_eq!(old("ds_add_rtn_u32 v2, v3, v4"), lanes(|n| n * (n + 1) / 2));
    assert_eq!(old("ds_cmpst_rtn_b32 v2, v3, v5, v4"), lanes(|n| n));
    assert_eq!(old("global_atomic_cmpswap v2, v3, v[4:5], s[0:1] sc0"), lanes(|n| n));
    assert_eq!(old("v_mov_b32 v4, 4; global_atomic_inc v2, v3, v4, s[0:1] sc0"), lanes(|n| n % 5));
    assert_eq!(
        old("v_not_b32 v4, v0; global_atomic_smin v2, v3, v4, s[0:1] sc0"),
        lanes(u32::wrapping_neg)
    );
    assert_eq!(
        old("v_mov_b32 v4, 0.5; ds_add_rtn_f32 v2, v3, v4"),
        lanes(|n| (n as f32 / 2.0).to_bits())
    );
}

#[test]
fn scalar_loads_and_the_clock() {
    let kernel = Kernel::new(
        "s_mov_b32 s8, 8; s_load_dwordx2 s[8:9], s[0:1], s8 offset:-4; s_memrealtime s[10:11]
         v_mov_b64 v[2:3], s[8:9]; v_mov_b64 v[4:5], s[10:11]; global_store_dwordx4 v1, v[2:5], s[0:1]",
    );
    assert_eq!(kernel.run(&[1, 2, 3, 4]), [2, 3, CLOCK as u32, (CLOCK >> 32) as u32]);
}

#[test]
fn loads_go_straight_into_lds_by_lane() {
    let through = |load| {
        let source = format!(
            "s_mov_b32 s2, 40; s_mov_b32 s3, 0; s_mov_b32 m0, 64; v_lshlrev_b32 v1, 2, v0; {load}
             ds_read_b32 v2, v1 offset:68; global_store_dword v1, v2, s[0:1]"
        );
        Kernel::new(&source).run(&Vec::from_iter(0..65))[..64].to_vec()
    };
    assert_eq!(through("global_load_lds_dword v1, s[0:1] offset:4"), lanes(|n| n + 1));
    assert_eq!(
        through("buffer_load_dword v1, s[0:3], 0 offen offset:4 lds"),
        lanes(|n| if n < 9 { n + 1 } else { 0 })
    );
}

#[test]
fn append_and_consume_count_the_active_lanes() {
    let source =
        "s_mov_b32 m0, 8; ds_append v2 offset:4; s_mov_b64 exec, 0xf0; ds_consume v2 offset:4
         s_mov_b64 exec, 3; v_mov_b32 v3, 12; ds_read_b32 v2, v3";
    assert_eq!(per_lane(source)[..9], [60, 60, 0, 0, 64, 64, 64, 64, 0]);
}

#[test]
fn an_exchange_of_a_pair_gives_both_old_values() {
    let found = per_lane(
        "ds_write2st64_b32 v1, v0, v1 offset1:1; v_mov_b32 v2, 1; v_mov_b32 v3, 1000
         ds_wrxchg2st64_rtn_b32 v[2:3], v1, v2, v3 offset1:1; ds_read_b32 v4, v1 offset:256
         v_add3_u32 v2, v2, v3, v4",
    );
    assert_eq!(found, lanes(|n| 5 * n + 1000));
}

#[test]
fn scalar_stores_and_atomics_ignore_exec() {
    let kernel = Kernel::new(
        "s_mov_b64 exec, 0; s_mov_b32 s8, 5; s_atomic_add s8, s[0:1], 0 glc
         s_mov_b32 s10, 9; s_mov_b32 s11, 2; s_atomic_cmpswap s[10:11], s[0:1], 4 glc
         s_mov_b32 s9, s10; s_store_dwordx2 s[8:9], s[0:1], 8; s_dcache_wb",
    );
    assert_eq!(kernel.run(&[1, 2, 0, 0]), [6, 9, 1, 2]);
}

#[test]
fn only_formats_of_whole_dwords_run() {
    let with = |flags: u32, access: &str| {
        let source = format!(
            "s_mov_b32 s2, 12; s_mov_b32 s3, {flags}; v_mov_b32 v2, 7; v_mov_b32 v3, 8; {access}"
        );
        Kernel::new(&source).try_run(&[0; 3]).map_err(|fault| fault.cause)
    };
    let untyped = "buffer_store_format_xy v[2:3], off, s[0:3], 0";
    let two_floats = 11 << 15 | 7 << 12;
    assert_eq!(with(two_floats | 0o54, untyped), Ok(vec![7, 8, 0]));
    assert_eq!(with(two_floats | 0o45, untyped), Err(Cause::Unimplemented));
    let typed =
        |format| format!("tbuffer_store_format_xy v[2:3], off, s[0:3], 0 format:[{format}]");
    let [dwords, halves] =
        ["BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT", "BUF_DATA_FORMAT_16_16"].map(typed);
    assert_eq!(with(0, &dwords), Ok(vec![7, 8, 0]));
    assert_eq!(with(0, &halves), Err(Cause::Unimplemented));
}
