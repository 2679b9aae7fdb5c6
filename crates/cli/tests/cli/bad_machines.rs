//! A home or a cache that is read-only, damaged or old, and programs that are missing. Each ends in
//! a working run, or in a message that gives the cure.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use rocspec_toolchain::Toolchain;

use crate::support::{Project, assert_contains, stderr, stdout};

const FILES: [(&str, &str); 5] = [
    ("seven.c", "int main(void) { return 7; }"),
    ("script.py", "import roctx"),
    ("tmp/.keep", ""),
    ("python.toml", "[[test]]\nname = 'script'\npython = 'script.py'"),
    (
        "c.toml",
        "[[test]]\nname = 'c'\ncpp = 'seven.c'\nexit = { code = 7 }\nbuild = [['touch', '{build}/x']]",
    ),
];
const RUN: &str = "run -- true";
const BUILD: &str = "build seven.c -o seven";
const TRACE: &str = "trace --marker-trace -- true";
const TEST: &str = "test --manifest c.toml";
const PREFIX: &str = "home/.cache/rocspec/toolchains/rocm-6.3.3-1";
const REINSTALL: &str = "`rocspec doctor --install --backend sim` installs it again";

/// A user, with a home and a temporary folder of their own.
struct User(Project);

impl User {
    fn new() -> Self {
        let user = Self(Project::new(&FILES));
        fs::create_dir(user.0.path("home")).unwrap();
        user
    }

    /// The toolchain is borrowed, and so must not be damaged.
    fn with_toolchain() -> Self {
        let user = Self::new();
        fs::create_dir_all(user.0.path(PREFIX).parent().unwrap()).unwrap();
        symlink(Toolchain::pinned().unwrap().root(), user.0.path(PREFIX)).unwrap();
        user
    }

