use super::*;

fn names(registers: &[Registers]) -> String {
    let name = |it: &Registers| format!("{:?}{}+{}", it.file, it.first, it.count);
    registers.iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_family_of_mnemonics_has_its_class() {
    for (text, class) in [
        ("S_ADD_U32 s0, s1, s2 ; a comment", Class::Scalar),
        ("s_buffer_load_dword s0, s[4:7], 0x0", Class::ScalarMemory),
        ("v_mul_hi_u32_u24_e32 v0, v1, v2", Class::Vector),
        ("v_mul_hi_u32 v0, v1, v2", Class::Multiply),
        ("v_mad_co_u64_u32 v[0:1], null, v2, v3, 0", Class::Integer64),
        ("v_fma_f64 v[0:1], v[2:3], v[4:5], 1.0", Class::Double),
        ("v_dual_mov_b32 v0, 0 :: v_dual_add_f32 v1, v2, v3", Class::Vector),
        ("v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v6", Class::Matrix),
        ("ds_storexchg_rtn_b32 v0, v1, v2", Class::LdsAtomic),
        ("buffer_wbinvl1_vol", Class::Atomic),
        ("s_wait_alu 0xfffe", Class::Hint),
        ("s_wait_kmcnt 0x0", Class::Wait),
        ("v_frobnicate_f32 v0, v1", Class::Unknown),
        ("é [ , ::", Class::Unknown),
        ("", Class::Unknown),
    ] {
        assert_eq!(Instruction::parse(text).class, class, "{text}");
    }
}

#[test]
fn results_are_told_from_sources() {
    for (text, writes, reads) in [
        ("v_fmac_f32_e32 v0, -|v1|, s2", "Vector0+1", "Vector1+1 Scalar2+1 Vector0+1"),
        ("v_add_co_u32 v0, vcc_lo, 4, v1.l", "Vector0+1 Vcc0+1", "Vector1+1"),
        ("v_cmpx_eq_u32_e32 v3, v0", "Exec0+2", "Vector3+1 Vector0+1"),
        ("s_cmp_eq_u32 s3, 0", "Scc0+1", "Scalar3+1"),
        ("global_store_dword v1, a2, s[4:5] nt", "", "Vector1+1 Accumulator2+1 Scalar4+2"),
        ("buffer_load_dword v1, s[4:7], 0 offen lds", "", "Vector1+1 Scalar4+4"),
        ("global_atomic_add v0, v[2:3], v1, off sc0", "Vector0+1", "Vector2+2 Vector1+1"),
        ("v_mov_b32 v[9:2], v99999999999", "", ""),
    ] {
        let instruction = Instruction::parse(text);
        assert_eq!([names(&instruction.writes), names(&instruction.reads)], [writes, reads]);
    }
}

#[test]
fn accesses_have_sizes_and_offsets_in_bytes() {
    for (text, dwords, offsets) in [
        ("ds_read_b64_tr_b16 v[0:1], v2 offset:0x20", 2, &[32][..]),
        ("ds_write2st64_b32 v0, v1, v2 offset0:1 offset1:2", 2, &[256, 512]),
        ("ds_load_2addr_b64 v[0:3], v4 offset1:3", 4, &[0, 24]),
        ("global_load_ubyte v0, v[2:3], off offset:-4", 1, &[-4]),
        ("v_mov_b32 v0, v1", 0, &[]),
    ] {
        let instruction = Instruction::parse(text);
        assert_eq!((instruction.dwords(), &instruction.offsets[..]), (dwords, offsets), "{text}");
    }
}

#[test]
fn waits_name_their_counters() {
    let none = Waits::default();
    for (text, waits) in [
        ("s_waitcnt vmcnt(3) & lgkmcnt(0)", Waits { vm: Some(3), lgkm: Some(0), ..none }),
        ("s_waitcnt_vscnt null, 0x2", Waits { store: Some(2), ..none }),
        ("s_wait_loadcnt_dscnt 0x201", Waits { vm: Some(2), ds: Some(1), ..none }),
        ("s_wait_alu 0xfffe", none),
    ] {
        assert_eq!(Instruction::parse(text).waits, waits, "{text}");
    }
}
