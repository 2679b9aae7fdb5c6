use super::*;

const COMPILED: &str = r#"
    .amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack-"
    .type sum,@function
sum:                    ; @sum
    .file 1 "/src;x" "sum.hip" md5 0x00
    .loc 1 7 0
    s_mov_b32 s0, 0     /* a comment
    v_nop */
.LBB0_1:
    .loc 1 9 3 prologue_end
    v_add_f32_e32  v0, v0, v1
    s_cbranch_scc1 .LBB0_1
    s_endpgm
    .type other,@function
other: s_endpgm
    .amdgpu_metadata
amdhsa.kernels:
    .end_amdgpu_metadata
"#;

const DUMPED: &str = "
a.co:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001600 <sum>:
; /src/sum.hip:7
\ts_mov_b32 s0, 0      // 000000001600: BE800080
\tv_add_f32_e32 v0, v0, v1 // 000000001604: 02000300
\ts_cbranch_scc1 65534 // 000000001608: BF85FFFE <sum+0x4>
\ts_endpgm             // 00000000160C: BF810000
\ts_nop 0              // 000000001610: BF800000
\t\t...
";

fn parsed(text: &str) -> Source {
    parse(text, Path::new("k.s"), None).unwrap()
}

fn path(text: &str) -> Vec<u32> {
    parsed(text).schedule.waves[0].path.to_vec()
}

#[test]
fn a_compilers_text_names_its_target_kernels_and_source_lines() {
    let Source { listing, schedule, arch } = parsed(COMPILED);
    assert_eq!(arch.as_deref(), Some("gfx90a"));
    let add = &listing.lines[1];
    assert_eq!((&*add.text, add.index), ("v_add_f32_e32 v0, v0, v1", 11));
    assert_eq!(add.source.as_deref(), Some("/src;x/sum.hip:9"));
    let kernels: Vec<_> = listing.lines.iter().filter_map(|line| line.kernel.as_deref()).collect();
    assert_eq!(kernels, ["sum", "sum", "sum", "sum", "other"]);
    assert_eq!(*schedule.waves[0].path, [0, 1, 2, 1, 2, 1, 2, 1, 2, 3]);
    assert_eq!(*schedule.waves[1].path, [4]);
}

#[test]
fn a_disassembly_runs_like_the_text_that_it_came_from() {
    let lines = parsed(DUMPED).listing.lines;
    assert_eq!((lines.len(), lines[3].address), (4, Some(0x160c)));
    assert_eq!(lines[0].source.as_deref(), Some("/src/sum.hip:7"));
    assert_eq!(path(DUMPED), path(COMPILED));
}

#[test]
fn both_sides_of_a_branch_run_and_an_endless_loop_ends() {
    let sides = "s_cbranch_scc0 B\nv_nop\ns_branch C\nB: s_nop 1\nC: s_endpgm";
    assert_eq!(path(sides), [0, 3, 1, 2, 4]);
    assert_eq!(path("A: v_nop\ns_branch A\ns_endpgm").last(), Some(&2));
}

#[test]
fn one_of_several_targets_must_be_chosen() {
    let part = |target, text| format!("# __CLANG_OFFLOAD_BUNDLE____START__ {target}\n{text}\n");
    let text = part("hip-amdgcn-amd-amdhsa--gfx942", "s_nop 1")
        + &part("hip-amdgcn-amd-amdhsa--gfx1100", "s_nop 2")
        + &part("host-x86_64-unknown-linux-gnu-", "retq");
    let read = |arch| parse(&text, Path::new("k.s"), arch);
    assert_eq!(read(Some("gfx1100")).unwrap().listing.lines[0].text, "s_nop 2");
    let error = read(None).unwrap_err().to_string();
    assert_eq!(error, "k.s: it holds code for gfx1100, gfx942; choose one with --arch");
}

#[test]
fn what_is_no_kernel_is_refused() {
    let error = |text| parse(text, Path::new("k.s"), None).unwrap_err().to_string();
    assert!(error("v_nop\nint main()").starts_with("k.s: line 2: \"int main()\" is no AMD GPU"));
    assert!(error(".rept 4\nv_nop\n.endr").starts_with("k.s: line 1: `.rept` needs an assembler"));
    assert_eq!(error("; nothing"), "k.s: it holds no instruction");
}

/// A code object with so many sections, which all name the same 256 instructions.
fn sharing_code(sections: u16) -> Vec<u8> {
    let code = 0xbf80_0001_u32.to_le_bytes().repeat(256);
    let mut header = [0; 64];
    header[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    // The machine, where the sections are, their size and count, and the one with their names.
    for (at, value) in [(18, 224), (40, 64 + 1024), (58, 64), (60, sections + 1), (62, 1)] {
        header[at..at + 2].copy_from_slice(&u16::to_le_bytes(value));
    }
    let section = [1 << 32, 6, 0x100, 64, 1024, 0, 0, 0].map(u64::to_le_bytes).concat();
    [&header[..], &code, &[0; 64], &section.repeat(sections.into())].concat()
}

#[test]
fn code_that_is_named_over_and_over_is_refused() {
    let read = |sections| code_object::read(&sharing_code(sections), Some("gfx942"));
    assert_eq!(read(1).unwrap().listing.lines.len(), 256);
    let error = read(1000).unwrap_err();
    assert_eq!(error, "its functions overlap: with the one at 0x100 they outgrow the file");
}
