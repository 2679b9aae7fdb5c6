//! The model's side of the kernels that a workload launched, from the programs that launched them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rocspec_counts::KernelLdsAddresses;
use rocspec_trace::names::KernelName;

use crate::listing::{Line, Listing};
use crate::request::Error;
use crate::{Report, Request, source};

/// What could be predicted.
#[derive(Debug)]
pub struct Predicted {
    /// None if the code of no kernel was found.
    pub report: Option<Report>,
    /// A sentence for each program that could not be read, and each kernel that is not in its own.
    pub unread: Vec<String>,
}

/// `launched` has each program's kernels by their demangled names. Their LDS addresses are used unless
/// the request states a stride.
pub fn predict(
    request: &Request,
    arch: &str,
    launched: &BTreeMap<PathBuf, BTreeMap<String, KernelLdsAddresses>>,
) -> Result<Predicted, Error> {
    let (mut reports, mut unread) = (Vec::new(), Vec::new());
    for (program, kernels) in launched {
        let mut code = match source::read(program, Some(arch)) {
            Ok(code) => code,
            Err(error) => {
                unread.push(error.to_string());
                continue;
            }
        };
        let (mut absent, mut hints) = (BTreeMap::from_iter(kernels), request.hints());
        code.schedule.waves.retain(|wave| {
            let first = wave.path.first().map(|&at| &code.listing.lines[at as usize]);
            let found = first.and_then(|first| {
                Some((first, absent.remove(&KernelName::new(first.kernel.as_deref()?).full)?))
            });
            if let Some((first, addresses)) = found.filter(|_| request.lds_stride.is_none()) {
                hints.lds_addresses.extend(by_position(&code.listing, first, addresses));
            }
            found.is_some()
        });
        unread.extend(absent.keys().map(|name| format!("{name} is not in {}", program.display())));
        if !code.schedule.waves.is_empty() {
            reports.push(request.predict_with(
                program,
                arch,
                &code.listing,
                &code.schedule,
                &hints,
            ));
        }
    }
    Ok(Predicted { report: Report::join(reports)?, unread })
}

/// `first` is the kernel's first instruction.
fn by_position(
    listing: &Listing,
    first: &Line,
    addresses: &KernelLdsAddresses,
) -> impl Iterator<Item = (u32, Vec<Option<u32>>)> {
    addresses.iter().filter_map(move |(distance, lanes)| {
        let place = (first.code_object, Some(first.address?.wrapping_add(*distance)));
        let position =
            listing.lines.binary_search_by_key(&place, |it| (it.code_object, it.address));
        Some((position.ok()? as u32, lanes.clone()))
    })
}
