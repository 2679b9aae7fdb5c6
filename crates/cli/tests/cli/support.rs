//! What the tests share: a folder to work in, and a way to run `rocspec` there.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use assert_cmd::assert::Assert;

/// A temporary folder. It has a blank in its path, as users' folders do.
pub struct Project(tempfile::TempDir);

impl Project {
    /// A folder that holds `files`, each a name and a text.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("my project").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// The full path of `name` in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// `rocspec` in this folder. It sees no card unless [`Project::add_card`] gave it one.
    pub fn rocspec(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rocspec"));
        command.args(arguments).current_dir(self.0.path());
        command.env("ROCSPEC_SYSTEM_ROOT", self.path("machine")).env_remove("ROCSPEC_BACKEND");
        // What the CI that runs these tests has set is not meant for their own runs.
        let of_ci = "GITHUB_ACTIONS GITHUB_STEP_SUMMARY SHARD_INDEX TOTAL_SHARDS TEST_TYPE AMDGPU_TARGETS AMDGPU_FAMILIES";
        of_ci.split(' ').for_each(|variable| _ = command.env_remove(variable));
        command.env("NO_COLOR", "1").env_remove("NO_GRAPHICS");
        command
    }

    /// Describes an MI300X, which is enough to choose it but not to run on it.
    pub fn add_card(&self) {
        let node = "machine/sys/devices/virtual/kfd/kfd/topology/nodes/0/properties";
        let gpu =
            "simd_count 1216\ngfx_target_version 90402\ndevice_id 29857\ndrm_render_minor 128\n";
        self.write(node, gpu);
        self.write("machine/dev/kfd", "");
        self.write("machine/dev/dri/renderD128", "");
    }
}

/// What a finished command wrote to standard output.
pub fn stdout(finished: &Assert) -> String {
    String::from_utf8_lossy(&finished.get_output().stdout).into_owned()
}

/// What a finished command wrote to standard error.
pub fn stderr(finished: &Assert) -> String {
    String::from_utf8_lossy(&finished.get_output().stderr).into_owned()
}

/// Fails, showing `text`, unless it holds `part`.
#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
