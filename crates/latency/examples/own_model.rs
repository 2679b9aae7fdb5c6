//! Holds a kernel generator's own cycles against a capture.
//!
//! `cargo run -p rocspec-latency --example own_model -- bin/latency/stats_before.csv`

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use rocspec_latency::Request;
use rocspec_latency::own::OwnModel;
use rocspec_latency::report::Tolerances;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let capture = std::env::args().nth(1).ok_or("name a capture")?;
    let request = Request { arch: Some("gfx950".into()), ..Request::default() };
    let mut report = request.report(Path::new(&capture))?;

    // What a generator knows as it emits the code. Comments count for nothing.
    let emitted = [
        ("v_lshlrev_b32 v1, 7, v0", 4),
        ("s_cbranch_execz done", 4),
        ("// two values a lane", 0),
        ("ds_read_b32 v2, v1", 4),
        ("ds_read_b32 v3, v1 offset:4", 4),
        ("s_waitcnt lgkmcnt(0)", 52),
        ("v_add_f32 v2, v2, v3", 4),
        ("v_rcp_f32 v2, v2", 8),
        ("s_nop 0", 4),
        ("ds_write_b32 v1, v2", 8),
        ("done: s_endpgm", 4),
    ];
    report.use_model(&OwnModel::new("my generator", emitted));

    report.executed().for_each(|instruction| println!("{instruction}"));
    println!("{:?}", report.totals());
    let failures = Tolerances { max_wrong: Some(1), ..Tolerances::default() }.failures(&report);
    failures.iter().for_each(|failure| eprintln!("{failure}"));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
