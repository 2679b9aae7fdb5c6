//! The file of baselines beside each manifest.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rocspec_check::Figures;
use rocspec_manifest::Case;
use serde::{Deserialize, Serialize};

use crate::error::{CaseError, Doing};
use crate::stored;

const SCHEMA: u32 = 1;

/// A stored format: add fields with defaults, and rename none.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Baselines {
    schema: u32,
    /// By case, and then by backend and GPU model.
    cases: BTreeMap<String, BTreeMap<String, Figures>>,
}

fn path_of(case: &Case) -> PathBuf {
    case.source().path.with_extension("baseline.json")
}

fn device_of(case: &Case) -> String {
    let machine = case.machine();
    if case.needs_gpu() {
        format!("{} {}", machine.backend, machine.gpu)
    } else {
        "recording".to_owned()
    }
}

fn read(path: &Path) -> Result<Baselines, CaseError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Baselines::default()),
        text => text.doing(|| format!("read {}", path.display()))?,
    };
    stored::parse(&text, SCHEMA)
        .map_err(|cause| CaseError::new(format!("{}: {cause}", path.display())))
}

/// The stored figures of `case` on its GPU, which may be none.
pub(crate) fn load(case: &Case) -> Result<Figures, CaseError> {
    let devices = read(&path_of(case))?.cases.remove(case.name_in_file());
    Ok(devices.and_then(|mut devices| devices.remove(&device_of(case))).unwrap_or_default())
}

/// Replaces the figures of `case` on its GPU, and keeps all others.
pub(crate) fn save(case: &Case, figures: Figures) -> Result<(), CaseError> {
    let (source, path) = (case.source(), path_of(case));
    // Other cases save at the same time, in other processes too. The lock is the manifest's, since
    // the file of baselines is replaced.
    let lock = File::open(&source.path).and_then(|manifest| manifest.lock().map(|()| manifest));
    let _lock = lock.doing(|| format!("lock {}", source.path.display()))?;
    let mut baselines = Baselines { schema: SCHEMA, ..read(&path)? };
    baselines
        .cases
        .entry(case.name_in_file().to_owned())
        .or_default()
        .insert(device_of(case), figures);
    let replace = || {
        let mut draft = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(source.folder())?;
        writeln!(draft, "{}", serde_json::to_string_pretty(&baselines)?)?;
        draft.persist(&path).map(drop).map_err(io::Error::from)
    };
    Ok(replace().doing(|| format!("write {}", path.display()))?)
}
