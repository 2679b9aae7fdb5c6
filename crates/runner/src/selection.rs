//! Which cases a run takes: by name, tag and tier, and then by shard.

use std::str::FromStr;

use libtest_mimic::{Completion, Trial};
use rocspec_manifest::{Case, Tier};

use crate::results::Shard;
use crate::{Error, Options};

pub(crate) struct Selection<'a> {
    options: &'a Options,
    tier: Tier,
    pub shard: Option<Shard>,
}

impl<'a> Selection<'a> {
    /// What the flags leave open is taken from the variables of TheRock's CI.
    pub(crate) fn new(options: &'a Options) -> Result<Self, Error> {
        // Cargo's and CMake's runners list a shard and then ask for each of its cases by name, under
        // the same variables. Choosing again would leave most of them unrun, and green.
        let variable = |name| std::env::var(name).ok().filter(|_| !options.libtest.exact);
        let tier = options.tier.or(variable("TEST_TYPE").map(|name| tier_of_therock(&name)));
        let is_set = |value: &String| !value.is_empty();
        let inherited =
            [variable("SHARD_INDEX"), variable("TOTAL_SHARDS")].map(|value| value.filter(is_set));
        let shard = match (options.shard, inherited) {
            (Some(shard), _) => Some(shard),
            (None, [None, None]) => None,
            (None, values) => {
                let [index, total] = values.map(Option::unwrap_or_default);
                Some(
                    format!("{index}/{total}")
                        .parse()
                        .map_err(|_| Error::Shard { index, total })?,
                )
            }
        };
        Ok(Self { options, tier: tier.unwrap_or(Tier::Full), shard })
    }

    pub(crate) fn wants(&self, case: &Case) -> bool {
        let has_any = |tags: &[String]| case.tags().iter().any(|tag| tags.contains(tag));
        (self.options.tags.is_empty() || has_any(&self.options.tags))
            && !has_any(&self.options.skipped_tags)
            && case.tier() <= self.tier
            && !self.options.libtest.is_filtered_out(&listing(case))
    }
}

/// TheRock's own runner takes the `ffm-` forms too, and runs `quick` for any name that it does not know.
fn tier_of_therock(name: &str) -> Tier {
    let name = name.trim().to_lowercase();
    name.strip_prefix("ffm-").unwrap_or(&name).parse().unwrap_or(Tier::Quick)
}

/// A trial that is only listed or matched against the filters.
pub(crate) fn listing(case: &Case) -> Trial {
    Trial::ignorable_test(case.name(), || Ok(Completion::ignored()))
        .with_ignored_flag(case.skip_reason().is_some())
}

impl Shard {
    /// Deals the items out like cards, so that neighbours, which cost alike, go to different shards.
    pub(crate) fn of<T>(self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.index - 1).step_by(self.total).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, total)| index.trim().parse().ok().zip(total.trim().parse().ok()));
        match numbers {
            Some((index, total)) if (1..=total).contains(&index) => Ok(Self { index, total }),
            _ => Err("a shard is K/N, with K from 1 to N"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shards_of_any_split_are_disjoint_complete_and_even() {
        for (count, total) in (0..40).flat_map(|count| (1..45).map(move |total| (count, total))) {
            let all = Vec::from_iter(0..count);
            let shards: Vec<_> =
                (1..=total).map(|index| Shard { index, total }.of(all.clone())).collect();
            assert!(
                shards
                    .iter()
                    .all(|shard| (count / total..=count.div_ceil(total)).contains(&shard.len()))
            );
            let mut together = shards.concat();
            together.sort_unstable();
            assert_eq!(together, all);
        }
    }

    #[test]
    fn shards_count_from_one() {
        assert_eq!("2/3".parse(), Ok(Shard { index: 2, total: 3 }));
        for wrong in ["0/3", "4/3", "1/0", "1", "/2", "a/b"] {
            assert!(wrong.parse::<Shard>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn therocks_test_types_are_tiers() {
        let tiers = ["standard", "ffm-full", "", "nightly"].map(tier_of_therock);
        assert_eq!(tiers, [Tier::Standard, Tier::Full, Tier::Quick, Tier::Quick]);
    }
}
