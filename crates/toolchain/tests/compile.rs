//! The pinned compiler and the build cache, on real programs.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::process::Command;

use rocspec_toolchain::{BuildRequest, Built, Error, Language, Toolchain};

/// A folder of sources, with a blank in its path.
struct Project(tempfile::TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("my project").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn build(&self, language: Language, sources: &[&str], flags: &[&str]) -> Result<Built, Error> {
        let request = BuildRequest::new(language, sources).flags(flags).folder(self.0.path());
        Toolchain::pinned().unwrap().compile(&request, "gfx942")
    }
}

fn exit_code(built: &Built) -> i32 {
    Command::new(&built.path).env_clear().status().unwrap().code().unwrap()
}

fn written_at(built: &Built) -> std::time::SystemTime {
    fs::metadata(&built.path).unwrap().modified().unwrap()
}

#[test]
fn a_header_of_any_source_or_a_flag_makes_a_new_build_and_nothing_else_does() {
    let project = Project::new(&[
        ("value.c", "#include \"the value.h\"\nint value(void) { return VALUE + EXTRA; }"),
        ("main.cpp", "extern \"C\" int value();\nint main() { return value(); }"),
        ("the value.h", "#define VALUE 3"),
    ]);
    let build = |extra| project.build(Language::Cpp, &["value.c", "main.cpp"], &[extra]).unwrap();
    let first = build("-DEXTRA=0");
    let first_written = written_at(&first);
    assert_eq!(exit_code(&first), 3);
    assert_eq!(first.warnings().unwrap(), "");

    project.write("the value.h", "#define VALUE 4");
    assert_eq!(exit_code(&build("-DEXTRA=0")), 4);
    assert_eq!(exit_code(&build("-DEXTRA=10")), 14);

    project.write("the value.h", "#define VALUE 3");
    assert_eq!(written_at(&build("-DEXTRA=0")), first_written);
}

#[test]
fn a_header_that_only_the_device_reads_is_an_input() {
    let source = "#ifdef __HIP_DEVICE_COMPILE__\n#include \"device.h\"\n#endif\nint main() {}";
    let project = Project::new(&[("main.hip", source), ("device.h", "")]);
    project.build(Language::Hip, &["main.hip"], &[]).unwrap();
    project.write("device.h", "#error seen again");
    let message = project.build(Language::Hip, &["main.hip"], &[]).unwrap_err().to_string();
    assert!(message.contains("device.h:1:2: error: seen again"), "{message}");
}

#[test]
fn a_library_that_is_linked_in_is_an_input() {
    let project =
        Project::new(&[("main.c", "int value(void);\nint main(void) { return value(); }")]);
    for value in [5, 6] {
        project.write("value.c", &format!("int value(void) {{ return {value}; }}"));
        let object = project.build(Language::Cpp, &["value.c"], &["-c", "-Werror"]).unwrap();
        fs::copy(object.path, project.0.path().join("libvalue.a")).unwrap();
        assert_eq!(
            exit_code(&project.build(Language::Cpp, &["main.c"], &["-L.", "-lvalue"]).unwrap()),
            value
        );
    }
}

#[test]
fn builds_at_once_share_one_result() {
    let project = Project::new(&[("main.c", "int main(void) { return 7; }")]);
    let build = || {
        project
            .build(Language::Cpp, &["main.c"], &[])
            .map(|built| (written_at(&built), built))
            .unwrap()
    };
    let results = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(build)).map(|job| job.join().unwrap())
    });
    assert!(results.iter().all(|result| *result == results[0]));
    assert_eq!(exit_code(&results[0].1), 7);
}

#[test]
fn unknown_architectures_and_missing_sources_are_named() {
    let project = Project::new(&[("main.cpp", "int main() {}")]);
    for language in [Language::Hip, Language::OpenMp] {
        for arch in ["gfx9999", "sm_90"] {
            let request = BuildRequest::new(language, ["main.cpp"]).folder(project.0.path());
            let message =
                Toolchain::pinned().unwrap().compile(&request, arch).unwrap_err().to_string();
            assert!(message.contains(arch), "{message}");
        }
    }
    let message = project.build(Language::Cpp, &["lost.c"], &[]).unwrap_err().to_string();
    assert!(message.starts_with("cannot read lost.c"), "{message}");
}

#[test]
fn what_the_compiler_lacks_is_not_blamed_on_the_program() {
    let source = "#include <stdio.h>\nint main() {\n#pragma omp target\nprintf(\"%d\", 1);\n}";
    let project = Project::new(&[("main.cpp", source)]);
    let error = |language, arch| {
        let request = BuildRequest::new(language, ["main.cpp"]).folder(project.0.path());
        Toolchain::pinned().unwrap().compile(&request, arch).unwrap_err()
    };
    assert!(matches!(error(Language::OpenMp, "gfx1201"), Error::NoOpenMpForArch(_)));
    assert!(matches!(error(Language::OpenMp, "gfx942"), Error::NoOpenMpPrintf));
    assert!(matches!(error(Language::Hip, "gfx950"), Error::ArchNotCompiled { .. }));
    assert!(matches!(error(Language::Hip, "gfx1100:xnack+"), Error::Compile { .. }));
}

#[test]
fn hip_is_told_by_its_extension_or_its_header() {
    let files = [
        ("a.hip", ""),
        ("b.cpp", "\u{feff}#include <hip/hip_runtime.h>\r\n"),
        ("c.cpp", "// hip/hip_runtime.h"),
    ];
    let project = Project::new(&files);
    let languages = files.map(|(name, _)| Language::of(&[project.0.path().join(name)]).unwrap());
    assert_eq!(languages, [Language::Hip, Language::Hip, Language::Cpp]);
}
