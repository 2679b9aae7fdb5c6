//! A machine that tests describe, as a folder.

use std::fs;

use super::{Machine, NODES};

pub(crate) const MI300X: &str =
    "simd_count 1216\ngfx_target_version 90402\ndevice_id 29857\nwave_front_size 64";
pub(crate) const INTEGRATED: &str =
    "simd_count 4\ngfx_target_version 100306\ndevice_id 5710\nwave_front_size 32";

pub(crate) struct Mock(tempfile::TempDir);

impl Mock {
    /// A processor and `cards`, all in working order.
    pub(crate) fn with(cards: &[&str]) -> Self {
        let mock = Self(tempfile::tempdir().unwrap());
        mock.write(&format!("{NODES}/0/properties"), "cpu_cores_count 8\nsimd_count 0\n");
        mock.write("dev/kfd", "");
        for (node, card) in (1..).zip(cards) {
            let minor = 127 + node;
            let properties =
                format!("{card}\ndrm_render_minor {minor}\nunique_id {}\n", 0xab00 + node);
            mock.write(&format!("{NODES}/{node}/properties"), &properties);
            mock.write(&format!("dev/dri/renderD{minor}"), "");
        }
        mock
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn without(self, name: &str) -> Self {
        fs::remove_file(self.0.path().join(name)).unwrap();
        self
    }

    pub(crate) fn machine(&self, filters: &[(&'static str, &str)]) -> Machine {
        let filters = filters.iter().map(|(name, list)| (*name, list.to_string())).collect();
        Machine { root: self.0.path().into(), filters }
    }
}
