//! The captures here are made up.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

/// Slot, turn, and the wait's duration. The second wave starts before the first ends.
const WAVES: [(u32, u32, u64); 4] = [(0, 0, 40), (1, 0, 80), (0, 1, 48), (0, 2, 400)];
const STARTS: [(u32, u32); 8] = [(0, 1), (1, 1), (0, 0), (1, 0), (0, 1), (0, 0), (0, 1), (0, 0)];
const FIRST: &str = "se0_sm2_sl0_wv0.json";

const STATS: &str = "\
CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source
1,256,; count,0,0,0,0,count()
1,256,\"s_mov_b32 s0, 0\",2,8,0,6,count.hip:3
1,260,s_cbranch_execz 3,2,8,0,0,count.hip:4
1,264,\"s_add_i32 s0, s0, 1\",6,24,0,0,count.hip:5
1,268,s_cbranch_scc1 65534,6,30,6,0,count.hip:5
1,272,s_branch 1,2,8,0,0,
1,276,s_trap 2,0,0,0,0,
1,280,s_endpgm,2,8,0,0,count.hip:7
";

fn write(folder: &Path, name: &str, content: impl ToString) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(name), content.to_string()).unwrap();
}

fn edit(folder: &Path, name: &str, change: impl FnOnce(&mut Value)) {
    let mut value = serde_json::from_slice(&fs::read(folder.join(name)).unwrap()).unwrap();
    change(&mut value);
    write(folder, name, value);
}

fn write_folder(folder: &Path) {
    let mut names = json!({});
    for (slot, turn, wait) in WAVES {
        // The wait begins before the read has ended.
        let records = json!([[110, 5, 0, 8, 1], [114, 9, wait, wait, 2], [120 + wait, 9, 0, 4, 3]]);
        let wave = json!({"cu": 1, "begin": 100, "instructions": records, "timeline": [[2, 9]]});
        let name = format!("se0_sm2_sl{slot}_wv{turn}.json");
        write(folder, &name, json!({"num_insts": 3, "num_stitched": 3, "wave": wave}));
        names["0"]["2"][slot.to_string()][turn.to_string()] = json!([name, 100, 900]);
    }
    write(folder, "filenames.json", json!({"gfxip": 9, "wave_filenames": names}));
    let events = STARTS.map(|(slot, start)| json!([7, 1, 2, slot, start, 1, "a newer field"]));
    write(folder, "occupancy.json", json!({"0": events, "1": null, "version": "3.0.0"}));
    let code = json!([
        ["; peek", 0, 0, "peek()", 2, 256, 0, 0, 0, 0],
        ["ds_read_b32 v0, v0", 0, 1, "peek.hip:4", 2, 256, 4, 32, 0, 40],
        ["s_waitcnt lgkmcnt(0)", 0, 2, "", 2, 264, 4, 568, 568, 0],
        ["s_endpgm", 0, 3, "", 2, 268, 4, 16, 0, 24],
    ]);
    write(folder, "code.json", json!({ "code": code }));
}

fn read_after(damage: impl FnOnce(&Path)) -> Result<Capture> {
    let folder = TempDir::new().unwrap();
    write_folder(folder.path());
    damage(folder.path());
    read(folder.path())
}

fn read_csv(text: &str) -> Result<Capture> {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "stats.csv", text);
    read(&folder.path().join("stats.csv"))
}

#[track_caller]
fn assert_partial(capture: Result<Capture>, sign: &str) {
    let partial = capture.unwrap().partial;
    assert!(partial.iter().any(|reason| reason.contains(sign)), "{partial:?}");
}

#[test]
fn a_folder_gives_lower_medians_and_the_company_of_each_wave() {
    let capture = read_after(|_| ()).unwrap();
    assert_eq!((&capture.partial[..], capture.gfxip, capture.waves), (&[][..], Some(9), 4));
    let wait = Measured { hits: 4, median: Some(48), latency: 568, stall: 568, idle: 0 };
    assert_eq!(capture.measured[1], wait);
    let first = &capture.listing.lines[0];
    assert_eq!(
        (first.kernel.as_deref(), first.source.as_deref()),
        (Some("peek"), Some("peek.hip:4"))
    );
    let waves = capture.schedule.waves.iter();
    let company: Vec<_> =
        waves.map(|it| (it.place.slot, it.turn, it.waves_on_simd.unwrap())).collect();
    assert_eq!(company, [(0, 0, 2), (0, 1, 1), (0, 2, 1), (1, 0, 2)]);
}

