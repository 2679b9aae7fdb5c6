//! The CSV files of `rocprofv3`, with its columns and its spelling.

mod agents;
mod file;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use self::file::CsvFile;
use super::Writer;
use super::destination::Prefix;
use crate::Result;
use crate::model::{Detail, Domain, Event, Process};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sheet {
    Markers,
    HipCalls,
    Kernels,
    Copies,
}

impl Sheet {
    /// The file that the events of a domain go to, and the text in their first column.
    fn of(domain: Domain) -> (Self, &'static str) {
        match domain {
            Domain::Marker => (Self::Markers, "MARKER_CORE_RANGE_API"),
            Domain::HipRuntime => (Self::HipCalls, "HIP_RUNTIME_API_EXT"),
            Domain::HipCompiler => (Self::HipCalls, "HIP_COMPILER_API_EXT"),
            Domain::Kernel => (Self::Kernels, "KERNEL_DISPATCH"),
            Domain::Copy => (Self::Copies, "MEMORY_COPY"),
        }
    }

    fn create(self, prefix: &Prefix) -> Result<CsvFile> {
        const CALLS: &str =
            "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp";
        const KERNELS: &str = "
            Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name
            Correlation_Id Start_Timestamp End_Timestamp
            LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count
            Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z Grid_Size_X Grid_Size_Y Grid_Size_Z";
        const COPIES: &str = "
            Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id
            Correlation_Id Start_Timestamp End_Timestamp";
        let (name, columns) = match self {
            Self::Markers => ("marker_api_trace.csv", CALLS),
            Self::HipCalls => ("hip_api_trace.csv", CALLS),
            Self::Kernels => ("kernel_trace.csv", KERNELS),
            Self::Copies => ("memory_copy_trace.csv", COPIES),
        };
        CsvFile::create(prefix.file(name), columns)
    }
}

pub(super) struct Csv<'a> {
    process: &'a Process,
    prefix: Prefix,
    files: BTreeMap<Sheet, CsvFile>,
}

impl<'a> Csv<'a> {
    pub(super) fn new(process: &'a Process, prefix: Prefix) -> Self {
        Self { process, prefix, files: BTreeMap::new() }
    }
}

impl Writer for Csv<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<()> {
        let (sheet, label) = Sheet::of(event.domain());
        let file = match self.files.entry(sheet) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(sheet.create(&self.prefix)?),
        };
        write_fields(file.text(label), self.process.pid, event).end_line()
    }

    fn finish(self: Box<Self>) -> Result<Vec<PathBuf>> {
        let mut paths =
            self.files.into_values().map(CsvFile::finish).collect::<Result<Vec<_>>>()?;
        if !self.process.agents.is_empty() {
            paths.push(agents::write(self.prefix.file("agent_info.csv"), &self.process.agents)?);
        }
        Ok(paths)
    }
}

fn write_fields<'f>(file: &'f mut CsvFile, pid: u32, event: &Event<'_>) -> &'f mut CsvFile {
    let timing = [event.correlation, event.span.start, event.span.end];
    match event.detail {
        Detail::Marker(marker) => {
            file.text(marker.text).numbers([pid, event.thread]).numbers(timing)
        }
        Detail::Call(call) => file.text(call.name).numbers([pid, event.thread]).numbers(timing),
        Detail::Kernel(kernel) => {
            let symbol = kernel.symbol;
            file.agent(kernel.agent)
                .numbers([kernel.queue, kernel.stream, event.thread.into()])
                .numbers([kernel.dispatch, symbol.id])
                .text(&symbol.name.full)
                .numbers(timing)
                .numbers([kernel.lds, kernel.scratch])
                .numbers([symbol.vgprs, symbol.accum_vgprs, symbol.sgprs])
                .numbers(kernel.workgroup)
                .numbers(kernel.grid)
        }
        Detail::Copy(copy) => file
            .joined("MEMORY_COPY_", copy.direction.name())
            .numbers([copy.stream])
            .agent(copy.source)
            .agent(copy.destination)
            .numbers(timing),
    }
}