    /// The toolchain is a few small files, with the first version of the inventory.
    fn with_mock_toolchain() -> Self {
        let user = Self::new();
        let write = |name, text| user.0.write(&format!("{PREFIX}/{name}"), text);
        write("rocspec-receipt.json", r#"{ "hip_headers": "6.4", "openmp_missing": null }"#);
        write("runtime/libamdhip64.so", "code");
        write("include/hip/a header.h", "text");
        write("bin/clang++", "#!/bin/sh\nexit 1\n");
        chmod("+x", &user.0.path(PREFIX).join("bin/clang++"));
        write(
            "rocspec-inventory",
            "rocspec inventory 1\n4 runtime/libamdhip64.so\n17 bin/clang++\n4 include/hip/a header.h\n",
        );
        user
    }

    /// Root gives up its right to pass over permissions, which then bind it like anyone.
    fn command(&self, line: &str) -> Command {
        let is_root = fs::metadata(self.0.path("")).unwrap().uid() == 0;
        let mut command =
            Command::new(which::which(if is_root { "setpriv" } else { "env" }).unwrap());
        if is_root {
            command.args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"]);
        }
        command.arg(env!("CARGO_BIN_EXE_rocspec")).args(line.split(' '));
        command.current_dir(self.0.path("")).env_clear().env("PATH", "/usr/bin:/bin");
        command.env("HOME", self.0.path("home")).env("TMPDIR", self.0.path("tmp"));
        command.env("ROCSPEC_BACKEND", "sim").env("ROCSPEC_SYSTEM_ROOT", self.0.path("machine"));
        command
    }

    fn run(&self, line: &str) -> Assert {
        self.command(line).assert()
    }

    fn cache(&self, name: &str) -> PathBuf {
        self.0.path("home/.cache/rocspec").join(name)
    }

    fn cached_file(&self, name: &str) -> PathBuf {
        let mut find = Command::new("find");
        stdout(&find.arg(self.cache("")).args(["-type", "f", "-name", name]).assert()).trim().into()
    }
}

impl Drop for User {
    fn drop(&mut self) {
        chmod("u+w", &self.0.path("home"));
    }
}

/// It follows no link below `path`.
fn chmod(mode: &str, path: &Path) {
    Command::new("chmod").args(["-R", mode]).arg(path).assert().success();
}

fn said(finished: &Assert) -> String {
    stdout(finished) + &stderr(finished)
}

#[test]
fn a_read_only_home_without_a_toolchain_is_told_to_name_a_cache() {
    let user = User::new();
    chmod("a-w", &user.0.path("home"));
    for line in [RUN, BUILD, TRACE, TEST, "doctor", "doctor --install"] {
        assert_contains(&said(&user.run(line).code(2)), "Set ROCSPEC_CACHE_DIR");
    }
}

#[test]
fn a_card_needs_no_home_that_can_be_written() {
    let user = User::new();
    user.0.add_card();
    user.0.write("rocm/lib/libamdhip64.so.7", "");
    chmod("a-w", &user.0.path("home"));
    let mut env = user.command("run --backend amd -- env");
    let variables = stdout(&env.env("ROCM_PATH", user.0.path("rocm")).assert().success());
    assert_contains(&variables, "/tmp/rocspec-cache-");
}

#[test]
fn without_home_a_named_cache_serves_and_else_that_of_the_account() {
    let user = User::with_toolchain();
    for line in [RUN, BUILD, TRACE, TEST, "doctor"] {
        let mut command = user.command(line);
        command.env_remove("HOME").env("ROCSPEC_CACHE_DIR", user.cache("")).assert().success();
    }
    let looked = stdout(&user.command("doctor").env_remove("HOME").assert());
    assert!(
        looked.contains("/.cache/rocspec") || looked.contains("Set ROCSPEC_CACHE_DIR"),
        "{looked}"
    );
}

#[test]
fn a_read_only_cache_is_used_and_what_is_new_goes_elsewhere() {
    let user = User::with_toolchain();
    user.run("doctor --install").success();
    chmod("a-w", &user.0.path("home"));
    let variables = stdout(&user.run("run -- env").success());
    assert_contains(&variables, &user.cache("embedded/preloads-").display().to_string());
    for line in [BUILD, TRACE, TEST] {
        user.run(line).success();
    }
    user.run("run -- ./seven").code(7);
    assert!(!user.cache("builds").exists());
    assert_contains(&stdout(&user.run("doctor").success()), "read-only, so what is new goes to");
}

#[test]
fn a_read_only_cache_of_another_version_still_lends_its_toolchain() {
    let user = User::with_toolchain();
    user.0
        .write("home/.cache/rocspec/embedded/preloads-0123456789abcdef/lib/librocspec_sim.so", "");
    chmod("a-w", &user.0.path("home"));
    assert_contains(&stdout(&user.run("run -- env").success()), "/tmp/rocspec-cache-");
    user.run(TRACE).success();
}

#[test]
fn a_library_or_a_build_that_is_damaged_is_made_again() {
    let user = User::with_toolchain();
    user.run(BUILD).success();
    let damages: [fn(&Path); 3] = [
        |path| File::options().write(true).open(path).unwrap().set_len(100).unwrap(),
        |path| fs::write(path, vec![0; fs::read(path).unwrap().len()]).unwrap(),
        |path| fs::remove_file(path).unwrap(),
    ];
    let files = ["librocspec_sim.so", "seven"].map(|name| user.cached_file(name));
    for damage in damages {
        files.iter().for_each(|file| damage(file));
        user.run(BUILD).success();
        user.run("run -- ./seven").code(7).stderr("");
    }
    fs::set_permissions(&files[1], fs::Permissions::from_mode(0o644)).unwrap();
    user.run(BUILD).success();
    user.run("run -- ./seven").code(7);
}

#[test]
fn a_toolchain_that_lacks_a_file_is_blamed_and_not_the_program() {
    let user = User::with_mock_toolchain();
    assert_contains(&stderr(&user.run(BUILD).code(2)), "cannot compile seven.c");
    fs::remove_file(user.0.path(PREFIX).join("include/hip/a header.h")).unwrap();
    for line in [BUILD, TEST, "doctor"] {
        let text = said(&user.run(line).code(2));
        assert_contains(&text, "a header.h is missing");
        assert_contains(&text, REINSTALL);
    }
    user.0.write(&format!("{PREFIX}/runtime/libamdhip64.so"), "co");
    for line in [RUN, TRACE] {
        assert_contains(&stderr(&user.run(line).code(2)), REINSTALL);
    }
}

#[test]
fn an_installation_that_is_unfinished_or_of_another_version_is_not_used() {
    let unfinished = User::with_mock_toolchain();
    fs::remove_file(unfinished.0.path(PREFIX).join("rocspec-receipt.json")).unwrap();
    let older = User::with_mock_toolchain();
    fs::rename(older.0.path(PREFIX), older.cache("toolchains/rocm-6.2.0-1")).unwrap();
    for user in [&unfinished, &older] {
        // With nothing on PATH, the new installation ends at its first step.
        let text = stderr(&user.command(RUN).env("PATH", "/none").assert().code(2));
        assert_contains(&text, "installing the toolchain");
        assert_contains(&text, "Install Python 3.10 or later with pip");
    }
    assert!(older.cache("toolchains/rocm-6.2.0-1/bin/clang++").exists());
}

#[test]
fn a_missing_python_or_compiler_is_named_with_the_cure() {
    let user = User::with_toolchain();
    let bare = |line| said(&user.command(line).env("PATH", "/none").assert().code(2));
    for line in ["run -- python3", "trace --marker-trace -- python3", "test --manifest python.toml"]
    {
        assert_contains(&bare(line), "Install Python 3.10 or later");
    }
    assert_contains(&bare(TEST), "Install it, add its folder to PATH");
    let looked = user.command("doctor").env("ROCSPEC_PYTHON", "python9").assert().success();
    assert_contains(&stdout(&looked), "missing  Python       python9 does not run");

    user.0.add_card();
    user.0.write("rocm/lib/libamdhip64.so.7", "");
    for line in [BUILD, TEST, "doctor"] {
        let mut command = user.command(line);
        command.env("ROCSPEC_BACKEND", "amd").env("ROCM_PATH", user.0.path("rocm"));
        assert_contains(&said(&command.assert()), "HIP development packages");
    }
}

#[test]
fn cleaning_removes_only_what_is_ours_and_has_long_been_unused() {
    let user = User::with_toolchain();
    user.run(BUILD).success();
    let program = user.cached_file("seven");
    let (result, build) = (program.parent().unwrap(), program.ancestors().nth(2).unwrap());
    let stale = [
        user.cache("toolchains/rocm-6.2.0-1"),
        user.cache("toolchains/downloads"),
        user.cache("embedded/roctx-0123456789abcdef"),
        user.cache("kept/0123456789abcdef0123"),
        user.cache("builds/0123456789abcdef01234567"),
        build.join("0123456789abcdef01234567"),
    ];
    let foreign = ["builds/mine", "toolchains/rocm-mine", "notes"].map(|name| user.cache(name));
    let age = |path: &Path| {
        let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 3600);
        File::open(path).unwrap().set_modified(long_ago).unwrap();
    };
    for folder in stale.iter().chain(&foreign) {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("file"), [0; 1000]).unwrap();
        age(folder);
    }
    fs::write(user.cache("toolchains/install.lock"), "").unwrap();
    symlink(&foreign[2], user.cache("kept/aaaaaaaaaaaaaaaaaaaa")).unwrap();
    // Using a build makes it fresh again.
    [result, build].into_iter().for_each(age);
    user.run(BUILD).success();

    assert_contains(
        &stdout(&user.run("doctor").success()),
        "`rocspec doctor --clean` frees 6.00 kB",
    );
    assert_contains(&stdout(&user.run("doctor --clean").success()), "freed 6.00 kB");
    assert!(program.exists() && !stale.iter().any(|folder| folder.exists()));
    user.run("doctor --clean=0").success();
    assert!(!program.exists() && foreign.iter().all(|folder| folder.join("file").exists()));
    assert!(user.cached_file("librocspec_sim.so").exists() && user.0.path(PREFIX).exists());
}