#[test]
fn each_kind_of_loss_makes_a_folder_partial() {
    let remove = |folder: &Path, name| fs::remove_file(folder.join(name)).unwrap();
    let edited = |name, change: fn(&mut Value)| read_after(|folder| edit(folder, name, change));
    assert_partial(read_after(|folder| remove(folder, FIRST)), "missing, such as se0_sm2_sl0_wv0");
    assert_partial(
        read_after(|folder| remove(folder, FIRST)),
        "hold 9 executions, and code.json counts 12",
    );
    assert_partial(read_after(|folder| remove(folder, FIRST)), "4 waves started");
    assert_partial(read_after(|folder| write(folder, FIRST, "{\"wave\":{")), "the file is cut off");
    assert_partial(read_after(|folder| write(folder, "occupancy.json", "")), "the file is cut off");
    assert_partial(edited(FIRST, |it| it["num_insts"] = json!(5)), "1 of 4 waves were not fully");
    assert_partial(edited(FIRST, |it| it["wave"]["instructions"][0][4] = json!(0)), "not fully");
    assert_partial(edited(FIRST, |it| it["wave"]["instructions"] = json!(null)), "not fully");
    assert_partial(edited(FIRST, |it| it["wave"]["instructions"][2][4] = json!(1)), "never reach");
    assert_partial(edited("code.json", |it| it["code"][1][9] = json!(41)), "differ on 1");
    assert_partial(
        edited("occupancy.json", |it| it["0"][7][4] = json!(1)),
        "lack a start or an end",
    );
    let without_waves = read_after(|folder| {
        let waves = find::files_in(folder, |name| name.starts_with("se0")).unwrap();
        waves.iter().for_each(|wave| fs::remove_file(wave).unwrap());
    });
    assert_partial(without_waves, "only the sums of code.json");
}

#[test]
fn a_trace_of_nothing_is_an_error() {
    let null = read_after(|folder| write(folder, "code.json", json!({"code": null})));
    let header = STATS.lines().next().unwrap();
    let unrun = format!("{header}\n1,0,s_endpgm,0,0,0,0,\n");
    for capture in [null, read_csv(header), read_csv(""), read_csv(&unrun)] {
        assert!(matches!(capture, Err(Error::Empty { .. })), "{capture:?}");
    }
}

#[test]
fn a_stats_file_is_walked_as_its_hits_say() {
    let capture = read_csv(STATS).unwrap();
    assert_eq!(*capture.schedule.waves[0].path, [0, 1, 2, 3, 2, 3, 2, 3, 4, 6]);
    assert_eq!((capture.measured[3].mean(), capture.measured[3].median), (Some(5.0), None));
    assert!(capture.partial.is_empty());
    let mut rows: Vec<_> = STATS.lines().collect();
    rows[1..].reverse();
    let sorted = read_csv(&rows.join("\n")).unwrap();
    assert_eq!(sorted.listing.lines[0].kernel.as_deref(), Some("count"));
    assert_eq!(sorted.schedule, capture.schedule);
    let saved = STATS.replace(',', "\t").replace("\t ", ", ").replace('\n', "\r\n\r\n");
    let saved = read_csv(&format!("\u{feff}A title\r\n{saved}")).unwrap();
    assert_eq!((saved.listing, saved.measured), (capture.listing, capture.measured));
}

#[test]
fn a_stats_file_cut_anywhere_in_its_figures_is_never_whole() {
    for end in 0..STATS.rfind(',').unwrap() {
        assert!(!read_csv(&STATS[..end]).is_ok_and(|capture| capture.partial.is_empty()), "{end}");
    }
    assert_partial(read_csv(&STATS.replace("s_endpgm,2", "s_endpgm,1")), "only 1 of the waves");
    let error = read_csv(&STATS.replace("6,24", "6,many")).unwrap_err().to_string();
    assert!(error.contains("stats.csv: line 5: latency is \"many\""), "{error}");
}

#[test]
fn a_parent_gives_its_only_capture_or_lists_them() {
    let parent = TempDir::new().unwrap();
    let first = parent.path().join("host/ui_output_1");
    write_folder(&first);
    write(&parent.path().join("host"), "stats_ui_output_1.csv", STATS);
    assert_eq!(read(parent.path()).unwrap(), read(&first.join("code.json")).unwrap());
    write(parent.path(), "stats_ui_output_2.csv", STATS);
    let error = read(parent.path()).unwrap_err().to_string();
    assert!(error.contains("holds 2 captures") && error.ends_with("ui_output_2.csv"), "{error}");
}

#[test]
fn runs_of_executions_are_pooled() {
    let folder = TempDir::new().unwrap();
    let run = |name, rows| {
        let header = "se,wave,slot,wave_begin,address,category,time,stall,duration";
        write(folder.path(), name, format!("{header}\n{rows}"));
    };
    write(folder.path(), "isa.csv", "address,instruction\n8,s_nop 0\n12,s_endpgm\n");
    run("run0_executions.csv", "0,0,0,10,8,9,15,2,3\n0,0,0,10,12,9,18,0,1\n");
    run("run1_executions.csv", "0,0,0,10,8,9,11,0,1\n");
    let both = read(folder.path());
    let nop = Measured { hits: 2, median: Some(1), latency: 4, stall: 2, idle: 6 };
    assert_eq!(both.as_ref().unwrap().measured[0], nop);
    assert_partial(both, "1 of 2 waves never reach s_endpgm");
    assert!(read(&folder.path().join("run0_executions.csv")).unwrap().partial.is_empty());
}
