//! Bank conflicts: how many turns the LDS takes to serve the lanes of one access.

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants say it")]
pub enum Kind {
    Read,
    Write,
    Atomic,
}

/// How accesses of one size are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// How many neighbouring lanes are served together.
    pub lanes: u32,
    /// The banks, of a dword each.
    pub banks: u32,
}

/// The banks of one architecture's LDS. Each has layouts for up to 4, 8 and 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Banks {
    /// For reads.
    pub reads: [Layout; 3],
    /// For writes and atomics.
    pub writes: [Layout; 3],
}

/// What one access of a wave takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turns {
    /// With its conflicts.
    pub taken: u32,
    /// Without them: one for each group of lanes in which any is active.
    pub least: u32,
}

impl Banks {
    /// gfx90a and gfx942.
    pub const CDNA: Self = Self::serving(16);
    /// gfx11 and gfx12.
    pub const RDNA: Self = Self::serving(32);

    const fn serving(dwords: u32) -> Self {
        const fn layout(lanes: u32) -> Layout {
            Layout { lanes, banks: 32 }
        }
        let layouts = [layout(dwords), layout(dwords / 2), layout(dwords / 4)];
        Self { reads: layouts, writes: layouts }
    }

    /// The layout for `bytes` bytes a lane.
    pub fn layout(&self, kind: Kind, bytes: u32) -> Layout {
        let layouts = if kind == Kind::Read { self.reads } else { self.writes };
        match bytes {
            ..=4 => layouts[0],
            5..=8 => layouts[1],
            // No architecture has a faster path for reads of three dwords.
            9..=12 => self.writes[2],
            _ => layouts[2],
        }
    }

    /// Each group of lanes takes a turn for each dword of its busiest bank. An inactive lane has no address.
    pub fn turns(&self, kind: Kind, bytes: u32, addresses: &[Option<u64>]) -> Turns {
        let Layout { lanes, banks } = self.layout(kind, bytes);
        let last_byte = u64::from(bytes.saturating_sub(1));
        // Lanes that want the same dword share one access, but atomics must take turns.
        let shares = kind != Kind::Atomic;
        let mut turns = Turns::default();
        for group in addresses.chunks(lanes as usize) {
            let dwords = group.iter().flatten().flat_map(|at| at / 4..(at + last_byte) / 4 + 1);
            let busiest = match is_plainly_free(dwords.clone(), banks, shares) {
                true => group.iter().any(Option::is_some).into(),
                false => busiest(dwords.collect(), banks, shares),
            };
            turns.taken += busiest;
            turns.least += busiest.min(1);
        }
        turns
    }
}

/// Spares most accesses the sorting: whether no bank is needed twice, where a mask holds the banks.
fn is_plainly_free(mut dwords: impl Iterator<Item = u64>, banks: u32, shares: bool) -> bool {
    let (mut used, mut wanted) = (0u64, [0; u64::BITS as usize]);
    banks.is_power_of_two()
        && banks <= u64::BITS
        && dwords.all(|dword| {
            let bank = (dword & u64::from(banks - 1)) as usize;
            let is_free = used >> bank & 1 == 0 || shares && wanted[bank] == dword;
            (used, wanted[bank]) = (used | 1 << bank, dword);
            is_free
        })
}

/// The most dwords that one bank must serve.
fn busiest(mut dwords: Vec<u64>, banks: u32, shares: bool) -> u32 {
    if shares {
        dwords.sort_unstable();
        dwords.dedup();
    }
    let mut load = vec![0; banks as usize];
    dwords.iter().for_each(|dword| load[(dword % u64::from(banks)) as usize] += 1);
    load.into_iter().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stride_takes_as_many_turns_as_it_has_in_common_with_the_banks() {
        let taken = |kind, dwords: u64| {
            let addresses = Vec::from_iter((0..32).map(|lane| Some(4 * dwords * lane)));
            Banks::RDNA.turns(kind, 4, &addresses).taken
        };
        let strides = [0, 1, 2, 3, 12, 32, 33];
        assert_eq!(strides.map(|stride| taken(Kind::Read, stride)), [1, 1, 2, 1, 4, 32, 1]);
        assert_eq!(strides.map(|stride| taken(Kind::Atomic, stride)), [32, 1, 2, 1, 4, 32, 1]);
    }

    #[test]
    fn a_group_without_an_active_lane_takes_no_turn() {
        let mut addresses = [None; 64];
        (addresses[0], addresses[15], addresses[16]) = (Some(0), Some(128), Some(256));
        assert_eq!(Banks::CDNA.turns(Kind::Write, 4, &addresses), Turns { taken: 3, least: 2 });
    }
}
