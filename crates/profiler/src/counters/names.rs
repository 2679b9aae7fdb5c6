//! Which backend can supply a counter of some name.
//!
//! Cards differ in their counters, and only a card can list its own. So the software GPU takes a name
//! for a card's if it is a well-known one, or if it begins like one and is no slip of the pen.

use std::fmt::Write;

use rocspec_counts::{COUNTERS, Counter};
use wildmatch::WildMatch;

use super::Unavailable;

/// The parts of a chip, with whose names those of their counters begin.
const BLOCKS: &str = "CP CPC CPF EA GCEA GDS GL1A GL1C GL2A GL2C GRBM SPI SQ SQC TA TCA TCC TCP TD";

/// Counters of cards that are in common use, or whose names are close to those of others here.
const OF_CARDS: &str = "\
    GRBM_COUNT GRBM_GUI_ACTIVE FETCH_SIZE WRITE_SIZE TCC_HIT TCC_MISS TCC_REQ GL2C_HIT GL2C_MISS \
    SQ_CYCLES SQ_BUSY_CYCLES SQ_WAVE_CYCLES SQ_WAIT_ANY SQ_WAIT_INST_ANY SQ_WAIT_INST_LDS SQ_ITEMS \
    SQ_LDS_BANK_CONFLICT SQ_LDS_IDX_ACTIVE SQ_THREAD_CYCLES_VALU SQ_INSTS_GDS \
    FetchSize WriteSize L2CacheHit LDSBankConflict LdsBankConflict LDSInsts GDSInsts FlatLDSInsts \
    FlatVMemInsts VFetchInsts VWriteInsts VALUBusy SALUBusy VALUUtilization GPUBusy GPU_UTIL \
    MemUnitBusy MemUnitStalled MemWrites32B WriteUnitStalled ALUStalledByLDS OccupancyPercent \
    MeanOccupancyPerCU MeanOccupancyPerActiveCU AvgNumActiveThreads ValuIops MfmaFlops \
    TOTAL_16_OPS TOTAL_32_OPS TOTAL_64_OPS BANDWIDTH_EA WAVE_DEP_WAIT WAVE_ISSUE_WAIT WaveDuration \
    WaveDepWait WaveIssueWait WaveExec CU_NUM SE_NUM SIMD_NUM MAX_WAVE_SIZE";

/// How the names of AMD's other derived counters end.
const DERIVED: &str = "Util Rate Latency Cycles F16 F32 F64 _SIZE _32B";

/// How a counter's values for the parts of a chip can be folded.
const FOLDS: [&str; 4] = ["_sum", "_avr", "_min", "_max"];

/// For some counters of cards, the one of ours that answers the same question.
const AKIN: [(&str, &str); 4] = [
    ("FETCH_SIZE FetchSize", "SIM_CACHE_LINES_READ"),
    ("WRITE_SIZE WriteSize", "SIM_CACHE_LINES_WRITTEN"),
    ("SQ_LDS_BANK_CONFLICT LDSBankConflict LdsBankConflict", "SIM_LDS_BANK_CONFLICTS"),
    ("VALUUtilization AvgNumActiveThreads", "SIM_ACTIVE_LANES_PERCENT"),
];

/// Why a counter cannot be collected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    /// It is a card's, and this is the software GPU.
    #[error("`{0}` needs a card: {reason}{advice}", reason = Unavailable::Simulated, advice = advice(.0))]
    NeedsCard(String),
    /// It is one of our own, and this is a card.
    #[error("`{0}` is counted only by the software GPU")]
    NeedsSoftwareGpu(String),
    /// No backend has it. The nearest name is given too.
    #[error("there is no counter `{0}`; did you mean `{1}`?")]
    Unknown(String, &'static str),
}

fn advice(name: &str) -> String {
    let akin = AKIN.iter().find(|(theirs, _)| words(theirs).any(|it| it == name));
    akin.map_or(String::new(), |(_, ours)| format!("; the closest there is `{ours}`"))
}

/// The software GPU's counters that fit a glob, or else the glob itself.
pub fn expand(glob: &str) -> Vec<&str> {
    let pattern = WildMatch::new(glob);
    let names = COUNTERS.iter().map(|counter| counter.name).filter(|name| pattern.matches(name));
    let names = Vec::from_iter(names);
    if names.is_empty() { vec![glob] } else { names }
}

