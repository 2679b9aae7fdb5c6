//! Shows an installation on standard error: a bar on a terminal, a line a step anywhere else.

use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(super) struct Progress {
    bar: ProgressBar,
    begun: u64,
    steps: u64,
}

impl Progress {
    pub(super) fn start(prefix: &Path, steps: u64) -> Self {
        eprintln!("rocspec: installing the toolchain into {} (needed once)", prefix.display());
        let style = ProgressStyle::with_template("{spinner} [{bar:24}] {elapsed:>3} {wide_msg}")
            .expect("the template is valid")
            .progress_chars("=> ");
        let bar = ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, begun: 0, steps }
    }

    pub(super) fn step(&mut self, what: &str) {
        self.bar.set_position(self.begun);
        self.begun += 1;
        let message = format!("{}/{} {what}", self.begun, self.steps);
        if self.bar.is_hidden() {
            eprintln!("rocspec: {message}");
        }
        self.bar.set_message(message);
    }

    pub(super) fn finish(self) {
        self.bar.finish_and_clear();
        eprintln!("rocspec: installed in {} s", self.bar.elapsed().as_secs());
    }
}
