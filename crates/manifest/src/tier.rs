//! Tiers: how often a test is worth its time.

use std::str::FromStr;

/// The tiers of TheRock's CI. A run of one tier includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// For every change.
    #[default]
    Quick,
    /// For every merge.
    Standard,
    /// For every night.
    Comprehensive,
    /// Everything.
    Full,
}

impl Tier {
    pub(crate) const NAMES: [&str; 4] = ["quick", "standard", "comprehensive", "full"];
}

impl FromStr for Tier {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let tiers = Self::NAMES.into_iter().zip([
            Self::Quick,
            Self::Standard,
            Self::Comprehensive,
            Self::Full,
        ]);
        let found = tiers.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found
            .map(|(_, tier)| tier)
            .ok_or_else(|| format!("the tiers are {}", Self::NAMES.join(", ")))
    }
}
