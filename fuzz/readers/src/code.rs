//! Machine code, assembly and thread traces, through the latency model to its reports.

use std::fs;
use std::hint::black_box;
use std::sync::LazyLock;

use clap::ValueEnum;
use rocspec_isa::{Arch, KernelDescriptor, decode_for_wave};
use rocspec_latency::compare::Comparison;
use rocspec_latency::model::Model;
use rocspec_latency::output::{Detail, Finding, Subject};
use rocspec_latency::prediction::Hints;
use rocspec_latency::source::{self, Source};
use rocspec_latency::{Report, capture};
use rocspec_report::Format;
use tempfile::NamedTempFile;

use crate::{Outcome, folder, pick};

static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let model = |arch| Model::for_arch(arch).expect("it is one of ours");
    Model::architectures().into_iter().map(model).collect()
});

/// Assembly text, a code object, or a bundle of them.
pub fn file(input: &[u8]) -> Outcome {
    let file = NamedTempFile::new()?;
    fs::write(&file, input)?;
    let asked = pick(&Arch::ALL, input).name();
    let Source { listing, schedule, arch } = source::read(file.path(), Some(asked))?;
    let arch = arch.as_deref().unwrap_or(asked);
    let model = MODELS.iter().find(|model| arch.starts_with(model.arch())).ok_or("no model")?;
    let predictions = model.predict(&listing, &schedule, &Hints::default());
    write(Subject::Report(&Report::new(&listing, None, predictions)), input)
}

/// One instruction and one kernel descriptor, for every architecture.
pub fn instruction(input: &[u8]) -> Outcome {
    let words: Vec<_> = input.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    for arch in Arch::ALL {
        match decode_for_wave(arch, *pick(&[32, 64], input), &words) {
            Ok(instruction) => {
                assert!((4..=input.len()).contains(&instruction.size.into()));
                black_box(instruction.to_string())
            }
            Err(error) => black_box(error.to_string()),
        };
        let Some(kernel) = input.first_chunk().map(KernelDescriptor::parse) else { continue };
        black_box((kernel.start_offset(), kernel.user_sgprs().count(), kernel.user_sgpr_count()));
        black_box((kernel.vgpr_count(arch), kernel.agpr_count(arch), kernel.sgpr_count(arch)));
        black_box((kernel.registers(arch.name()), kernel.workitem_id_count()));
    }
    Ok(())
}

/// The files of a thread trace, in any of its forms.
pub fn capture(input: &[u8]) -> Outcome {
    let capture = capture::read(folder::unpack(input)?.path())?;
    let model = pick(&MODELS, input);
    let predictions = model.predict(&capture.listing, &capture.schedule, &Hints::default());
    let report = Report::new(&capture.listing, Some(&capture.measured), predictions);
    write(Subject::Report(&report), input)?;
    write(Subject::Comparison(Comparison::of(&report, &report)), input)
}

fn write(subject: Subject<'_>, input: &[u8]) -> Outcome {
    let finding = Finding { subject, failures: Vec::new() };
    let format = pick(Format::value_variants(), input);
    Ok(finding.write(&mut Vec::new(), *format, Detail::default())?)
}
