//! Which counts an instruction adds to. As on a card, it counts even if no lane is active.

use rocspec_counts::{Count, Counts};
use rocspec_isa::Encoding;

use crate::Moment;

const MATRIX: [&str; 4] = ["v_mfma", "v_smfmac", "v_wmma", "v_swmmac"];
const BRANCHES: [&str; 5] = ["s_branch", "s_cbranch", "s_call", "s_setpc", "s_swappc"];
/// AMD counts the end of a wave as a message.
const MESSAGES: [&str; 2] = ["s_sendmsg", "s_endpgm"];
/// The sequencer's own instructions that share an encoding with scalar arithmetic.
const INTERNAL: [&str; 3] = ["s_wait", "s_barrier", "s_sleep"];

pub fn count(at: &Moment, counts: &mut Counts) {
    use Encoding::*;
    let instruction = at.instruction;
    let name = instruction.opcode.mnemonic();
    let is_one_of = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let mut add = |count, amount| counts[count] += amount;
    add(Count::Instructions, 1);
    match instruction.encoding {
        Sop1 | Sopk | Sopp if is_one_of(&BRANCHES) => add(Count::Branches, 1),
        Sop1 | Sopp if is_one_of(&MESSAGES) => add(Count::Messages, 1),
        Sop1 | Sopk if is_one_of(&INTERNAL) => {}
        Sopp => {}
        Sop1 | Sop2 | Sopc | Sopk => add(Count::Salu, 1),
        Smem => add(Count::Smem, 1),
        Ds => add(Count::Lds, 1),
        _ if name.starts_with("v_") => {
            add(Count::Valu, 1);
            add(Count::Matrix, is_one_of(&MATRIX).into());
            add(Count::ValuLanes, at.exec().count_ones().into());
            add(Count::ValuSlots, at.group.lanes as u64);
        }
        // A cache control moves no data.
        _ if !["_load", "_store", "_atomic"].iter().any(|verb| name.contains(verb)) => {}
        encoding => {
            // A load straight into the LDS has no destination.
            let reads = instruction.dst.is_some() || name.contains("_load");
            add(if reads { Count::VmemReads } else { Count::VmemWrites }, 1);
            add(Count::Flat, matches!(encoding, Flat | Global | Scratch).into());
        }
    }
}
