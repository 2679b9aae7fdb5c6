//! The built-in benchmarks, each named `family/operation/parameters`.
//!
//! Each one checks what its work left behind, and has no result if that is wrong.

mod event;
mod kernel;
mod launch;
mod memcpy;
mod memset;
mod stream;
mod verify;

use rocspec_gpu::Rows;

use crate::{Axis, KB, MB, Suite};

/// All of the built-in benchmarks.
pub fn built_in() -> Suite {
    let mut suite = Suite::new();
    for add in [memcpy::add, memset::add, launch::add, event::add, stream::add, kernel::add] {
        add(&mut suite);
    }
    suite
}

/// hip-tests' sizes for copies and memsets.
fn sizes() -> Axis<usize> {
    Axis::sizes([4 * KB, 4 * MB, 16 * MB])
}

/// `bytes` in 32 rows, with gaps so that the platform cannot treat them as one.
fn rows_of(bytes: usize) -> Rows {
    let (width, height) = (bytes / 32, 32);
    Rows { width, height, pitch: width + 256 }
}

#[cfg(all(test, feature = "launch"))]
mod tests {
    use std::env;

    use rocspec_gpu::{Device, Platform};
    use rocspec_launch::{Launcher, Target};

    use crate::{Method, Options};

    #[test]
    fn every_benchmark_verifies_on_the_software_gpu() -> anyhow::Result<()> {
        if !rocspec_gpu::on_software_gpu() {
            let mut again =
                Launcher::new(&Target::simulated("gfx942")?)?.command(env::current_exe()?);
            let output = again.arg("every_benchmark_verifies_on_the_software_gpu").output()?;
            let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
            return Ok(());
        }
        let (device, suite) = (Device::open(Platform::Hip)?, super::built_in());
        let method = Method::Plain { iterations: 1, warmups: 0 };
        for family in ["memcpy/", "memset/", "launch/", "event/", "stream/", "kernel/"] {
            assert!(suite.matching("").iter().any(|it| it.name().starts_with(family)), "{family}");
        }
        let mut faults = Vec::new();
        for benchmark in suite.matching("") {
            match benchmark.run(&device, Options { method, ..Options::default() }) {
                Ok(result) => assert!(result.simulated && result.samples.len() == 1),
                Err(error) => faults.push(format!("{}: {error}", benchmark.name())),
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
        Ok(())
    }
}
