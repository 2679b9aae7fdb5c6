//! Takes the user's name, the host's name and the home folder out of a text.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;

use nix::unistd::{User, getuid};

/// Each private word with what stands for it, the longest first.
pub(super) struct Private(Vec<(String, &'static str)>);

impl Private {
    pub(super) fn of_this_user() -> Self {
        let variable = |name| std::env::var(name).ok();
        let account = User::from_uid(getuid()).ok().flatten();
        let (name, home) = account.map(|account| (account.name, account.dir)).unzip();
        let users = ["USER", "LOGNAME", "SUDO_USER"].map(variable).into_iter().chain([name]);
        let hosts = [fs::read_to_string("/proc/sys/kernel/hostname").ok(), variable("HOSTNAME")];
        let homes = [std::env::home_dir(), home].into_iter().flatten();
        let homes = homes.flat_map(|home| [fs::canonicalize(&home).ok(), Some(home)]);
        Self::new(users.flatten(), hosts.into_iter().flatten(), homes.flatten())
    }

    fn new(
        users: impl IntoIterator<Item = String>,
        hosts: impl IntoIterator<Item = String>,
        homes: impl IntoIterator<Item = PathBuf>,
    ) -> Self {
        let mut words: Vec<_> = users.into_iter().map(|user| (user, "<user>")).collect();
        for host in hosts {
            let names = host.trim().split('.').take(1).chain([host.trim()]);
            words.extend(names.map(|name| (name.to_owned(), "<host>")));
        }
        let folder = |home: PathBuf| (home.to_string_lossy().trim_end_matches('/').to_owned(), "~");
        words.extend(homes.into_iter().map(folder));
        words.retain(|(word, _)| !word.is_empty());
        words.sort_by_key(|(word, _)| Reverse(word.len()));
        Self(words)
    }

    /// A name that is only a part of a longer word stays, or a user `al` would spoil every `malloc`.
    pub(super) fn hide(&self, text: &str) -> String {
        let (mut shown, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let is_in_word = shown.ends_with(char::is_alphabetic) && next.is_alphabetic();
            let found = self.0.iter().filter(|_| !is_in_word).find_map(|(word, stand_in)| {
                let after = rest.strip_prefix(word.as_str())?;
                (!after.starts_with(char::is_alphabetic)).then_some((*stand_in, after))
            });
            let (part, after) = found.unwrap_or_else(|| rest.split_at(next.len_utf8()));
            shown.push_str(part);
            rest = after;
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_wherever_they_stand_alone() {
        let homes = ["/home/al/".into(), "/".into()];
        let private = Private::new(["al".into(), "".into()], ["box.lab.example\n".into()], homes);
        assert_eq!(
            private.hide("al@box.lab.example: -I/home/al/x /scratch/al_2 box/1.csv malloc é boxes"),
            "<user>@<host>: -I~/x /scratch/<user>_2 <host>/1.csv malloc é boxes"
        );
    }
}
