//! The keys of `rocprofv3`'s output names, such as `%pid%`, and what they stand for.

use std::env;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::parent_id;

use rocspec_record::RANK_VARIABLES;

use crate::model::{Metadata, Process};
use crate::{Error, Result};

/// The keys that an output name may hold between percent signs or braces.
pub const KEYS: &str = "argv, argt, args, argN, tag, hostname, pid, ppid, pgid, psid, psize, job, \
                        rank, size, nid, cwd, launch_date, launch_time";

const SIZE_VARIABLES: [&str; 4] =
    ["OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_NTASKS"];

/// How much of a command goes into a name, which the system holds to 255 bytes.
const MAX_COMMAND_BYTES: usize = 128;

/// A part of an output name. What is the same for every process is text from the start.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(OsString),
    Hostname,
    Pid,
    Parent,
    Siblings,
    Rank,
    Size,
    RankOrPid,
    Command,
    TagAndArguments,
    Arguments,
    Argument(usize),
    Tag,
}

/// Splits a name at its keys.
pub(super) fn parse(mut rest: &[u8]) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let (piece, after) = match key_at(rest)? {
            Some(found) => found,
            None => (Piece::Text(OsStr::from_bytes(&rest[..1]).into()), &rest[1..]),
        };
        match (pieces.last_mut(), piece) {
            (Some(Piece::Text(text)), Piece::Text(more)) => text.push(more),
            (_, piece) => pieces.push(piece),
        }
        rest = after;
    }
    Ok(pieces)
}

/// The key that `text` starts with, and what follows it.
fn key_at(text: &[u8]) -> Result<Option<(Piece, &[u8])>> {
    let between = |open: &str, close: &str| {
        let inner = text.strip_prefix(open.as_bytes())?;
        let length =
            inner.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let (word, after) = inner.split_at(length);
        Some((str::from_utf8(word).ok()?, after.strip_prefix(close.as_bytes())?))
    };
    let variables =
        [("%env{", "}%"), ("%ENV{", "}%"), ("$env{", "}"), ("$ENV{", "}"), ("%q{", "}")];
    if let Some((name, after)) = variables.iter().find_map(|(open, close)| between(open, close)) {
        return Ok(Some((variable(name), after)));
    }
    if let Some((word, after)) = between("%", "%").or_else(|| between("{", "}")) {
        if let Some(piece) = named(word)? {
            return Ok(Some((piece, after)));
        }
        // In `%p_%r`, what stands between the percent signs is no misspelt key.
        if text[0] == b'%' && word.bytes().take_while(u8::is_ascii_alphabetic).count() > 1 {
            return Err(Error::UnknownKey { key: word.to_owned() });
        }
    }
    let [b'%', letter, after @ ..] = text else { return Ok(None) };
    let word = ["hostname", "pid", "job", "rank", "size"]
        .into_iter()
        .find(|word| word.as_bytes()[0] == *letter);
    Ok(named(word.unwrap_or_default())?.map(|piece| (piece, after)))
}

fn named(key: &str) -> Result<Option<Piece>> {
    let number = |number: libc::pid_t| Piece::Text(number.to_string().into());
    Ok(Some(match key {
        "hostname" => Piece::Hostname,
        "pid" => Piece::Pid,
        "ppid" => Piece::Parent,
        "psize" => Piece::Siblings,
        "rank" => Piece::Rank,
        "size" => Piece::Size,
        "nid" => Piece::RankOrPid,
        "argv" => Piece::Command,
        "argt" => Piece::TagAndArguments,
        "args" => Piece::Arguments,
        "tag" => Piece::Tag,
        // SAFETY: it takes no pointer. The workload inherits this group.
        "pgid" => number(unsafe { libc::getpgrp() }),
        // SAFETY: it takes no pointer. The workload inherits this session.
        "psid" => number(unsafe { libc::getsid(0) }),
        "job" => Piece::Text(env::var_os("SLURM_JOB_ID").unwrap_or_else(|| "0".into())),
        "cwd" => Piece::Text(env::current_dir().map_err(Error::reading("."))?.into()),
        "launch_date" => now("ROCPROF_DATE_FORMAT", "%F"),
        "launch_time" => now("ROCPROF_TIME_FORMAT", "%F_%H.%M"),
        _ => return Ok(key.strip_prefix("arg").and_then(|n| n.parse().ok()).map(Piece::Argument)),
    }))
}

fn variable(name: &str) -> Piece {
    // When `mpirun` is itself the workload, only its children have the variable.
    if RANK_VARIABLES.contains(&name) {
        return Piece::Rank;
    }
    let value = env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
    let separators = [' ', '\t', '/'];
    Piece::Text(value.trim_start_matches(separators).replace(separators, "_").into())
}

/// The local time, in the `strftime` format that a variable holds.
fn now(variable: &str, default: &str) -> Piece {
    let format = env::var_os(variable).unwrap_or_else(|| default.into());
    let format = CString::new(format.into_vec()).unwrap_or_default();
    let mut text = vec![0; 256];
    // SAFETY: zeros are a valid `tm`, the format ends in a null, and `text` has the length given.
    let length = unsafe {
        let mut local = std::mem::zeroed();
        libc::localtime_r(&libc::time(std::ptr::null_mut()), &mut local);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), &local)
    };
    text.truncate(length);
    Piece::Text(OsString::from_vec(text))
}

impl Piece {
    /// What it stands for in one process of a trace.
    pub(super) fn value(&self, metadata: &Metadata, process: &Process) -> OsString {
        let words = || process.command.iter().map(|word| word.replace('/', "_"));
        let words = || words().map(|word| word.trim_start_matches(['.', '_']).to_owned());
        let joined = |skip| Vec::from_iter(words().skip(skip)).join("_");
        let tag = process.command.first().and_then(|path| path.rsplit('/').next()).unwrap_or("");
        // `rocprofv3` becomes the workload, so our parent is what scripts know as the workload's.
        let is_our_child = process.ppid == std::process::id();
        let mut text = match self {
            Self::Text(text) => return text.clone(),
            Self::Hostname => metadata.hostname.clone(),
            Self::Pid => process.pid.to_string(),
            Self::Parent if is_our_child => parent_id().to_string(),
            Self::Parent => process.ppid.to_string(),
            Self::Siblings if is_our_child => our_siblings().to_string(),
            Self::Siblings => {
                metadata.processes.iter().filter(|it| it.ppid == process.ppid).count().to_string()
            }
            Self::Rank => process.rank.unwrap_or(0).to_string(),
            Self::Size => world_size(metadata).to_string(),
            Self::RankOrPid => process.rank.unwrap_or(process.pid).to_string(),
            Self::Command => joined(0),
            Self::TagAndArguments => format!("{tag}{}", joined(1)),
            Self::Arguments => joined(1),
            Self::Argument(index) => words().nth(*index).unwrap_or_default(),
            Self::Tag => tag.to_owned(),
        };
        while text.len() > MAX_COMMAND_BYTES {
            text.pop();
        }
        text.into()
    }
}

/// Counted once, so that all the files of a process get one name while its siblings end.
fn our_siblings() -> usize {
    static COUNT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *COUNT.get_or_init(|| {
        let children = std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", parent_id()));
        children.map_or(1, |children| children.split_whitespace().count())
    })
}

fn world_size(metadata: &Metadata) -> u64 {
    let ranks = metadata.processes.iter().filter_map(|process| process.rank);
    let stated = SIZE_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok());
    stated.unwrap_or_else(|| u64::from(ranks.max().unwrap_or(0)) + 1)
}
