//! The machine as the driver describes it in sysfs: node 0 is the host, and each GPU a further node.

use std::fmt::Write;

use rocspec_devices::Chip;
use rocspec_sim_exec::Simd;

/// Where the real driver keeps these files.
pub const ROOT: &str = "/sys/devices/virtual/kfd/kfd/topology/";

const FIRST_GPU_ID: u32 = 0x7001;
/// Far above the render nodes of real cards, which count from 128 and stay within reach.
const FIRST_RENDER_MINOR: u32 = 240;
const AMD_VENDOR_ID: u64 = 0x1002;
const HEAP_SYSTEM: u64 = 0;
/// Device memory that the host can reach too. HIP puts kernel arguments there.
const HEAP_PUBLIC_VRAM: u64 = 1;
const LINK_PCIE: u64 = 2;
const CACHE_OF_GPU_DATA: u64 = 9;
const CAPABILITY_64_BIT_DOORBELLS: u64 = 2 << 12;
const CAPABILITY_SRAM_ECC: u64 = 1 << 26;

/// A host with GPUs of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Topology {
    pub chip: &'static Chip,
    pub gpus: u32,
    pub host_cores: u64,
    pub host_memory_bytes: u64,
    pub host_simd: Simd,
}

type Properties = Vec<(&'static str, u64)>;

impl Topology {
    /// The id by which requests name the GPU at `index`.
    pub fn gpu_id(index: u32) -> u32 {
        FIRST_GPU_ID + index
    }

    /// The index of the GPU that requests name `id`.
    pub fn gpu_index(&self, id: u32) -> Option<usize> {
        id.checked_sub(FIRST_GPU_ID).filter(|&index| index < self.gpus).map(|index| index as usize)
    }

    /// Whether `/dev/dri/renderD<minor>` belongs to one of the GPUs.
    pub fn has_render_node(&self, minor: u32) -> bool {
        (FIRST_RENDER_MINOR..FIRST_RENDER_MINOR + self.gpus).contains(&minor)
    }

    /// How many numbered entries the folder at `path`, below [`ROOT`], has.
    pub fn entries(&self, path: &str) -> Option<u32> {
        (path == "nodes").then_some(1 + self.gpus)
    }

    /// The text of the file at `path`, below [`ROOT`].
    pub fn file(&self, path: &str) -> Option<String> {
        let parts: Vec<&str> = path.split('/').collect();
        let properties = match parts[..] {
            ["generation_id"] => return Some("1\n".into()),
            ["system_properties"] => {
                vec![("platform_oem", 0), ("platform_id", 0), ("platform_rev", 0)]
            }
            ["nodes", node, ref rest @ ..] => {
                let node = node.parse().ok().filter(|&node: &u32| node <= self.gpus)?;
                let gpu = node.checked_sub(1);
                match *rest {
                    ["gpu_id"] => return Some(format!("{}\n", gpu.map_or(0, Self::gpu_id))),
                    ["properties"] => gpu.map_or_else(|| self.host(), |gpu| self.gpu(gpu)),
                    ["mem_banks", "0", "properties"] => self.memory_bank(gpu),
                    ["io_links", link, "properties"] => self.link(node, link.parse().ok()?)?,
                    ["caches", cache, "properties"] => self.cache(gpu?, cache.parse().ok()?)?,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(properties.iter().fold(String::new(), |mut text, (name, value)| {
            let _ = writeln!(text, "{name} {value}");
            text
        }))
    }

    fn host(&self) -> Properties {
        vec![
            ("cpu_cores_count", self.host_cores),
            ("mem_banks_count", 1),
            ("io_links_count", self.gpus.into()),
        ]
    }

    fn gpu(&self, index: u32) -> Properties {
        let chip = self.chip;
        let sram_ecc = if chip.sram_ecc { CAPABILITY_SRAM_ECC } else { 0 };
        vec![
            ("mem_banks_count", 1),
            ("caches_count", 2),
            ("io_links_count", 1),
            ("vendor_id", AMD_VENDOR_ID),
            ("device_id", chip.device_id.into()),
            ("gfx_target_version", chip.target_version.0.into()),
            ("location_id", u64::from(index + 1) << 8),
            ("unique_id", Self::gpu_id(index).into()),
            ("drm_render_minor", (FIRST_RENDER_MINOR + index).into()),
            ("num_xcc", chip.dies.into()),
            ("array_count", chip.shader_arrays.into()),
            ("simd_arrays_per_engine", chip.arrays_per_engine.into()),
            ("cu_per_simd_array", chip.cus_per_array.into()),
            ("simd_id_base", first_simd_id(index)),
            ("simd_count", (chip.compute_units * chip.simds_per_cu).into()),
            ("simd_per_cu", chip.simds_per_cu.into()),
            ("max_waves_per_simd", chip.waves_per_simd.into()),
            ("wave_front_size", chip.wave_size.into()),
            ("lds_size_in_kb", chip.lds_kib.into()),
            ("max_engine_clk_fcompute", chip.clock_mhz.into()),
            ("max_slots_scratch_cu", 32),
            ("num_cp_queues", 24),
            ("num_sdma_engines", 2),
            ("num_sdma_queues_per_engine", 8),
            // Without global wave sync, HIP refuses cooperative launches.
            ("num_gws", 64),
            ("fw_version", 150),
            ("sdma_fw_version", 19),
            // Neither shared virtual memory nor debugging is offered, so the runtime asks for neither.
            ("capability", CAPABILITY_64_BIT_DOORBELLS | sram_ecc),
        ]
    }

    fn memory_bank(&self, gpu: Option<u32>) -> Properties {
        match gpu {
            None => vec![
                ("heap_type", HEAP_SYSTEM),
                ("size_in_bytes", self.host_memory_bytes),
                ("width", 64),
            ],
            Some(_) => vec![
                ("heap_type", HEAP_PUBLIC_VRAM),
                ("size_in_bytes", self.chip.vram_bytes),
                ("width", self.chip.memory_bus_bits.into()),
                ("mem_clk_max", self.chip.memory_clock_mhz.into()),
            ],
        }
    }

    /// The host has a link to each GPU, and each GPU one back.
    fn link(&self, node: u32, link: u32) -> Option<Properties> {
        let to = match node {
            0 if link < self.gpus => link + 1,
            1.. if link == 0 => 0,
            _ => return None,
        };
        Some(vec![
            ("type", LINK_PCIE),
            ("node_from", node.into()),
            ("node_to", to.into()),
            ("weight", 20),
            ("flags", 1),
        ])
    }

    fn cache(&self, gpu: u32, cache: usize) -> Option<Properties> {
        let kib = *[self.chip.l1_kib, self.chip.l2_kib].get(cache)?;
        Some(vec![
            ("processor_id_low", first_simd_id(gpu)),
            ("level", cache as u64 + 1),
            ("size", kib.into()),
            ("cache_line_size", self.chip.cache_line_bytes.into()),
            ("type", CACHE_OF_GPU_DATA),
        ])
    }
}

fn first_simd_id(gpu: u32) -> u64 {
    u64::from(gpu + 1) << 12
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_GPUS: Topology = Topology {
        chip: Chip::DEFAULT,
        gpus: 2,
        host_cores: 3,
        host_memory_bytes: 1 << 30,
        host_simd: Simd::BASELINE,
    };

    fn property(path: &str, name: &str) -> u32 {
        let text = TWO_GPUS.file(path).unwrap();
        text.lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
            .unwrap_or(0)
    }

    #[test]
    fn each_node_has_exactly_the_files_that_it_counts() {
        for node in 0..TWO_GPUS.entries("nodes").unwrap() {
            for folder in ["mem_banks", "caches", "io_links"] {
                let count =
                    property(&format!("nodes/{node}/properties"), &format!("{folder}_count"));
                let exists = |n: &u32| {
                    TWO_GPUS.file(&format!("nodes/{node}/{folder}/{n}/properties")).is_some()
                };
                assert_eq!(
                    (0..9).filter(exists).collect::<Vec<_>>(),
                    Vec::from_iter(0..count),
                    "{node} {folder}"
                );
            }
        }
        assert_eq!(TWO_GPUS.file("nodes/3/gpu_id"), None);
    }

    #[test]
    fn a_gpu_is_found_again_by_what_its_files_say() {
        let id =
            |node| TWO_GPUS.file(&format!("nodes/{node}/gpu_id")).unwrap().trim().parse().unwrap();
        assert_eq!([0, 1, 2].map(|node| TWO_GPUS.gpu_index(id(node))), [None, Some(0), Some(1)]);
        assert_eq!(property("nodes/2/properties", "gfx_target_version"), 90402);
        assert!(TWO_GPUS.has_render_node(property("nodes/2/properties", "drm_render_minor")));
        assert!(!TWO_GPUS.has_render_node(128));
    }
}
