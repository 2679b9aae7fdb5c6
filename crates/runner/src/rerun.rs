//! The shell command that runs one case again, as it was run.

use rocspec_manifest::Case;

use crate::Options;

pub(crate) fn command(options: &Options, case: &Case) -> String {
    let machine = case.machine();
    let mut words = vec!["rocspec".to_owned(), "test".to_owned()];
    for manifest in options.suite.paths() {
        words.extend(["--manifest".to_owned(), manifest.display().to_string()]);
    }
    words.extend(["--backend", &machine.backend, "--arch", &machine.arch].map(String::from));
    words.extend(options.suite.gpus.map(|count| format!("--gpus={count}")));
    if let Some(launcher) = &options.launcher {
        words.extend(["--launcher".to_owned(), quoted(&launcher.0)]);
    }
    words.extend(options.build_dir.iter().map(|dir| format!("--build-dir={}", dir.display())));
    words.extend(options.strict.then(|| "--strict".to_owned()));
    words.extend(options.check.then(|| "--check".to_owned()));
    words.extend(case.skip_reason().map(|_| "--ignored".to_owned()));
    words.extend(["--exact", case.name()].map(String::from));
    quoted(&words)
}

fn quoted(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
