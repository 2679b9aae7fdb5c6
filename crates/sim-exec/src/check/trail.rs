//! Places in the code. Without optimisation even `__syncthreads` is a call, so an instruction's
//! address alone would neither tell two barriers apart nor lead to the user's own line.

use rocspec_isa::Opcode;
use rustc_hash::FxHashMap;

use crate::Moment;
use crate::scalar::Scalar;

/// Calls beyond this depth count as part of their caller, which bounds the sites of a recursion.
const MAX_DEPTH: usize = 12;

/// An instruction, as reached through certain calls. Sites are numbered from 0 in each work-group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Site(pub u32);

struct Call {
    site: Site,
    return_address: u64,
}

pub struct Trails {
    /// For each site, the call that it is in and its address.
    sites: Vec<(Option<Site>, u64)>,
    numbers: FxHashMap<(Option<Site>, u64), Site>,
    /// For each wave, the calls that have not returned.
    stacks: Vec<Vec<Call>>,
}

impl Trails {
    pub fn new(waves: usize) -> Self {
        let stacks = (0..waves).map(|_| Vec::new()).collect();
        Self { sites: Vec::new(), numbers: FxHashMap::default(), stacks }
    }

    pub fn site(&mut self, at: &Moment) -> Site {
        let stack = &self.stacks[at.wave];
        let key = (stack[..stack.len().min(MAX_DEPTH)].last().map(|call| call.site), at.pc);
        *self.numbers.entry(key).or_insert_with(|| {
            self.sites.push(key);
            Site(self.sites.len() as u32 - 1)
        })
    }

    pub fn follow_calls(&mut self, at: &Moment) {
        match at.instruction.opcode {
            Opcode::SSwappcB64 | Opcode::SCallB64 => {
                let return_address = at.pc + u64::from(at.instruction.size);
                let site = self.site(at);
                self.stacks[at.wave].push(Call { site, return_address });
            }
            // Long branches and tail calls use it too.
            Opcode::SSetpcB64 => {
                let target = Scalar::of(at.instruction.src[0]).ok().map(|to| to.read(at.registers));
                self.stacks[at.wave].pop_if(|call| Some(call.return_address) == target);
            }
            _ => {}
        }
    }

    /// The instruction's address, and then those of its calls.
    pub fn addresses(&self, site: Site) -> Vec<u64> {
        let entry = |site: Site| self.sites[site.0 as usize];
        let entries = std::iter::successors(Some(entry(site)), |(call, _)| call.map(entry));
        entries.map(|(_, address)| address).collect()
    }

    /// Whether `site` would come after `other` if every call were inlined.
    pub fn stands_after(&self, site: Site, other: Site) -> bool {
        self.addresses(site).iter().rev().gt(self.addresses(other).iter().rev())
    }
}
