//! Drives a chain of reporters as a tuner would, with made-up times, and adds a reporter of its own.

use std::error::Error;
use std::io;

use rocspec_perf::chain::{Chain, Key, LibraryUpdate, Outcome, PerformanceModel, Reporter, Start};
use rocspec_perf::device::DeviceOptions;
use rocspec_perf::model::ModelOptions;
use rocspec_perf::problem::{Element, Gemm, Problem, Types};
use rocspec_perf::solution::{Solution, Tiling};

struct Progress;

impl Reporter for Progress {
    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        for key in [Key::EFFICIENCY, Key::EFFICIENCY_AT_CLOCK, Key::TOTAL_GRAN] {
            if let Some(share) = outcome.values.number(key) {
                println!("{}: {} {:.1}%", outcome.solution.name, key.0, share * 100.0);
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = DeviceOptions { gpu: Some("MI300X".into()), ..DeviceOptions::default() };
    let mut chain = Chain::default()
        .with(PerformanceModel::new(&device, ModelOptions::default())?)
        .with(Progress)
        .with(LibraryUpdate::new(io::stdout()));

    let half = Element::F16;
    let problem = Problem::Gemm(Gemm {
        m: 4096,
        n: 4096,
        batch: 1,
        k: 4096,
        transposes: Some("NT".into()),
        types: Some(Types { a: half, b: half, c: half, d: half }),
        uses_beta: false,
        variant: String::new(),
    });

    chain.pre_run(&Start { origin: "example".into(), ..Start::default() })?;
    chain.pre_problem(0, &problem)?;
    for (tile, time_us) in [(128, 310.0), (256, 240.0)] {
        let tiling = Tiling { macro_tile: [tile; 2], workgroup: Some([32, 8, 1]), global_split: 1 };
        let name = format!("tile{tile}");
        chain.pre_solution(
            &Solution { name, index: None, library_index: None, tiling: Some(tiling) }.into(),
        )?;
        chain.report(Key::VALIDATION, "PASSED");
        chain.report(Key::TIME_US, time_us);
        chain.report(Key::CLOCK_SYS, 1900);
        chain.post_solution()?;
    }
    chain.post_problem()?;
    Ok(chain.post_run()?)
}
