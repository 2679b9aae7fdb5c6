//! The reporter that writes a row for each solution, in Tensile's columns.

use std::io::{self, Write};

use rocspec_report::inert;

use super::{Key, Outcome, Reporter, Start, Value, tensile};
use crate::run::DeviceClues;

const LEADING: [&str; 8] = [
    "run",
    "problem-progress",
    "solution-progress",
    "operation",
    "problem-sizes",
    "solution",
    "solution-library-index",
    "validation",
];

/// Tensile's, then those that it lacks.
const VALUES: [Key; 21] = [
    Key::TIME_US,
    Key::GFLOPS,
    Key::TOTAL_GRAN,
    Key::TILES_PER_CU,
    Key::NUM_CUS,
    Key::TILE0_GRAN,
    Key::TILE1_GRAN,
    Key::CU_GRAN,
    Key::WAVE_GRAN,
    Key::MEM_READ_BYTES,
    Key::MEM_WRITE_BYTES,
    Key::TEMP_EDGE,
    Key::CLOCK_SYS,
    Key::CLOCK_MEM,
    Key::UNCERTAINTY,
    Key::PEAK_GFLOPS,
    Key::EFFICIENCY,
    Key::EFFICIENCY_AT_CLOCK,
    Key::BOUND,
    Key::ROOFLINE_GFLOPS,
    Key::PREDICTED_US,
];

/// Writes a log that `rocspec perf` reads. Each row is flushed, so a run that dies leaves its results.
#[derive(Debug)]
pub struct Log<W> {
    to: W,
    compute_units: Option<u32>,
}

impl<W: Write> Log<W> {
    /// A log that goes `to` a file, say.
    pub fn new(to: W) -> Self {
        Self { to, compute_units: None }
    }

    fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(&mut self.to);
        writer.write_record(cells)?;
        writer.flush()
    }
}

impl<W: Write> Reporter for Log<W> {
    fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        let DeviceClues { name, arch, compute_units, clock_mhz, memory_clock_mhz, .. } =
            &start.device;
        self.compute_units = *compute_units;
        if start.simulated {
            writeln!(self.to, "Run on the software GPU: it has no times.")?;
        }
        // The banner of AMD's benchmark programs, which has no place for NVIDIA's architectures.
        let arch = arch.as_deref().filter(|arch| arch.starts_with("gfx"));
        if name.is_some() || arch.is_some() {
            let device = format!("{} {}", name.as_deref().unwrap_or(""), arch.unwrap_or(""));
            writeln!(self.to, "Device ID 0 : {}", on_one_line(device.trim()))?;
        }
        if let Some((clock, memory)) = clock_mhz.zip(*memory_clock_mhz) {
            writeln!(self.to, "max. SCLK {clock} MHz, max. MCLK {memory} MHz")?;
        }
        self.row(LEADING.into_iter().chain(VALUES.map(|key| key.0)))
    }

    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        let gemm = tensile::gemm(outcome.problem, "a log in Tensile's columns")?;
        let number = |number: Option<u64>| number.map(|it| it.to_string()).unwrap_or_default();
        let text = |text: &str| inert(&on_one_line(text)).into_owned();
        let leading = [
            "0".to_owned(),
            outcome.problem_index.to_string(),
            number(outcome.solution.index),
            tensile::problem_type(gemm),
            Value::Sizes(tensile::sizes(gemm).into()).to_string(),
            text(&outcome.solution.name),
            number(outcome.solution.library_index),
            text(outcome.validation().word()),
        ];
        let values = VALUES.map(|key| match outcome.values.get(key) {
            Some(Value::Text(words)) => text(words),
            Some(value) => value.to_string(),
            None if key == Key::NUM_CUS => number(self.compute_units.map(u64::from)),
            None => String::new(),
        });
        self.row(leading.into_iter().chain(values))
    }
}

/// A log is read line by line.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
