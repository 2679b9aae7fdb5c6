//! One record of every kind, which both the stored sample of format 1 and a fresh log must give.

use std::fs;
use std::path::Path;

use rocspec_record::*;

use crate::{assert_holds, lanes, new_log, read};

const VALUES: [(&str, Value<'_>); 4] = [
    ("bytes", Value::Unsigned(4096)),
    ("device", Value::Signed(-1)),
    ("dst", Value::Address(0x7f00_dead_0000)),
    ("kind", Value::Text(b"HostToDevice")),
];

fn version_1() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/version-1"))
}

fn with_entries(check: impl FnOnce(Vec<Entry<'_>>)) {
    let mut buffer = ArgumentsBuf::default();
    for (name, value) in VALUES {
        buffer.push(name, value);
    }
    let arguments = buffer.as_arguments();
    assert!(arguments.iter().eq(VALUES));
    let launch = Launch { time: 900, thread: 7, correlation: 1 };
    let (start, end) = (1_000, 2_000);
    let records = [
        Record::Mark { text: b"\xff, \"not\" UTF-8\n" },
        Record::Push { text: b"step", depth: 0 },
        Record::Push { text: b"step", depth: 1 },
        Record::Pop { depth: 1 },
        Record::Pop { depth: 64 },
        Record::Start { text: b"", id: 1 },
        Record::Stop { id: 1 },
        Record::CallBegin { domain: Domain::Hip, name: b"hipMemcpy", correlation: 1, arguments },
        Record::CallEnd { correlation: 1, results: Arguments::default() },
        Record::Event { domain: Domain::Omp, name: b"omp_dispatch", correlation: 2, arguments },
        Record::Agent(Agent {
            node: 1,
            handle: 99,
            kind: AgentKind::Gpu,
            name: b"gfx942",
            product: b"MI300X",
            properties: arguments,
        }),
        Record::KernelSymbol(KernelSymbol {
            id: 1,
            name: b"_Z1kv.kd",
            vgprs: 8,
            accum_vgprs: 4,
            sgprs: 16,
        }),
        Record::Kernel(Kernel {
            launch,
            work: 1,
            symbol: 1,
            agent: 2,
            queue: 3,
            stream: 4,
            dispatch: 5,
            grid: [512, 6, 7],
            workgroup: [64, 2, 1],
            lds: 1024,
            scratch: 12,
        }),
        Record::Copy(MemoryCopy {
            launch,
            work: 2,
            internal: true,
            direction: Direction::HostToDevice,
            bytes: 4096,
            source_agent: 0,
            destination_agent: 1,
            stream: 3,
        }),
        Record::Done { work: 1, start, end },
        Record::Allocation(Allocation {
            launch,
            end,
            kind: AllocationKind::Free,
            agent: None,
            address: 1 << 46,
            bytes: 8,
            queue: 0,
        }),
        Record::Name { target: Named::HipStream, id: 5, name: b"uploads" },
        Record::Pause,
        Record::Resume,
        Record::Note { severity: Severity::Missing, domain: Domain::Copy, text: b"no copies" },
        Record::Gap,
        Record::Exit,
    ];
    check(
        records
            .into_iter()
            .zip(1..)
            .map(|(record, n)| Entry { thread: 7, time: 100 * n, record })
            .collect(),
    );
}

#[test]
fn format_1_stays_readable() {
    with_entries(|entries| assert_holds(version_1(), entries));
}

#[test]
fn every_kind_of_record_reads_back() {
    with_entries(|entries| {
        let (folder, process) = new_log();
        let mut writer = process.writer(7);
        entries.iter().for_each(|entry| writer.write(entry.time, &entry.record));
        assert_holds(folder.path(), entries);
    });
}

/// These records are younger than the first sample.
#[test]
fn counters_and_lds_addresses_stay_readable() {
    let value_bits = 7.5f64.to_bits();
    let counter = Counter { work: 1, start: 1_000, end: 2_000, name: b"SQ_WAVES", value_bits };
    let addresses = &[8, 0, 0, 0, 0, 0, 0, 0, 4, 1, 0, 0];
    let seen = LdsAddresses { symbol: 2, distance: u64::MAX - 3, mask: 0b101, addresses };
    assert!(seen.lanes().eq([Some(8), None, Some(260)]));
    let entries = [(100, Record::Counter(counter)), (200, Record::LdsAddresses(seen))]
        .map(|(time, record)| Entry { thread: 7, time, record });
    let (folder, process) = new_log();
    let mut writer = process.writer(7);
    entries.iter().for_each(|entry| writer.write(entry.time, &entry.record));
    assert_holds(folder.path(), entries);
    assert_holds(&version_1().with_file_name("version-1-counters"), entries);
}

#[test]
fn every_cut_of_the_sample_is_reported() {
    let lane = lanes(version_1()).remove(0);
    let (bytes, folder) = (fs::read(&lane).unwrap(), tempfile::tempdir().unwrap());
    for length in 0..bytes.len() {
        fs::write(folder.path().join(lane.file_name().unwrap()), &bytes[..length]).unwrap();
        let damage = read(folder.path(), |_| {});
        assert!(matches!(&damage[..], [Damage { cause, .. }] if cause == "is cut off"), "{length}");
    }
}
