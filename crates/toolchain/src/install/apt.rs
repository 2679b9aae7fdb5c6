//! Unpacks Debian packages without root, from the mirror that the system's apt is set to.
//!
//! apt itself reports its active sources, so comments, deb822 files and `Enabled: no` mean here
//! exactly what they mean to it. It then works in a private folder and checks signatures as usual.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::Workshop;
use crate::{Error, IoContext};

const DEBIAN_CODENAMES: [&str; 6] = ["bullseye", "bookworm", "trixie", "forky", "duke", "sid"];
/// Vendors name their own repositories like this too.
const DEBIAN_ALIASES: [&str; 4] = ["oldstable", "stable", "testing", "unstable"];

/// One component of one suite of a repository.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Source {
    uri: String,
    suite: String,
    component: String,
}

/// The sources that are active on this system.
pub(super) struct Sources(Vec<Source>);

impl Sources {
    pub(super) fn of_system(workshop: &Workshop) -> Result<Self, Error> {
        if which::which("apt-get").is_err() {
            return Err(Error::Unavailable(
                "it comes as a Debian package, and this system has no apt".into(),
            ));
        }
        Ok(Self::parse(&workshop.run(&mut list_sources())?))
    }

    fn parse(listing: &str) -> Self {
        let source = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
            [uri, suite, component] => {
                Some(Source { uri: uri.into(), suite: suite.into(), component: component.into() })
            }
            _ => None,
        };
        let mut sources: Vec<Source> = listing.lines().filter_map(source).collect();
        sources.dedup();
        Self(sources)
    }

    /// `suite` on this system's Debian mirror, if it has one.
    pub(super) fn debian(&self, suite: &str) -> Option<Source> {
        let is_debian = |source: &&Source| DEBIAN_CODENAMES.contains(&&*source.suite);
        let named_debian = |source: &&Source| source.uri.trim_end_matches('/').ends_with("/debian");
        let aliased = |source: &&Source| DEBIAN_ALIASES.contains(&&*source.suite);
        // Debian's archive differs from a vendor's for the same release by its `-updates` suite.
        let has_updates = |source: &&Source| {
            self.0.iter().any(|other| {
                other.uri == source.uri && other.suite == format!("{}-updates", source.suite)
            })
        };
        let main = || self.0.iter().filter(|source| source.component == "main");
        let mirror = main()
            .find(|source| (is_debian(source) || aliased(source)) && has_updates(source))
            .or_else(|| {
                main().find(|source| (is_debian(source) || aliased(source)) && named_debian(source))
            })
            .or_else(|| main().find(is_debian))?;
        Some(Source { suite: suite.into(), ..mirror.clone() })
    }

    /// The distribution's own archive, on one that descends from Debian.
    pub(super) fn distribution(&self) -> Vec<Source> {
        let updates = |uri: &str| {
            self.0.iter().any(|other| other.uri == uri && other.suite.ends_with("-updates"))
        };
        self.0.iter().filter(|source| updates(&source.uri)).cloned().collect()
    }
}

fn list_sources() -> Command {
    let mut command = Command::new("apt-get");
    command.args([
        "indextargets",
        "--no-release-info",
        "--format",
        "$(REPO_URI) $(RELEASE) $(COMPONENT)",
    ]);
    command.arg("Identifier: Packages");
    command
}

/// Downloads `packages` from `sources`, and returns the folder that their files are unpacked in.
pub(super) fn unpack(
    workshop: &Workshop,
    sources: &[Source],
    packages: &[&str],
) -> Result<PathBuf, Error> {
    let folder = workshop.folder("apt")?;
    for name in ["lists/partial", "cache/archives/partial", "none", "debs"] {
        fs::create_dir_all(folder.join(name)).at("make", folder.join(name))?;
    }
    let line = |Source { uri, suite, component }: &Source| {
        format!("deb [arch=amd64 target=Packages] {uri} {suite} {component}\n")
    };
    let (list, settings) = (folder.join("sources.list"), folder.join("apt.conf"));
    fs::write(&list, sources.iter().map(line).collect::<String>()).at("write", &list)?;
    fs::write(&settings, private_settings(&folder.display().to_string())).at("write", &settings)?;

    let debs = folder.join("debs");
    let apt = |verb: &str, packages: &[&str]| {
        workshop.run(
            Command::new("apt-get")
                .arg("-qqc")
                .arg(&settings)
                .arg(verb)
                .args(packages)
                .current_dir(&debs),
        )
    };
    apt("update", &[])?;
    apt("download", packages)?;
    let files = folder.join("files");
    for deb in fs::read_dir(&debs).at("read", &debs)? {
        workshop.run(
            Command::new("dpkg-deb").arg("-x").arg(deb.at("read", &debs)?.path()).arg(&files),
        )?;
    }
    Ok(files)
}

/// The system's hooks are cleared because they act on the system's own state.
fn private_settings(folder: &str) -> String {
    format!(
        r#"#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Default-Release "";
APT::Update::Error-Mode "any";
Acquire::Retries "3";
Dir::Cache "{folder}/cache";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "{folder}/none";
Dir::Etc::SourceList "{folder}/sources.list";
Dir::Etc::SourceParts "{folder}/none";
Dir::State::Lists "{folder}/lists";
Dir::State::status "/dev/null";
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mirror(listing: &str) -> Option<String> {
        Sources::parse(listing).debian("testing").map(|source| source.uri)
    }

    #[test]
    fn a_vendors_repository_is_not_taken_for_the_mirror() {
        let vendors = "file:/browser/ stable main\nfile:/vendor/debian/ bookworm main\n";
        let security = "file:/debian-security/ bookworm-security main\n";
        let debian = "file:/mirror/ bookworm main\nfile:/mirror/ bookworm-updates main\n";
        assert_eq!(mirror(&[vendors, security, debian].concat()).unwrap(), "file:/mirror/");
        assert_eq!(
            mirror("file:/browser/ stable main\nfile:/debian/ testing main\n").unwrap(),
            "file:/debian/"
        );
    }

    #[test]
    fn a_descendant_has_its_own_archive_and_no_mirror() {
        let listing = "file:/browser/ stable main\nfile:/own/ noble universe\nfile:/own/ noble-updates universe\n";
        assert_eq!(mirror(listing), None);
        let suites: Vec<_> =
            Sources::parse(listing).distribution().into_iter().map(|source| source.suite).collect();
        assert_eq!(suites, ["noble", "noble-updates"]);
    }
}