/// Whether `name` can be collected, as far as that is known without asking a card.
pub fn check_name(name: &str, is_simulated: bool) -> Result<(), NameError> {
    let is_own = name.to_uppercase().starts_with(Counter::OWN_PREFIX);
    match (Counter::named(name).is_some(), is_simulated) {
        (true, false) if is_own => Err(NameError::NeedsSoftwareGpu(name.into())),
        (true, _) => Ok(()),
        (false, false) if !is_own => Ok(()),
        (false, _) if !is_own && is_of_cards(name) => Err(NameError::NeedsCard(name.into())),
        (false, _) => Err(NameError::Unknown(name.into(), nearest(name).1)),
    }
}

fn is_of_cards(name: &str) -> bool {
    let stem = FOLDS.iter().find_map(|fold| name.strip_suffix(fold)).unwrap_or(name);
    let is_in_block =
        name.split_once('_').is_some_and(|(block, _)| words(BLOCKS).any(|it| it == block));
    let (distance, known) = nearest(stem);
    let is_slip = distance <= if stem.len() < 10 { 1 } else { 2 };
    known == stem || !is_slip && (is_in_block || words(DERIVED).any(|end| name.ends_with(end)))
}

/// The known name with the fewest edits from `name`, and their number. Letter case counts for none.
fn nearest(name: &str) -> (usize, &'static str) {
    // The distance is quadratic, and no counter's name is longer.
    let upper = name.chars().take(80).collect::<String>().to_uppercase();
    let known = COUNTERS.iter().map(|counter| counter.name).chain(words(OF_CARDS));
    let scored = known.map(|it| (strsim::osa_distance(&upper, &it.to_uppercase()), it));
    scored.min_by_key(|&(distance, it)| (distance, it != name)).unwrap_or_default()
}

fn words(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split_whitespace()
}

/// The software GPU's counters, each on a line with its meaning.
pub fn listing() -> String {
    let width = COUNTERS.iter().map(|counter| counter.name.len()).max().unwrap_or(0);
    COUNTERS.iter().fold(String::new(), |mut text, Counter { name, meaning, .. }| {
        let _ = writeln!(text, "{name:width$}  {meaning}");
        text
    })
}

#[cfg(test)]
mod tests {
    use super::NameError::*;
    use super::*;

    #[test]
    fn each_backend_lacks_the_others_counters() {
        for name in
            ["GRBM_COUNT", "TCC_HIT_sum", "TCP_TOTAL_READ", "MfmaUtil", "SQ_INSTS_GDS", "TCC_*"]
        {
            assert_eq!(check_name(name, true), Err(NeedsCard(name.into())));
            assert_eq!(check_name(name, false), Ok(()));
        }
        assert_eq!([true, false].map(|sim| check_name("SQ_WAVES", sim)), [Ok(()), Ok(())]);
        assert_eq!(check_name("SIM_BARRIERS", true), Ok(()));
        assert_eq!(check_name("SIM_BARRIERS", false), Err(NeedsSoftwareGpu("SIM_BARRIERS".into())));
    }

    #[test]
    fn a_slip_names_the_nearest_counter() {
        for (slip, meant) in [
            ("SQ_WAVS", "SQ_WAVES"),
            ("sq_waves", "SQ_WAVES"),
            ("SQ_INST_VALU", "SQ_INSTS_VALU"),
            ("GRBM_CUONT", "GRBM_COUNT"),
            ("TCC_HITS_sum", "TCC_HIT"),
            ("SIM_BANK_CONFLICTS", "SIM_LDS_BANK_CONFLICTS"),
        ] {
            assert_eq!(check_name(slip, true), Err(Unknown(slip.into(), meant)));
        }
        assert!(matches!(check_name("SIM_BARRIER", false), Err(Unknown(_, "SIM_BARRIERS"))));
    }

    #[test]
    fn the_manual_lists_every_counter() {
        let manual = include_str!("../../../../docs/counters.md");
        for Counter { name, meaning, .. } in COUNTERS {
            assert!(manual.contains(&format!("| `{name}` | {meaning} |")), "{name}");
        }
    }
}
