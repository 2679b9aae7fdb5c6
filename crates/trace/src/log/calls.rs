//! Pairs the entry of each API call, and the beginning of each OpenMP region, with its end.

use std::collections::BTreeMap;

use rocspec_record as record;

use super::lossy;
use super::ranges::At;
use crate::Result;
use crate::model::{Arguments, ArgumentsBuf, Call, Detail, Domain, Domains, Event, Sink, Span};

/// A call that has not returned yet.
pub(super) struct Entered {
    at: At,
    domain: Domain,
    name: String,
    correlation: u64,
    arguments: ArgumentsBuf,
}

impl Entered {
    /// `None` for a call of a domain that is not `wanted`.
    pub(super) fn new(
        at: At,
        (recorded, name): (record::Domain, &[u8]),
        correlation: u64,
        passed: Arguments<'_>,
        wanted: &Domains,
    ) -> Option<Self> {
        let domain = domain_of(recorded, name).filter(|domain| wanted.contains(domain))?;
        let mut arguments = ArgumentsBuf::default();
        arguments.append(passed);
        Some(Self { at, domain, name: lossy(name), correlation, arguments })
    }

    /// Emits a call that has no end record: an instant of OpenMP, or a HIP call whose return could
    /// not be observed.
    pub(super) fn emit_alone(&self, sink: &mut Sink<'_>) -> Result<()> {
        self.emit(self.at.time, self.domain == Domain::Omp, sink)
    }

    fn emit(&self, end: u64, closed: bool, sink: &mut Sink<'_>) -> Result<()> {
        let &Self { at: At { thread, time }, domain, correlation, .. } = self;
        let call = Call { domain, name: &self.name, arguments: self.arguments.as_arguments() };
        let span = Span { start: time, end: end.max(time), closed };
        sink(&Event { thread, span, correlation, detail: Detail::Call(call) })
    }
}

/// The calls of one program that have not returned, by their correlation ids.
#[derive(Default)]
pub(super) struct Calls(BTreeMap<u64, Entered>);

impl Calls {
    pub(super) fn enter(&mut self, call: Entered) {
        self.0.insert(call.correlation, call);
    }

    /// What a call returned follows what it was passed.
    pub(super) fn leave(
        &mut self,
        correlation: u64,
        time: u64,
        results: Arguments<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(mut call) = self.0.remove(&correlation) else { return Ok(()) };
        call.arguments.append(results);
        call.emit(time, true, sink)
    }

    /// Emits the calls that never returned.
    pub(super) fn finish(self, program_end: u64, sink: &mut Sink<'_>) -> Result<()> {
        self.0.values().try_for_each(|call| call.emit(program_end, false, sink))
    }
}

fn domain_of(recorded: record::Domain, name: &[u8]) -> Option<Domain> {
    Some(match recorded {
        record::Domain::Omp => Domain::Omp,
        record::Domain::Hip => Domain::HipRuntime,
        record::Domain::HipCompiler => Domain::HipCompiler,
        record::Domain::Hsa if name.starts_with(b"hsa_amd_") => Domain::HsaAmd,
        record::Domain::Hsa if name.starts_with(b"hsa_ext_program_") => Domain::HsaFinalizer,
        record::Domain::Hsa if name.starts_with(b"hsa_ext_") => Domain::HsaImage,
        record::Domain::Hsa => Domain::HsaCore,
        _ => return None,
    })
}
