//! The rows that `code.json` and a stats file share: an instruction with its sums, or a kernel's name.

use std::sync::Arc;

use crate::listing::{Line, Listing};
use crate::measured::Measured;

#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<(Line, Measured)>,
    /// With the code object that holds it.
    kernel: Option<(u64, Arc<str>)>,
}

impl Rows {
    pub(super) fn push(&mut self, mut line: Line, sums: Measured) {
        if let Some(name) = line.text.strip_prefix(';') {
            // `rocprofv3` gives a name's row the address of the kernel's first instruction.
            self.kernel = Some((line.code_object, name.trim().into()));
        } else if !line.text.is_empty() {
            let kernel = self.kernel.as_ref().filter(|(holder, _)| *holder == line.code_object);
            line.kernel = kernel.map(|(_, name)| name.clone());
            self.rows.push((line, sums));
        }
    }

    pub(super) fn finish(mut self) -> (Listing, Vec<Measured>) {
        self.rows.sort_by_key(|(line, _)| (line.code_object, line.address));
        let (lines, sums) = self.rows.into_iter().unzip();
        (Listing { lines }, sums)
    }
}

pub(super) fn source(text: &str) -> Option<Arc<str>> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Arc::from)
}
