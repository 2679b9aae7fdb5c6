//! `rocspec test`.

use crate::exit::Outcome;

/// Run the cases of manifests and check what each must do
#[derive(clap::Args)]
pub struct Test {
    #[command(flatten)]
    options: rocspec_runner::Options,
}

impl Test {
    pub fn run(self) -> Outcome {
        Ok(rocspec_runner::run(&self.options)?.exit_code())
    }
}
