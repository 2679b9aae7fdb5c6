//! What `rocprofv3` wrote, read as rows.

use std::fs;
use std::path::Path;

use rocspec_check::{Baseline, Figures};

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] = &[
    ("recordings::every_capture_reads_or_is_named", every_capture_reads_or_is_named),
    ("recordings::the_formats_of_one_run_agree", the_formats_of_one_run_agree),
    ("recordings::kernels_of_an_mi350", kernels_of_an_mi350),
];

/// The endings of the files that hold no events, and what is said of them.
const NO_TRACES: &[(&str, &str)] = &[
    ("_stats.csv", "it holds statistics"),
    ("agent_info.csv", "it lists agents"),
    ("host_trap.csv", "samples of the program counter"),
    (".pftrace", "Perfetto files are not read"),
    (".txt", "neither JSON nor rocpd"),
];

fn query(data: &Path, trace: &str, sql: &str) -> String {
    let trace = data.join("captures/rocprofv3").join(trace);
    let arguments = ["query", trace.to_str().unwrap(), sql, "--format=csv"];
    stdout(&Project::new(&[]).rocspec(&arguments).assert().success())
}

fn every_capture_reads_or_is_named(data: &Path) {
    for folder in ["docs", "mi350", "seed000"] {
        let folder = data.join("captures/rocprofv3").join(folder);
        let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        for path in files.chain([folder]) {
            let (name, opened) = (path.to_str().unwrap(), rocspec_trace::open(&[&path]));
            if let Some((_, cause)) = NO_TRACES.iter().find(|(ending, _)| name.ends_with(ending)) {
                assert_contains(&opened.err().unwrap().to_string(), cause);
                continue;
            }
            let rows = rocspec_trace::to_rows(&*opened.unwrap()).unwrap();
            let baseline = Figures::default();
            assert_eq!(rocspec_check::check(&[], &rows, &mut Baseline::Compare(&baseline)), []);
            assert_eq!(rows.tables().is_empty(), name.ends_with("rccl_trace.csv"), "{name}");
        }
    }
}

fn the_formats_of_one_run_agree(data: &Path) {
    let all = query(data, "seed000/out_results.db", "SELECT * FROM marker");
    assert_eq!(all.lines().count(), 1 + 38);
    for trace in ["seed000", "seed000/out", "seed000/out_results.json"] {
        assert_eq!(query(data, trace, "SELECT * FROM marker"), all);
    }
    let stated = "SELECT name, id, process, thread, start, end, parent FROM marker";
    assert_eq!(
        query(data, "seed000/out_marker_api_trace.csv", stated),
        query(data, "seed000", stated)
    );
    assert_eq!(
        query(data, "seed000", "SELECT name, type, depth FROM marker LIMIT 5"),
        "name,type,depth\niterations: 1,mark,0\nmain loop,push,0\nrun(6),start,1\nfib,push,1\n\
         fib(n=6),push,2\n"
    );
}

fn kernels_of_an_mi350(data: &Path) {
    let sql =
        "SELECT count(*) n, sum(duration) ns, max(device) gpu, max(launch) launch FROM kernel";
    // The count and the total are those of `discover_domain_stats.csv`.
    assert_eq!(query(data, "mi350/discover", sql), "n,ns,gpu,launch\n49,807766,4,\n");
    let sql = "SELECT name, process, internal, device, grid_x, duration FROM kernel LIMIT 1";
    let first = query(data, "mi350/trimmed_results.json", sql);
    assert_contains(&first, "\n__amd_rocclr_copyBuffer,908,1,0,512,2840\n");
}
