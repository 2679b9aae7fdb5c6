//! `rocspec completions`.

use crate::support::{Project, assert_contains, stderr, stdout};

/// What bash offers for the last of `words`.
fn offered(words: &str) -> Vec<String> {
    let project = Project::new(&[]);
    let script = stdout(&project.rocspec(&["completions", "bash"]).assert().success());
    let ask = format!(
        r#"COMP_WORDS=(rocspec {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _rocspec rocspec "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
    );
    let finished = assert_cmd::Command::new("bash").write_stdin(script + &ask).assert().success();
    stdout(&finished).split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_and_flags() {
    assert_eq!(offered("doc"), ["doctor"]);
    assert_eq!(offered("test --manif"), ["--manifest"]);
    assert_eq!(offered("trace --marker-t"), ["--marker-trace"]);
}

#[test]
fn each_shell_is_offered_the_public_commands_only() {
    let project = Project::new(&[]);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = stdout(&project.rocspec(&["completions", shell]).assert().success());
        assert_contains(&script, "doctor");
        assert!(!script.contains(rocspec_perf::sweep::WORKER_COMMAND), "{shell}");
    }
}

#[test]
fn an_unknown_shell_is_refused_with_the_known_ones() {
    let finished = Project::new(&[]).rocspec(&["completions", "csh"]).assert().code(2);
    assert_contains(&stderr(&finished), "zsh");
}
