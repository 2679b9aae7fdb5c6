//! The kernels that a run launched, for a prediction of their cycles where no thread trace can be had.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocspec_counts::KernelLdsAddresses;
use rocspec_launch::Launcher;
use rocspec_record::{Log, Record};
use rocspec_trace::model::Detail;
use rocspec_trace::names::KernelName;
use rocspec_trace::{Domain, Result, Source};

use crate::{Error, Options, Session, foreground};

/// Each program that launched kernels, with their demangled names and the LDS addresses that are known.
pub type Launched = BTreeMap<PathBuf, BTreeMap<String, KernelLdsAddresses>>;

/// Leaves out the runtime's own kernels. `log` is the folder of the trace's [`Session`],
/// and `locate` finds a program by the name that started it.
pub fn launched(
    trace: &dyn Source,
    log: &Path,
    locate: impl Fn(&str) -> PathBuf,
) -> Result<Launched> {
    let mut addresses = lds_addresses(&Log::open(log)?);
    let mut launched = Launched::new();
    for (index, process) in trace.metadata().processes.iter().enumerate() {
        let mut kernels = BTreeMap::new();
        trace.stream(index, &mut |event| {
            if let Detail::Kernel(kernel) = &event.detail
                && let KernelName { full, internal: false, .. } = &kernel.symbol.name
                && !kernels.contains_key(full)
            {
                let known = addresses.remove(&(process.pid, full.clone()));
                kernels.insert(full.clone(), known.unwrap_or_default());
            }
            Ok(())
        })?;
        if !kernels.is_empty() {
            let program = process.command.first().map_or("", String::as_str);
            launched.entry(locate(program)).or_default().append(&mut kernels);
        }
    }
    Ok(launched)
}

/// Runs a command from `launcher` in the [`foreground`], to learn which kernels it launches.
pub fn watch(
    launcher: &Launcher,
    command: &mut Command,
    lds_addresses: bool,
) -> std::result::Result<Launched, Error> {
    let log = tempfile::TempDir::with_prefix("rocspec-log-").map_err(Error::LogFolder)?;
    let options = Options { domains: [Domain::Kernel].into(), lds_addresses, ..Options::default() };
    let session = Session::with_options(launcher, log.path(), &options)?;
    session.prepare(command);
    let status = foreground::run(command);
    let status = status.map_err(|cause| Error::not_started(command.get_program(), cause))?;
    if !status.success() {
        return Err(Error::Failed(status));
    }
    let locate = |name: &str| which::which(name).unwrap_or_else(|_| name.into());
    Ok(launched(&session.finish(status)?, log.path(), locate)?)
}

/// By process and demangled name.
fn lds_addresses(log: &Log) -> BTreeMap<(u32, String), KernelLdsAddresses> {
    let mut found = BTreeMap::<_, KernelLdsAddresses>::new();
    for process in log.processes() {
        let (mut records, mut names) = (process.records(), BTreeMap::new());
        while let Some(entry) = records.next_entry() {
            match entry.record {
                Record::KernelSymbol(symbol) => {
                    let name = KernelName::new(&String::from_utf8_lossy(symbol.name));
                    names.insert(symbol.id, name.full);
                }
                Record::LdsAddresses(seen) => {
                    let Some(name) = names.get(&seen.symbol) else { continue };
                    let kernel = found.entry((process.pid(), name.clone())).or_default();
                    kernel.insert(seen.distance, seen.lanes().collect());
                }
                _ => {}
            }
        }
    }
    found
}
