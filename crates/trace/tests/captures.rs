//! Our CSV files against those that `rocprofv3` wrote: the events of a capture, written by us,
//! must give that capture again, byte for byte.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use rocspec_trace::export::{self, Destination, Format, StatisticsFiles};
use rocspec_trace::model::{
    Agent, Call, Copy, Detail, Direction, Event, Kernel, KernelSymbol, Marker, MarkerKind,
    Metadata, Process, Sink, Span,
};
use rocspec_trace::names::KernelName;
use rocspec_trace::stats::{Summary, Unit};
use rocspec_trace::{Domain, Source};

const CAPTURES: &[(&str, &str)] = &[
    ("seed000/out_marker_api_trace.csv", "marker_api_trace"),
    ("docs/hip_trace.csv", "hip_api_trace"),
    ("docs/kernel_trace.csv", "kernel_trace"),
    ("mi350/discover_kernel_trace.csv", "kernel_trace"),
    ("docs/memory_copy_trace.csv", "memory_copy_trace"),
    ("mi350/discover_agent_info.csv", "agent_info"),
];

/// The prefix of a capture, its trace, and a file of statistics that rocprofv3 wrote beside it.
const STATISTICS: &[[&str; 3]] = &[
    ["seed000/out", "marker_api_trace", "marker_api_stats.csv"],
    ["seed000/out", "marker_api_trace", "domain_stats.csv"],
    ["seed000/out", "marker_api_trace", "summary.txt"],
    ["mi350/discover", "kernel_trace", "kernel_stats.csv"],
    ["mi350/discover", "kernel_trace", "domain_stats.csv"],
];

fn main() {
    let data = std::env::var_os("ROCSPEC_REFERENCE_DATA").map(PathBuf::from);
    let trial = |trace: &str, expected: &str, file: String| {
        let folder = data.clone().unwrap_or_default().join("captures/rocprofv3");
        let paths = [trace, expected].map(|name| folder.join(name));
        Trial::test(expected, move || rewrite(&paths[0], &paths[1], &file))
            .with_ignored_flag(data.is_none())
    };
    let traces =
        CAPTURES.iter().map(|(capture, sheet)| trial(capture, capture, format!("{sheet}.csv")));
    let trials = traces.chain(STATISTICS.iter().map(|&[prefix, trace, file]| {
        trial(&format!("{prefix}_{trace}.csv"), &format!("{prefix}_{file}"), file.into())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn rewrite(path: &Path, expected: &Path, file: &str) -> Result<(), Failed> {
    let lines = csv::Reader::from_path(path)?.into_deserialize().map(|line| line.map(Line));
    let mut lines = lines.collect::<Result<Vec<_>, _>>()?;
    let mut process = Process { pid: lines[0].number("Process_Id"), ..Process::default() };
    if file == "agent_info.csv" {
        process.agents = lines.iter().map(Line::agent).collect();
        // Agents are written only beside an event.
        lines = vec![Line(HashMap::new())];
    }
    let metadata = Metadata { processes: vec![process], ..Metadata::default() };

    let folder = tempfile::tempdir()?;
    let to = Destination::new(Some(folder.path()), Some(Path::new("out")))?;
    let capture = Capture { metadata, lines };
    export::write(&capture, &to, &[Format::Csv])?;
    let unit = Unit::named("sec").ok_or("no unit")?;
    let summary = Summary { overall: true, unit, ..Summary::default() };
    let summary_file = Some(Destination::new(None, Some(Path::new("summary")))?);
    StatisticsFiles { csv: true, summary, summary_file }.write(&capture, &to)?;
    let ours = std::fs::read_to_string(folder.path().join(format!("out_{file}")))?;
    assert_eq!(ours.trim_end(), std::fs::read_to_string(expected)?.trim_end());
    Ok(())
}

struct Line(HashMap<String, String>);

impl Line {
    fn text(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    fn number<N: std::str::FromStr + Default>(&self, column: &str) -> N {
        self.text(column).trim_start_matches("Agent ").parse().unwrap_or_default()
    }

    fn triple(&self, stem: &str) -> [u32; 3] {
        ["X", "Y", "Z"].map(|axis| self.number(&format!("{stem}_{axis}")))
    }

    fn agent(&self) -> Agent {
        Agent {
            given_name: None,
            node: self.number("Node_Id"),
            is_gpu: self.text("Agent_Type") == "GPU",
            name: self.text("Name").into(),
            vendor: self.text("Vendor_Name").into(),
            product: self.text("Product_Name").into(),
            model: self.text("Model_Name").into(),
            properties: self.0.keys().map(|key| (key.to_lowercase(), self.number(key))).collect(),
        }
    }

    fn symbol(&self) -> KernelSymbol {
        KernelSymbol {
            id: self.number("Kernel_Id"),
            name: KernelName::new(self.text("Kernel_Name")),
            vgprs: self.number("VGPR_Count"),
            accum_vgprs: self.number("Accum_VGPR_Count"),
            sgprs: self.number("SGPR_Count"),
        }
    }

    fn detail<'a>(&'a self, symbol: &'a KernelSymbol) -> Detail<'a> {
        let name = self.text("Function");
        let way =
            Direction::ALL.into_iter().find(|way| self.text("Direction").ends_with(way.name()));
        if let Some(direction) = way {
            Detail::Copy(Copy {
                direction,
                launch: 0,
                source: self.number("Source_Agent_Id"),
                destination: self.number("Destination_Agent_Id"),
                stream: self.number("Stream_Id"),
                bytes: None,
                internal: false,
            })
        } else if self.text("Kind") == "KERNEL_DISPATCH" {
            Detail::Kernel(Kernel {
                iteration: None,
                symbol,
                launch: 0,
                dispatch: self.number("Dispatch_Id"),
                agent: self.number("Agent_Id"),
                queue: self.number("Queue_Id"),
                stream: self.number("Stream_Id"),
                grid: self.triple("Grid_Size"),
                workgroup: self.triple("Workgroup_Size"),
                lds: self.number("LDS_Block_Size"),
                scratch: self.number("Scratch_Size"),
            })
        } else if self.text("Domain").starts_with("HIP") {
            Detail::Call(Call {
                domain: Domain::of_hip_call(name),
                name,
                arguments: Default::default(),
            })
        } else {
            Detail::Marker(Marker { text: name, kind: MarkerKind::Push, depth: 0 })
        }
    }
}

struct Capture {
    metadata: Metadata,
    lines: Vec<Line>,
}

impl Source for Capture {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, _process: usize, sink: &mut Sink<'_>) -> rocspec_trace::Result<()> {
        self.lines.iter().try_for_each(|line| {
            let [start, end] = ["Start_Timestamp", "End_Timestamp"].map(|time| line.number(time));
            sink(&Event {
                thread: line.number("Thread_Id"),
                span: Span { start, end, closed: true },
                correlation: line.number("Correlation_Id"),
                detail: line.detail(&line.symbol()),
            })
        })
    }
}
