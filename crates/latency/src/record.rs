//! Takes thread traces on a card, by running a program under `rocprofv3 --att`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::arch::is_rdna;
use crate::capture::{self, Capture};
use crate::report::Report;
use crate::request::{self, Request};

/// How often a program is run at most.
pub const MOST_ATTEMPTS: usize = 3;

/// The default of `rocprofv3`. Four times as much twice over stays below its limit of 2 GiB.
const BUFFER_BYTES: u64 = 96 << 20;

/// A `rocprofv3` that takes thread traces.
#[derive(Debug, Clone)]
pub struct Recorder {
    program: PathBuf,
    is_rdna: bool,
}

/// What one run recorded.
#[derive(Debug, Default)]
pub struct Recording {
    /// One for the first launch of each kernel. Any of them may be partial.
    pub captures: Vec<Capture>,
    /// Why launches that were traced have no capture. A whole recording has none.
    pub gaps: Vec<capture::Error>,
}

impl Recorder {
    /// The `rocprofv3` at `program`, for a card of the architecture `arch`.
    pub fn new(program: PathBuf, arch: &str) -> Self {
        Self { program, is_rdna: is_rdna(arch) }
    }

    /// Traces the kernels whose names contain the glob `kernels`, or all of the program's
    /// own, into new folders below `folder`.
    ///
    /// `run` starts the program behind the words that it is given, and says whether it ended well.
    /// After an empty or cut trace it is called again, with settings that may help. The result is
    /// the first whole recording, or else the one with the most whole captures.
    pub fn record<E: From<io::Error>>(
        &self,
        folder: &Path,
        kernels: Option<&str>,
        mut run: impl FnMut(Vec<OsString>) -> Result<bool, E>,
    ) -> Result<Recording, E> {
        let (mut empty, mut cut, mut best) = (0, 0, Recording::default());
        for attempt in 1..=MOST_ATTEMPTS {
            let out = folder.join(format!("attempt-{attempt}"));
            fs::create_dir_all(&out)?;
            let mut words = vec![self.program.clone().into(), "--att".into()];
            words.extend(
                kernels.map(regex_of).map(|regex| format!("--kernel-include-regex={regex}").into()),
            );
            // The runtime's own copies and fills are mostly too small to reach the traced unit.
            words.push("--kernel-exclude-regex=^__amd_rocclr_".into());
            words.extend(self.remedies(empty, cut).into_iter().map(OsString::from));
            words.extend(["-d".into(), out.clone().into(), "--".into()]);
            let ended_well = run(words)?;
            let recording = Recording::read(&out);
            if !ended_well || !(recording.is_empty_in_part() || recording.is_cut()) {
                return Ok(recording);
            }
            empty += u32::from(recording.is_empty_in_part());
            cut += u32::from(recording.is_cut());
            if recording.worth() >= best.worth() {
                best = recording;
            }
        }
        Ok(best)
    }

    /// The flags that follow so many empty and so many cut traces.
    fn remedies(&self, empty: u32, cut: u32) -> Vec<String> {
        let larger = format!("--att-buffer-size={}", BUFFER_BYTES << (2 * cut));
        let flags = [
            (empty > 0, "--att-shader-engine-mask=0xFFFFFFFF"),
            (empty > 1, "--att-target-cu=0"),
            // RDNA traces one SIMD, which this names. On CDNA it is a mask, and 0 would trace none.
            (empty > 1 && self.is_rdna, "--att-simd-select=0x0"),
            (cut > 0, &larger),
        ];
        flags.into_iter().filter(|(applies, _)| *applies).map(|(_, flag)| flag.into()).collect()
    }
}

impl Recording {
    /// Reads every capture at or below `path`.
    pub fn read(path: &Path) -> Self {
        let mut recording = Self::default();
        match capture::find(path) {
            Ok(found) if found.is_empty() => {
                let (path, cause) = (path.to_owned(), "no kernel was traced");
                recording.gaps.push(capture::Error::Empty { path, cause });
            }
            Ok(found) => found.iter().for_each(|path| match capture::read(path) {
                Ok(capture) => recording.captures.push(capture),
                Err(error) => recording.gaps.push(error),
            }),
            Err(error) => recording.gaps.push(error),
        }
        recording
    }

    /// One report of all its captures, if it has any. A gap makes that partial.
    pub fn judge(&self, request: &Request) -> Result<Option<Report>, request::Error> {
        let mut report = Report::join(self.captures.iter().map(|capture| request.judge(capture)))?;
        if let Some(report) = &mut report {
            report.partial.extend(self.gaps.iter().map(ToString::to_string));
        }
        Ok(report)
    }

    fn is_empty_in_part(&self) -> bool {
        self.gaps.iter().any(is_empty)
    }

    fn is_cut(&self) -> bool {
        self.captures.iter().any(|capture| !capture.partial.is_empty())
            || !self.gaps.iter().all(is_empty)
    }

    fn worth(&self) -> (usize, usize) {
        let whole = self.captures.iter().filter(|capture| capture.partial.is_empty());
        (whole.count(), self.captures.len())
    }
}

fn is_empty(error: &capture::Error) -> bool {
    matches!(error, capture::Error::Empty { .. })
}

/// rocprofv3 searches names for a regular expression, where `--kernel` is a glob.
fn regex_of(glob: &str) -> String {
    let part = |letter: char| match letter {
        '*' => ".*".to_owned(),
        '?' => ".".to_owned(),
        _ if r"\^$.|+()[]{}".contains(letter) => format!(r"\{letter}"),
        _ => letter.to_string(),
    };
    glob.chars().map(part).collect()
}
