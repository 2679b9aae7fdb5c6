//! The rows that `code.json` and a stats file share: an instruction with its sums, or a kernel's name.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::listing::{Line, Listing};
use crate::measured::Measured;

#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<(Line, Measured)>,
    /// By the code object and address of their first instructions.
    kernels: BTreeMap<(u64, Option<u64>), Arc<str>>,
}

impl Rows {
    pub(super) fn push(&mut self, line: Line, sums: Measured) {
        if let Some(name) = line.text.strip_prefix(';') {
            self.kernels.insert((line.code_object, line.address), name.trim().into());
        } else if !line.text.is_empty() {
            self.rows.push((line, sums));
        }
    }

    /// The rows can come in any order, as after sorting in a spreadsheet.
    pub(super) fn finish(mut self) -> (Listing, Vec<Measured>) {
        self.rows.sort_by_key(|(line, _)| (line.code_object, line.address));
        for (line, _) in &mut self.rows {
            let above = (line.code_object, None)..=(line.code_object, line.address);
            line.kernel = self.kernels.range(above).next_back().map(|(_, name)| name.clone());
        }
        let (lines, sums) = self.rows.into_iter().unzip();
        (Listing { lines }, sums)
    }
}

pub(super) fn source(text: &str) -> Option<Arc<str>> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Arc::from)
}
