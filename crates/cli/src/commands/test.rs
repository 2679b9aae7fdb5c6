//! `rocspec test`.

use crate::exit::Outcome;

/// Run the cases of manifests and check what each must do
#[derive(clap::Args)]
// libtest-mimic's flags bring a template of their own, which lacks the command's name and purpose.
#[command(
    help_template = "{about-with-newline}\n{usage-heading} {usage}\n\n{all-args}{after-help}"
)]
pub struct Test {
    #[command(flatten)]
    options: rocspec_runner::Options,
}

impl Test {
    pub fn run(self) -> Outcome {
        Ok(rocspec_runner::run(&self.options)?.exit_code())
    }
}
