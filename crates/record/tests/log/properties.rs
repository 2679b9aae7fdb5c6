//! Any sequence reads back exactly, and any damage reads without a panic.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rocspec_record::{
    ArgumentsBuf, Domain, Entry, Kernel, KernelSymbol, Launch, Record, Value, Writer,
};
use tempfile::TempDir;

use crate::{assert_holds, lanes, new_log, read};

/// The makings of one record.
#[derive(Clone, Debug)]
struct Step {
    kind: u8,
    thread: u32,
    /// Whether the thread ends after it.
    ends: bool,
    elapsed: u64,
    number: u64,
    text: Vec<u8>,
    arguments: ArgumentsBuf,
}

impl Step {
    fn record(&self) -> Record<'_> {
        let (text, number, small) = (self.text.as_slice(), self.number, self.number as u32);
        let (id, arguments) = (number % (1 << 40), self.arguments.as_arguments());
        let launch = Launch { time: !number, thread: small, correlation: number };
        match self.kind {
            0 => Record::Mark { text },
            1 => Record::Start { text, id },
            2 => Record::Stop { id },
            3 => Record::CallBegin {
                domain: Domain::Hip,
                name: text,
                correlation: number,
                arguments,
            },
            4 => Record::CallEnd { correlation: number, results: arguments },
            5 => Record::KernelSymbol(KernelSymbol { id, name: text, ..KernelSymbol::default() }),
            6 => Record::Kernel(Kernel { launch, grid: [small, 1, !small], ..Kernel::default() }),
            7..12 => Record::Push { text, depth: small },
            _ => Record::Pop { depth: small },
        }
    }
}

fn steps(threads: u32) -> impl Strategy<Value = Vec<Step>> {
    let text = prop_oneof![
        60 => vec(b'a'..b'c', 0..3),
        20 => vec(any::<u8>(), 0..80),
        // Around the size of a lane's buffer, and past what it keeps of texts.
        1 => (60_000..300_000usize).prop_map(|length| vec![b'x'; length]),
    ];
    let elapsed = prop_oneof![4 => 1..100u64, 2 => 4_090..4_100u64, 1 => 1..1u64 << 40];
    let number = prop_oneof![3 => 0..70u64, 1 => any::<u64>()];
    let step = (0..17u8, 0..threads, prop::bool::weighted(0.05), elapsed, number, text).prop_map(
        |(kind, thread, ends, elapsed, number, text)| {
            let mut arguments = ArgumentsBuf::default();
            arguments.push("n", Value::Signed(number.cast_signed())).push("s", Value::Text(&text));
            Step { kind, thread, ends, elapsed, number, text, arguments }
        },
    );
    vec(step, 1..200)
}

fn write(steps: &[Step]) -> (TempDir, Vec<Entry<'_>>) {
    let (folder, process) = new_log();
    let mut writers: [Option<Writer>; 3] = Default::default();
    let (mut entries, mut time) = (Vec::new(), 0);
    for step in steps {
        time += step.elapsed;
        let writer = &mut writers[step.thread as usize];
        writer.get_or_insert_with(|| process.writer(step.thread)).write(time, &step.record());
        writer.take_if(|_| step.ends);
        entries.push(Entry { thread: step.thread, time, record: step.record() });
    }
    (folder, entries)
}

proptest! {
    #![proptest_config(Config {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_sequence_reads_back_exactly(steps in steps(3)) {
        let (folder, entries) = write(&steps);
        assert_holds(folder.path(), entries);
    }

    #[test]
    fn a_cut_lane_gives_a_prefix_and_says_so(steps in steps(1), share in 0.0..1.0f64) {
        let (folder, entries) = write(&steps);
        let lane = fs::File::options().write(true).open(&lanes(folder.path())[0]).unwrap();
        // The power puts many cuts into the header and the used part of the buffer.
        lane.set_len((lane.metadata().unwrap().len() as f64 * share.powi(4)) as u64).unwrap();
        let mut expected = entries.into_iter();
        let damage = read(folder.path(), |entry| {
            if !matches!(entry.record, Record::Process(_)) {
                assert_eq!(Some(entry), expected.next());
            }
        });
        prop_assert_eq!(damage.len(), usize::from(expected.len() > 0));
    }

    #[test]
    fn a_scrambled_lane_reads_without_a_panic(
        steps in steps(1),
        changes in vec((12..600usize, any::<u8>()), 1..6),
    ) {
        let (folder, _) = write(&steps);
        let lane = lanes(folder.path()).remove(0);
        let mut bytes = fs::read(&lane).unwrap();
        changes.into_iter().for_each(|(place, byte)| bytes[place] = byte);
        fs::write(&lane, bytes).unwrap();
        let damage = read(folder.path(), |entry| {
            if let Record::CallBegin { arguments, .. } = entry.record {
                arguments.iter().for_each(drop);
            }
        });
        prop_assert!(damage.iter().all(|damage| damage.path == lane));
    }
}
