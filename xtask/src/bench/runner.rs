//! What `rocspec test` adds to the programs that it runs.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, output, seconds};
use crate::workspace;

pub fn run(bed: &Bed) -> Result<()> {
    let source = "bin/hip/saxpy.hip";
    bed.build(source, "saxpy", &[])?;
    let path = workspace::root().join(source);
    let manifest = format!(
        "[[test]]\nname = 't'\nhip = {path:?}\nargs = [1024]\nexpect = [{{ kernel = 'saxpy', count = 1 }}]"
    );
    bed.write("one.toml", &manifest)?;
    let case = || bed.rocspec(&["test", "--manifest", "one.toml"]);
    output(&mut case())?;
    Comparison {
        subject: "a warm one-kernel HIP case",
        reference: "that program under `rocspec run`",
        goal: 1.5,
    }
    .measure(15, || {
        Ok((seconds(&mut case())?, seconds(&mut bed.rocspec(&["run", "--", "./saxpy", "1024"]))?))
    })
}
