//! Compares our reading of words with LLVM's. Both give the same text and length, or both refuse,
//! or the case is one of the [`Outcome`]s that are exceptions.

use std::collections::{BTreeMap, BTreeSet};

use rocspec_isa::decode_for_wave;

use crate::llvm::{Reading, SEPARATOR, Target, Words, readings, refused_by_assembler};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Same,
    BothRefuse,
    /// We refuse, and LLVM prints an operand as a comment that calls it invalid.
    MarkedInvalid,
    /// We refuse, and LLVM prints text that its own assembler refuses.
    DoesNotAssemble,
    /// We refuse images, exports, interpolation and the loads of its parameters.
    Graphics,
    /// LLVM closes the magnitude of `v_cndmask_b32_dpp`'s second source one operand late.
    MisplacedBar,
    /// LLVM prints `v_nop` and `v_pipeflush` alike with a DPP word, without one and with a
    /// malformed one, so its text says nothing of their length.
    HiddenLength,
    /// LLVM's printer has no case for SDWA selection 7 or `dst_unused` 3 and may crash, so it is
    /// not asked.
    UndefinedSelection,
    Different,
}

/// The outcomes of all cases so far.
pub struct Comparison {
    target: Target,
    counts: BTreeMap<Outcome, usize>,
    /// One difference for each mnemonic.
    examples: BTreeMap<String, String>,
    /// The mnemonics that LLVM has printed, and whether we ever read the same.
    pub mnemonics: BTreeMap<String, bool>,
}

impl Comparison {
    pub fn new(target: Target) -> Self {
        Comparison {
            target,
            counts: BTreeMap::new(),
            examples: BTreeMap::new(),
            mnemonics: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, cases: impl IntoIterator<Item = Words>) {
        let target = self.target;
        self.add_read_by(cases, |words| ours(target, words));
    }

    /// With `read` in the decoder's place.
    pub fn add_read_by(
        &mut self,
        cases: impl IntoIterator<Item = Words>,
        read: impl Fn(&Words) -> Reading,
    ) {
        let target = self.target;
        let cut =
            |words: Words| [0, 1, 2].map(|at| if at < target.longest() { words[at] } else { 0 });
        let cases: BTreeSet<_> =
            cases.into_iter().map(cut).filter(|words| !words.contains(&SEPARATOR.0)).collect();
        let (unasked, cases): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|&words| has_undefined_selection(target, words));
        unasked.iter().for_each(|_| self.count(Outcome::UndefinedSelection));

        let mut refused = Vec::new();
        for (words, theirs) in cases.iter().zip(readings(target, &cases)) {
            let found = read(words);
            let outcome = judge(*words, &theirs, &found);
            if let (Some((text, _)), false) = (&theirs, outcome == Outcome::Graphics) {
                *self.mnemonics.entry(mnemonic(text).to_owned()).or_default() |=
                    outcome == Outcome::Same;
            }
            match (outcome, theirs, found) {
                (Outcome::Different, Some(theirs), None) => refused.push((words, theirs)),
                (Outcome::Different, theirs, found) => self.differ(words, theirs, found),
                _ => self.count(outcome),
            }
        }
        let texts = refused.iter().map(|(_, (text, _))| text.as_str());
        let nonsense = BTreeSet::from_iter(refused_by_assembler(target, texts));
        for (at, (words, theirs)) in refused.into_iter().enumerate() {
            if nonsense.contains(&at) {
                self.count(Outcome::DoesNotAssemble);
            } else {
                self.differ(words, Some(theirs), None);
            }
        }
    }

    fn count(&mut self, outcome: Outcome) {
        *self.counts.entry(outcome).or_default() += 1;
    }

    fn differ(&mut self, words: &Words, theirs: Reading, ours: Reading) {
        self.count(Outcome::Different);
        let name = theirs.as_ref().or(ours.as_ref()).map_or("", |(text, _)| mnemonic(text));
        self.examples
            .insert(name.to_owned(), format!("{words:08x?}: LLVM {theirs:?}, we {ours:?}"));
    }

    pub fn of(&self, outcome: Outcome) -> usize {
        self.counts.get(&outcome).copied().unwrap_or(0)
    }

    pub fn total(&self) -> usize {
        self.counts.values().sum()
    }

    pub fn exceptions(&self) -> usize {
        let plain = [Outcome::Same, Outcome::BothRefuse, Outcome::Different];
        self.total() - plain.map(|outcome| self.of(outcome)).iter().sum::<usize>()
    }

    #[track_caller]
    pub fn assert_agreement(&self, what: &str) {
        let summary = format!("{}, {what}: {} cases, {:?}", self.target, self.total(), self.counts);
        let shown = Vec::from_iter(self.examples.values().take(60).map(String::as_str));
        assert!(shown.is_empty(), "{summary}\n{}", shown.join("\n"));
        println!("{summary}");
    }
}

pub fn ours(Target(arch, wave_size): Target, words: &[u32]) -> Reading {
    decode_for_wave(arch, wave_size, words).ok().map(|found| (found.to_string(), found.size.into()))
}

fn mnemonic(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

fn judge(words: Words, theirs: &Reading, ours: &Reading) -> Outcome {
    const GRAPHICS: [&str; 7] =
        ["image_", "exp", "v_interp_", "lds_param_", "lds_direct_", "ds_param_", "ds_direct_"];
    match (theirs, ours) {
        (None, None) => Outcome::BothRefuse,
        _ if theirs == ours => Outcome::Same,
        (Some((text, _)), None) if GRAPHICS.iter().any(|name| text.starts_with(name)) => {
            Outcome::Graphics
        }
        (Some((text, _)), None) if text.contains("/*") => Outcome::MarkedInvalid,
        (Some((text, _)), _)
            if matches!(mnemonic(text), "v_nop" | "v_pipeflush") && announces_dpp(words) =>
        {
            Outcome::HiddenLength
        }
        (Some((text, size)), Some(ours)) if text.starts_with("v_cndmask_b32_dpp") => {
            let mended = text.replace(", vcc|", "|, vcc").replace(", vcc_lo|", "|, vcc_lo");
            if (mended, *size) == *ours { Outcome::MisplacedBar } else { Outcome::Different }
        }
        _ => Outcome::Different,
    }
}

fn announces_dpp([first, ..]: Words) -> bool {
    first >> 31 == 0 && matches!(first & 0x1ff, 233 | 234 | 250)
}

fn has_undefined_selection(Target(arch, _): Target, [first, second, _]: Words) -> bool {
    let all_set = |mask: &u32| second & mask == *mask;
    // A comparison has a register where the others select a part of the destination.
    let is_comparison = first >> 25 == 0b011_1110;
    !arch.is_rdna()
        && first & 0x8000_01ff == 0xf9
        && ([7 << 16, 7 << 24].iter().any(all_set)
            || (!is_comparison && [7 << 8, 3 << 11].iter().any(all_set)))
}
