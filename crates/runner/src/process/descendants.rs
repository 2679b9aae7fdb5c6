//! Finds the descendants of a program, even those that have left its process group, as daemons do.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use nix::unistd::Pid;

/// A variable that a program hands down to all that it starts.
pub(super) struct Mark {
    /// Names this runner, since a workload may be another.
    name: String,
    value: Option<String>,
}

pub(super) struct Descendant {
    pub pid: Pid,
    /// Whether it has left the group.
    pub is_stray: bool,
}

struct Process {
    parent: i32,
    group: i32,
    is_marked: bool,
}

impl Mark {
    pub(super) fn new(number: u64) -> Self {
        Self { value: Some(number.to_string()), ..Self::any() }
    }

    /// Stands for the marks of all programs of this runner.
    pub(super) fn any() -> Self {
        Self { name: format!("ROCSPEC_RUNNER_{}", std::process::id()), value: None }
    }

    pub(super) fn apply(&self, command: &mut Command) {
        command.env(&self.name, self.value.as_deref().unwrap_or_default());
    }

    /// The processes that have the mark or are in the group of `leader`, and their descendants. The
    /// ancestry catches those that cleared their environment.
    pub(super) fn find(&self, leader: Option<Pid>) -> Vec<Descendant> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<i32>().ok());
        let all: HashMap<_, _> = pids.filter_map(|pid| Some((pid, self.inspect(pid)?))).collect();
        let in_group = |process: &Process| Some(Pid::from_raw(process.group)) == leader;
        let is_ours = |process: &Process| {
            let ancestry = std::iter::successors(Some(process), |one| all.get(&one.parent));
            ancestry.take(all.len()).any(|one| one.is_marked || in_group(one))
        };
        let ours = all.iter().filter(|(_, process)| is_ours(process));
        ours.map(|(&pid, it)| Descendant { pid: Pid::from_raw(pid), is_stray: !in_group(it) })
            .collect()
    }

    fn inspect(&self, pid: i32) -> Option<Process> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The command's name, in parentheses, may hold anything; then come state, parent and group.
        let mut numbers = stat.rsplit_once(')')?.1.split_whitespace().skip(1).map(str::parse);
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        let is_marked = environment.split(|&byte| byte == 0).any(|entry| {
            let value =
                entry.strip_prefix(self.name.as_bytes()).and_then(|rest| rest.strip_prefix(b"="));
            value.is_some_and(|value| self.value.as_ref().is_none_or(|own| own.as_bytes() == value))
        });
        Some(Process { parent: numbers.next()?.ok()?, group: numbers.next()?.ok()?, is_marked })
    }
}
