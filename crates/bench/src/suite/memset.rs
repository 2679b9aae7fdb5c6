//! Asynchronous memsets, of each width and in two dimensions.

use rocspec_gpu::{Memory, Pattern};

use super::{rows_of, sizes, verify};
use crate::results::Measurement;
use crate::{Axis, Bench, Result, Suite, Timer};

pub fn add(suite: &mut Suite) {
    let places = Axis::new([Memory::Device, Memory::Pinned, Memory::Managed]).by(sizes());
    // Each with the word that it leaves.
    let patterns = Axis::labelled([
        ("D8", (Pattern::D8(0x12), 0x1212_1212)),
        ("D16", (Pattern::D16(0x1234), 0x1234_1234)),
        ("D32", (Pattern::D32(0x1234_5678), 0x1234_5678)),
    ]);
    suite.add_each("memset", patterns.by(places), fill);
    suite.add_each(&format!("memset/2D/{}", Memory::Device), sizes(), fill_2d);
}

fn fill(
    bench: Bench<'_>,
    ((pattern, word), (memory, bytes)): ((Pattern, u32), (Memory, usize)),
) -> Result<Measurement> {
    let stream = bench.device().stream()?;
    let buffer = bench.device().buffer_from(memory, &vec![0_u8; bytes])?;
    let bench = bench.bytes(bytes as u64);
    let measurement =
        bench.run(|run| run.time(Timer::Event, &stream, || stream.fill(&buffer, pattern)))?;
    verify::same(&buffer.read()?, &word.to_ne_bytes().repeat(bytes / 4))?;
    Ok(measurement)
}

fn fill_2d(bench: Bench<'_>, bytes: usize) -> Result<Measurement> {
    const BYTE: u8 = 0x12;
    let (stream, rows) = (bench.device().stream()?, rows_of(bytes));
    let span = rows.pitch * rows.height;
    let buffer = bench.device().buffer_from(Memory::Device, &vec![0_u8; span])?;
    let bench = bench.bytes(bytes as u64);
    let measurement =
        bench.run(|run| run.time(Timer::Event, &stream, || stream.fill_2d(&buffer, BYTE, rows)))?;
    verify::same(&buffer.read()?, &verify::without_gaps(vec![BYTE; span], rows))?;
    Ok(measurement)
}
