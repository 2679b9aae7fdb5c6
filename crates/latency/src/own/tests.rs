use super::file::parse;
use super::*;
use crate::Report;
use crate::listing::{Line, Listing};
use crate::measured::Measured;

/// A made-up capture: each instruction with its median, where 0 means that it never ran.
const TRACED: [(&str, u64); 9] = [
    ("v_add_u32_e32 v1, v0, v0", 4),
    ("s_cbranch_execz 2", 4),
    ("ds_read_b32 v2, v1", 0),
    ("s_waitcnt lgkmcnt(0)", 0),
    ("s_delay_alu instid0(VALU_DEP_1)", 0),
    ("ds_read_b32 v3, v1", 8),
    ("s_waitcnt lgkmcnt(0)", 48),
    ("v_mov_b32_e32 v4, v3", 4),
    ("s_endpgm", 900),
];
const EXPECTED: [u64; 9] = [4, 4, 70, 70, 1, 4, 60, 4, 4];

fn judge(model: &OwnModel) -> Report {
    let line = |(&(text, _), index): (&(&str, u64), u64)| Line {
        index,
        text: text.into(),
        address: Some(0x100 + 4 * index),
        ..Line::default()
    };
    let measured = TRACED.map(|(_, cycles)| Measured {
        hits: u64::from(cycles > 0),
        median: (cycles > 0).then_some(cycles),
        latency: cycles,
        ..Measured::default()
    });
    let listing = Listing { lines: TRACED.iter().zip(0..).map(line).collect() };
    let mut report = Report::new(&listing, Some(&measured), vec![None; TRACED.len()]);
    report.use_model(model);
    report
}

fn model(positions: &[usize], spell: fn(&str) -> String) -> OwnModel {
    OwnModel::new("mine", positions.iter().map(|&at| (spell(TRACED[at].0), EXPECTED[at])))
}

#[track_caller]
fn assert_aligned(model: &OwnModel) {
    let report = judge(model);
    assert_eq!(report.mismatch, []);
    let totals = report.totals();
    assert_eq!((totals.compared, totals.wrong, totals.sum, totals.abs_sum), (5, 2, -8, 16));
}

#[test]
fn comments_hidden_instructions_and_untaken_paths_shift_nothing() {
    let lists: [&[usize]; 4] = [
        &[0, 1, 2, 3, 4, 5, 6, 7, 8],
        &[0, 1, 2, 3, 5, 6, 7, 8],
        &[0, 1, 5, 6, 7, 8],
        &[0, 1, 4, 5, 6, 7],
    ];
    let spellings: [fn(&str) -> String; 4] = [
        str::to_owned,
        align::opcode,
        |text| text.replace(" v", " v1").to_uppercase(),
        |text| format!("here: {text} // why"),
    ];
    for (positions, spell) in lists.into_iter().flat_map(|it| spellings.map(|spell| (it, spell))) {
        let mut model = model(positions, spell);
        for text in ["", "// a comment", "; another", "label:", ".p2align 8"] {
            model
                .lines
                .insert(2, OwnLine { text: text.into(), cycles: Some(0), ..OwnLine::default() });
        }
        assert_aligned(&model);
    }
}

#[test]
fn addresses_decide_where_all_lines_have_them() {
    let line = |at: usize| OwnLine {
        address: Some(0x100 + 4 * at as u64),
        cycles: Some(EXPECTED[at]),
        ..OwnLine::default()
    };
    let mut model = OwnModel { name: "mine".into(), lines: [0, 1, 2, 4, 5, 6, 7].map(line).into() };
    assert_aligned(&model);
    model.lines[4].text = "ds_write_b32".into();
    assert_eq!(judge(&model).mismatch.iter().filter(|row| row.differs()).count(), 2);
}

#[test]
fn a_missing_or_extra_instruction_is_a_difference() {
    let differences = |positions: &[usize]| {
        let rows = judge(&model(positions, str::to_owned)).mismatch.into_iter();
        rows.filter(|row| row.differs()).map(|row| (row.model, row.index)).collect::<Vec<_>>()
    };
    assert_eq!(differences(&[0, 1, 5, 7, 8]), [(None, Some(6))]);
    assert_eq!(differences(&[0, 1, 5, 0, 6, 7, 8]), [(Some(TRACED[0].0.to_owned()), None)]);
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let wanted = OwnModel::new("", [("ds_read_b32 v2, v1", 8), ("s_nop 0", 4)]).lines;
    for text in [
        "instruction,cycles\n\"ds_read_b32 v2, v1\",8\ns_nop 0,4",
        "My kernel\r\n\r\nCycles; Instruction\r\n8,0;ds_read_b32 v2, v1\r\n\r\n4;s_nop 0\r\n",
        "text\tmodel\tremark\nds_read_b32 v2, v1\t8\tslow\ns_nop 0\t4\n",
        r#"[{"instruction": "ds_read_b32 v2, v1", "cycles": 8.0}, {"text": "s_nop 0", "cycles": "4"}]"#,
    ] {
        assert_eq!(parse(text).as_ref(), Ok(&wanted), "{text}");
    }
}

#[test]
fn a_wrong_file_is_refused_with_the_place() {
    for (text, cause) in [
        ("", "no header"),
        ("instruction,cycles\n", "no instruction has cycles"),
        ("instruction,cycles\ns_nop 0,4\nv_mov_b32 v1, 0,4", "line 3: it has more cells"),
        ("instruction,cycles\ns_nop 0", "line 2: it ends before"),
        ("instruction,cycles\ns_nop 0,1.000", "line 2: the cycles must be a plain whole number"),
        ("instruction,cycles\ns_nop 0,99999999999", "line 2: the cycles must be below"),
        ("instruction,cycles,max\ns_nop 0,8,4", "line 2: its 8 cycles do not lie"),
        (r#"[{"instruction": "s_nop 0", "cycle": 4}]"#, "instruction 1: it has no `cycles`"),
        (r#"{"instructions": [{"text": "s_nop 0", "cycles": -4}]}"#, "not `-4`"),
    ] {
        let found = parse(text).expect_err(text);
        assert!(found.contains(cause), "{found}");
    }
}
