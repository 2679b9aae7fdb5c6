//! What the whole of `rocspec latency` costs on a capture of many waves.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Comparison;
use super::bed::{self, Bed};

const WAVES: usize = 4000;
const LINES: usize = 600;
const SIMDS: usize = 4;
const SLOTS: usize = 8;
const FOLDER: &str = "ui_output_made_up";

/// Python times itself, so its start is not counted, and ours is.
const PEER: &str = "
import json, pathlib, sys, time
paths = list(pathlib.Path(sys.argv[1]).glob('*.json'))
start = time.perf_counter()
for path in paths:
    with open(path) as file:
        json.load(file)
print(time.perf_counter() - start, len(paths))
";

pub fn run(bed: &Bed) -> Result<()> {
    write_capture(bed)?;
    let report = || bed.rocspec(&["latency", FOLDER, "--arch", "gfx950"]);
    let shown = bed::output(&mut report())?;
    ensure!(
        shown.contains(&format!("{WAVES} traced waves")),
        "the report does not speak of every wave"
    );
    let mut peer = Command::new("python3");
    peer.args(["-c", PEER]).arg(bed.path(FOLDER));
    let subject = &format!("a capture of {WAVES} waves, read, modelled and reported");
    Comparison { subject, reference: "Python's json.load", goal: 1.0 }
        .measure(5, || Ok((bed::seconds(&mut report())?, bed::printed_pair(&mut peer)?.0)))
}

/// A made-up instruction, and the most that it stalls.
fn instruction(line: usize) -> (&'static str, usize) {
    match line % 20 {
        _ if line == LINES - 1 => ("s_endpgm", 300),
        0 => ("global_load_dword v1, v0, s[0:1]", 20),
        19 => ("s_waitcnt vmcnt(0)", 500),
        _ => ("v_add_f32_e32 v2, v3, v4", 1),
    }
}

fn write_capture(bed: &Bed) -> Result<()> {
    fs::create_dir(bed.path(FOLDER))?;
    let write =
        |name: &str, value: Value| bed.write(&format!("{FOLDER}/{name}"), &value.to_string());
    let (mut sums, mut names, mut events) = (vec![[0; 2]; LINES], json!({}), Vec::new());
    for wave in 0..WAVES {
        let (simd, slot, turn) = (wave % SIMDS, wave / SIMDS % SLOTS, wave / (SIMDS * SLOTS));
        let begin = 100_000 * (turn + 1);
        let (mut time, mut records, mut timeline) = (begin, Vec::new(), Vec::new());
        for (line, [latencies, stalls]) in sums.iter_mut().enumerate() {
            let stall = 4 * ((wave * 7919 + line * 31) % instruction(line).1);
            records.push([time, 6, stall, stall + 4, line + 1]);
            timeline.push([2 + line % 3, stall + 4]);
            (*latencies, *stalls, time) =
                (*latencies + stall + 4, *stalls + stall, time + stall + 4);
        }
        let name = format!("se0_sm{simd}_sl{slot}_wv{turn}.json");
        let wave = json!({"cu": 1, "begin": begin, "end": time, "instructions": records, "timeline": timeline});
        write(&name, json!({"num_insts": LINES, "num_stitched": LINES, "wave": wave}))?;
        names["0"][simd.to_string()][slot.to_string()][turn.to_string()] =
            json!([name, begin, time]);
        events.extend([[begin, 1, simd, slot, 1, 1], [time, 1, simd, slot, 0, 1]]);
    }
    events.sort_unstable();
    write("occupancy.json", json!({"0": events}))?;
    write("filenames.json", json!({"gfxip": 9, "wave_filenames": names}))?;
    let rows = sums.iter().enumerate().map(|(line, [latency, stall])| {
        json!([instruction(line).0, 0, line + 1, "", 1, 8 * line, WAVES, latency, stall, 0])
    });
    write("code.json", json!({"code": rows.collect::<Vec<_>>()}))
}
