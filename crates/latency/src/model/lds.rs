//! Bank conflicts: how long the LDS's banks are busy with one instruction.

use rocspec_counts::banks::{self, Kind, Layout};

use super::{ModelError, Parameters};
use crate::prediction::Hints;
use crate::text::{Class, Instruction};

/// The banks of one architecture's LDS.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Banks(banks::Banks);

/// The cycles for which an instruction holds the banks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Service {
    /// With the addresses of the hints; where they give none, without a conflict.
    pub cycles: u32,
    /// Without a conflict.
    pub least: u32,
    /// With all lanes of each group on one bank. The same as `cycles` if the hints give addresses.
    pub most: u32,
}

impl Service {
    /// Whether lanes are known to need the same bank.
    pub fn conflicts(&self) -> bool {
        self.cycles > self.least
    }
}

impl Banks {
    /// Takes `lds_banks`, `lds_wide_read_banks`, and `lds_{read,write}_lanes_{b32,b64,b128}`.
    pub fn new(parameters: &Parameters) -> Result<Self, ModelError> {
        let count = |name: &str| match parameters.get(name)? {
            count @ 1..=1024 => Ok(count),
            _ => Err(ModelError::Parameters(format!("`{name}` must be from 1 to 1024"))),
        };
        let layout = |access: &str, banks| {
            let lanes = count(&format!("lds_{access}"))?;
            Ok::<_, ModelError>(Layout { lanes, banks: count(banks)? })
        };
        Ok(Self(banks::Banks {
            reads: [
                layout("read_lanes_b32", "lds_banks")?,
                layout("read_lanes_b64", "lds_wide_read_banks")?,
                layout("read_lanes_b128", "lds_wide_read_banks")?,
            ],
            writes: [
                layout("write_lanes_b32", "lds_banks")?,
                layout("write_lanes_b64", "lds_banks")?,
                layout("write_lanes_b128", "lds_banks")?,
            ],
        }))
    }

    /// What the LDS instruction at `position` costs in a wave of `lanes`.
    ///
    /// The two accesses of `ds_read2` and its kin are served one after the other.
    pub fn service(
        &self,
        instruction: &Instruction,
        position: u32,
        lanes: u32,
        hints: &Hints,
    ) -> Service {
        let kind = match instruction.class {
            Class::LdsRead => Kind::Read,
            Class::LdsAtomic => Kind::Atomic,
            _ => Kind::Write,
        };
        let layout = self.0.layout(kind, instruction.access_bytes);
        let accesses = instruction.offsets.len() as u32;
        let least = accesses * lanes.div_ceil(layout.lanes);
        if instruction.class == Class::LdsPermute {
            return Service { cycles: least, least, most: least };
        }
        // Three dwords are aligned like four.
        let size = u64::from(instruction.access_bytes.next_power_of_two());
        let addresses: Vec<_> = match (hints.lds_addresses.get(&position), hints.lds_stride) {
            (Some(given), _) => given.iter().map(|address| address.map(u64::from)).collect(),
            (None, Some(stride)) => {
                (0..u64::from(lanes)).map(|lane| Some(lane * u64::from(stride) * size)).collect()
            }
            (None, None) => return Service { cycles: least, least, most: accesses * lanes },
        };
        let cost = |&offset: &i64| -> u32 {
            let moved = addresses.iter().map(|&at| Some(at?.saturating_add_signed(offset)));
            self.0.turns(kind, instruction.access_bytes, &Vec::from_iter(moved)).taken
        };
        let cycles = instruction.offsets.iter().map(cost).sum();
        Service { cycles, least: least.min(cycles), most: cycles }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    fn service(arch: &str, text: &str, hints: &Hints) -> Service {
        let banks = Banks::new(Model::for_arch(arch).unwrap().parameters()).unwrap();
        banks.service(&Instruction::parse(text), 0, 64, hints)
    }

    #[test]
    fn a_group_costs_its_busiest_bank() {
        for (arch, text, by_stride) in [
            ("gfx942", "ds_read_b32 v0, v1", [4, 4, 8, 16, 64]),
            ("gfx942", "ds_read_b64 v[0:1], v2", [8, 8, 16, 32, 64]),
            ("gfx942", "ds_read_b128 v[0:3], v4", [16, 16, 32, 64, 64]),
            ("gfx950", "ds_read_b64 v[0:1], v2", [4, 4, 8, 16, 64]),
            ("gfx950", "ds_read_b128 v[0:3], v4 offset:16", [8, 8, 16, 32, 64]),
            ("gfx950", "ds_read_b96 v[0:2], v4", [16, 16, 32, 64, 64]),
            ("gfx950", "ds_write_b128 v4, v[0:3]", [16, 16, 32, 64, 64]),
            ("gfx950", "ds_read_u8 v0, v1", [4, 4, 4, 4, 16]),
            ("gfx950", "ds_write2_b32 v0, v1, v2 offset1:1", [8, 8, 16, 32, 128]),
            ("gfx950", "ds_bpermute_b32 v0, v1, v2", [4, 4, 4, 4, 4]),
        ] {
            let hints = |stride| Hints { lds_stride: Some(stride), ..Hints::default() };
            let cycles = [1, 2, 4, 8, 32].map(|stride| service(arch, text, &hints(stride)).cycles);
            assert_eq!(cycles, by_stride, "{arch} {text}");
        }
    }

    #[test]
    fn addresses_outrank_the_stride_and_only_atomics_queue_for_one_dword() {
        let mut hints = Hints { lds_stride: Some(32), ..Hints::default() };
        hints.lds_addresses.insert(0, vec![Some(8), None, Some(8), Some(8), Some(136)]);
        assert_eq!(service("gfx942", "ds_read_b32 v0, v1", &hints).cycles, 2);
        assert_eq!(service("gfx942", "ds_add_u32 v0, v1", &hints).cycles, 4);
    }

    #[test]
    fn the_software_gpu_counts_conflicts_on_the_same_banks() {
        let (cdna, rdna) = (banks::Banks::CDNA, banks::Banks::RDNA);
        for (arch, counted) in
            [("gfx90a", cdna), ("gfx942", cdna), ("gfx1100", rdna), ("gfx1201", rdna)]
        {
            assert_eq!(Banks::new(Model::for_arch(arch).unwrap().parameters()).unwrap().0, counted);
        }
    }

    #[test]
    fn unknown_addresses_give_a_range() {
        let unknown = service("gfx942", "ds_read_b32 v0, v1", &Hints::default());
        assert_eq!(unknown, Service { cycles: 4, least: 4, most: 64 });
    }
}
