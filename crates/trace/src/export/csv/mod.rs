//! The CSV files of `rocprofv3`, with its columns and its spelling.

pub(super) mod agents;
mod file;
pub(super) mod statistics;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;

use self::file::CsvFile;
use super::Writer;
use super::destination::Prefix;
use crate::Result;
use crate::model::{Counter, Detail, Domain, Event, Kernel, Process};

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
const ALLOCATIONS: &str =
    "Kind Operation Agent_Id Allocation_Size Address Correlation_Id Start_Timestamp End_Timestamp";
const SCRATCH: &str = "
    Kind Operation Agent_Id Queue_Id Thread_Id Alloc_Flags Start_Timestamp End_Timestamp
    Allocation_Size";
const COUNTERS: &str = "
    Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id Kernel_Name
    Workgroup_Size LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count
    Counter_Name Counter_Value Start_Timestamp End_Timestamp";

fn create(domain: Domain, prefix: &Prefix) -> Result<CsvFile> {
    let (ending, columns) = match domain {
        Domain::Kernel => ("_trace", KERNELS),
        Domain::Copy => ("_trace", COPIES),
        Domain::Allocation => ("_trace", ALLOCATIONS),
        Domain::Scratch => ("_trace", SCRATCH),
        Domain::Counter => ("", COUNTERS),
        _ => ("_trace", CALLS),
    };
    CsvFile::create(prefix.file(&format!("{}{ending}.csv", domain.family())), columns)
}

pub(super) struct Csv<'a> {
    process: &'a Process,
    prefix: Prefix,
    files: BTreeMap<&'static str, CsvFile>,
}

impl<'a> Csv<'a> {
    pub(super) fn new(process: &'a Process, prefix: Prefix) -> Self {
        Self { process, prefix, files: BTreeMap::new() }
    }
}

impl Writer for Csv<'_> {
    fn event(&mut self, event: &Event<'_>) -> Result<()> {
        let domain = event.domain();
        let file = match self.files.entry(domain.family()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(create(domain, &self.prefix)?),
        };
        write_fields(file, self.process.pid, event).end_line()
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
    if !matches!(event.detail, Detail::Counter(_)) {
        file.text(event.domain().label());
    }
    match event.detail {
        Detail::Marker(_) | Detail::Call(_) => {
            file.text(event.name()).numbers([pid, event.thread]).numbers(timing)
        }
        Detail::Kernel(kernel) => {
            let symbol = kernel.symbol;
            file.agent(kernel.agent)
                .numbers([kernel.queue, kernel.stream, event.thread.into()])
                .numbers([kernel.dispatch, symbol.id])
                .text(&symbol.name.full)
                .numbers(timing)
                .numbers(resources(&kernel))
                .numbers(kernel.workgroup)
                .numbers(kernel.grid)
        }
        Detail::Copy(copy) => file
            .joined("MEMORY_COPY_", copy.direction.name())
            .numbers([copy.stream])
            .agent(copy.source)
            .agent(copy.destination)
            .numbers(timing),
        Detail::Allocation(allocation) => {
            file.text(allocation.operation.label());
            match allocation.agent {
                Some(node) => file.agent(node),
                None => file.text(""),
            };
            let bytes = allocation.bytes.unwrap_or(0);
            if event.domain() == Domain::Scratch {
                return file.numbers([
                    allocation.queue,
                    event.thread.into(),
                    0,
                    event.span.start,
                    event.span.end,
                    bytes,
                ]);
            }
            file.numbers([bytes])
                .text(&format!("{:#018x}", allocation.address.unwrap_or(0)))
                .numbers(timing)
        }
        Detail::Counter(Counter { name, value, kernel }) => file
            .numbers([event.correlation, kernel.dispatch])
            .agent(kernel.agent)
            .numbers([
                kernel.queue,
                pid.into(),
                event.thread.into(),
                volume(kernel.grid),
                kernel.symbol.id,
            ])
            .text(&kernel.symbol.name.full)
            .numbers([volume(kernel.workgroup)])
            .numbers(resources(&kernel))
            .text(name)
            .real(value)
            .numbers([event.span.start, event.span.end]),
    }
}

fn resources(Kernel { lds, scratch, symbol, .. }: &Kernel<'_>) -> [u32; 5] {
    [*lds, *scratch, symbol.vgprs, symbol.accum_vgprs, symbol.sgprs]
}

fn volume(sizes: [u32; 3]) -> u64 {
    sizes.into_iter().fold(1, |volume, size| volume.saturating_mul(size.into()))
}
