//! What `rocspec test` adds to the programs that it runs.

use std::process::Command;

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, output, seconds};
use crate::workspace;

pub fn run(bed: &Bed) -> Result<()> {
    warm_case(bed)?;
    many_cases(bed)?;
    many_rows(bed)
}

fn warm_case(bed: &Bed) -> Result<()> {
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

fn many_cases(bed: &Bed) -> Result<()> {
    for count in [1000, 10_000] {
        let values = Vec::from_iter(0..count);
        let manifest = format!("[[test]]\nname = 't'\ncommand = ['true']\nmatrix.n = {values:?}");
        bed.write(&format!("{count}.toml"), &manifest)?;
    }
    let test = |manifest| bed.rocspec(&["test", "--manifest", manifest]);
    // By its path, since `true` alone is built into the shell.
    let shell_loop = "for i in $(seq 1000); do /bin/true; done";
    Comparison {
        subject: "1,000 cases of `true`",
        reference: "a shell loop that starts it as often",
        goal: 3.0,
    }
    .measure(5, || {
        Ok((
            seconds(&mut test("1000.toml"))?,
            seconds(Command::new("sh").args(["-c", shell_loop]))?,
        ))
    })?;
    let list = |manifest| seconds(test(manifest).arg("--list"));
    Comparison { subject: "listing 10,000 cases", reference: "listing 1,000", goal: 12.0 }
        .measure(5, || Ok((list("10000.toml")?, list("1000.toml")?)))
}

const TEN_EXPECTATIONS: &str = r#"
    { marker = "*", count = 1000000 },
    { marker = "outer", each = { depth = 0 } },
    { marker = "inner", parent = "outer" },
    { marker = "inner", inside = "outer" },
    { marker = "*", where = { depth = 1 }, count = 500000 },
    { marker = "outer", per = { thread = 2 }, count = 250000 },
    { marker = "*", closed = true },
    { marker = "*", sum = { depth = 500000 } },
    { marker = "*", median = { depth = 0 } },
    { marker = "absent", count = 0 },"#;

/// The expectations cost what a case with them takes longer than one with just the last.
fn many_rows(bed: &Bed) -> Result<()> {
    let source = "bin/cpp/threads.cpp";
    bed.build(source, "threads", &[])?;
    let last = TEN_EXPECTATIONS.lines().last().unwrap_or_default();
    for (name, expect) in [("ten.toml", TEN_EXPECTATIONS), ("last.toml", last)] {
        let program = "command = ['./threads', 2, 250000]";
        bed.write(name, &format!("[[test]]\nname = 't'\n{program}\nexpect = [{expect}\n]"))?;
    }
    let test = |manifest| seconds(&mut bed.rocspec(&["test", "--manifest", manifest]));
    let csv =
        ["trace", "--marker-trace", "-f", "csv", "-o", "out", "--", "./threads", "2", "250000"];
    Comparison {
        subject: "ten expectations on a million rows",
        reference: "recording those rows as CSV",
        goal: 1.0,
    }
    .measure(5, || Ok((test("ten.toml")? - test("last.toml")?, seconds(&mut bed.rocspec(&csv))?)))
}
