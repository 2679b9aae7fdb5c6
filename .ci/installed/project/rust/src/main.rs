//! Runs a Python program with the `roctx` that `rocspec-launch` embeds.

use rocspec_launch::{Launcher, Target};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let _range = roctx::range("dependent");
    let launcher = Launcher::new(&Target::simulated("gfx942")?)?;
    let mut python = launcher.command_with_env("python3", [("PYTHONPATH", "")]);
    assert!(python.arg("marks.py").status()?.success());
    Ok(())
}
