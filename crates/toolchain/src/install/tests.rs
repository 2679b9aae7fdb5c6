//! The life of an installation, with parts that download nothing.

use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::*;

#[derive(Default)]
struct Mock {
    failing: Mutex<&'static str>,
    runtimes_installed: AtomicUsize,
}

impl Mock {
    fn fail_at(&self, part: &'static str) {
        *self.failing.lock().unwrap() = part;
    }

    fn make(&self, workshop: &Workshop, part: &str, files: &[&str]) -> Result<(), Error> {
        files.iter().try_for_each(|file| layout::write(&workshop.prefix.join(file), ""))?;
        let script = if *self.failing.lock().unwrap() == part {
            "echo no network; exit 1"
        } else {
            "sleep 0.02"
        };
        workshop.run(Command::new("sh").args(["-c", script])).map(drop)
    }
}

impl Parts for Mock {
    fn runtime_and_compiler(&self, workshop: &Workshop) -> Result<(), Error> {
        assert_eq!(fs::read_dir(workshop.prefix).unwrap().count(), 0, "the prefix starts empty");
        self.runtimes_installed.fetch_add(1, SeqCst);
        self.make(workshop, "runtime", &["bin/clang++", "runtime/libamdhip64.so"])
    }

    fn hip_headers(&self, workshop: &Workshop) -> Result<String, Error> {
        self.make(workshop, "headers", &["include/hip/hip_runtime.h"]).map(|()| "6.0".into())
    }

    fn openmp_offload(&self, workshop: &Workshop) -> Result<(), Error> {
        self.make(workshop, "openmp", &[])
    }
}

fn fresh() -> (tempfile::TempDir, PathBuf, Mock) {
    let cache = tempfile::tempdir().unwrap();
    let prefix = prefix(&Cache::at(cache.path()).unwrap());
    (cache, prefix, Mock::default())
}

#[test]
fn several_at_once_install_once() {
    let (_cache, prefix, mock) = fresh();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(ensure(&prefix, &mock).unwrap().hip_headers, "6.0"));
        }
    });
    assert_eq!(mock.runtimes_installed.load(SeqCst), 1);
}

#[test]
fn an_interrupted_installation_is_not_used_and_starts_again() {
    let (_cache, prefix, mock) = fresh();
    mock.fail_at("headers");
    let message = ensure(&prefix, &mock).unwrap_err().to_string();
    assert!(message.contains("the HIP headers") && message.contains("no network"), "{message}");
    assert_eq!(Receipt::read(&prefix), None);

    mock.fail_at("");
    ensure(&prefix, &mock).unwrap();
    assert_eq!(mock.runtimes_installed.load(SeqCst), 2);
}

#[test]
fn a_damaged_installation_is_made_again() {
    let (_cache, prefix, mock) = fresh();
    ensure(&prefix, &mock).unwrap();
    fs::remove_file(prefix.join("bin/clang++")).unwrap();
    ensure(&prefix, &mock).unwrap();
    fs::write(prefix.join(RECEIPT), "{").unwrap();
    ensure(&prefix, &mock).unwrap();
    assert_eq!(mock.runtimes_installed.load(SeqCst), 3);
}

#[test]
fn a_file_that_is_lost_or_changed_is_named_and_installed_again_on_request() {
    let (_cache, prefix, mock) = fresh();
    let damage = |extent| check(&prefix, extent).err().map(|error| error.to_string());
    complete(&prefix, &mock).unwrap();
    assert_eq!(damage(Extent::Whole), None);
    fs::remove_file(prefix.join("include/hip/hip_runtime.h")).unwrap();
    assert_eq!(damage(Extent::Runtime), None);
    assert!(damage(Extent::Whole).unwrap().contains("hip_runtime.h is missing"));
    fs::write(prefix.join("runtime/libamdhip64.so"), "other").unwrap();
    assert!(damage(Extent::Runtime).unwrap().contains("libamdhip64.so"));

    ensure(&prefix, &mock).unwrap();
    assert_eq!(mock.runtimes_installed.load(SeqCst), 1, "what half works is not thrown away");
    complete(&prefix, &mock).unwrap();
    assert_eq!((mock.runtimes_installed.load(SeqCst), damage(Extent::Whole)), (2, None));
}

#[test]
fn hip_works_without_openmp_which_can_be_added_later() {
    let (_cache, prefix, mock) = fresh();
    mock.fail_at("openmp");
    assert!(ensure(&prefix, &mock).unwrap().openmp_missing.unwrap().contains("no network"));

    mock.fail_at("");
    assert!(
        ensure(&prefix, &mock).unwrap().openmp_missing.is_some(),
        "only `complete` tries again"
    );
    assert_eq!(complete(&prefix, &mock).unwrap().openmp_missing, None);
    assert_eq!(mock.runtimes_installed.load(SeqCst), 1);
}

#[test]
fn a_released_receipt_is_still_read() {
    let sample = r#"{ "hip_headers": "6.4 from Debian", "openmp_missing": null }"#;
    let expected = Receipt { hip_headers: "6.4 from Debian".into(), openmp_missing: None };
    assert_eq!(serde_json::from_str::<Receipt>(sample).unwrap(), expected);
}
