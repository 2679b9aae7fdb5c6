//! Sets of ranks or iterations.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Whole numbers, written as in `0-3,8` or `[1, 2, [5-8]]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Numbers(Vec<RangeInclusive<u64>>);

impl Numbers {
    /// Whether `number` is one of them.
    pub fn contains(&self, number: u64) -> bool {
        self.0.iter().any(|range| range.contains(&number))
    }
}

impl FromStr for Numbers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |item: &str| {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            match (first.parse(), last.parse()) {
                (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
                _ => Err(format!("`{item}` is neither a number nor a rising range such as 2-5")),
            }
        };
        let tight = Vec::from_iter(text.split('-').map(str::trim)).join("-");
        let items = tight.split(['[', ']', ',', ' ']).filter(|item| !item.is_empty());
        let ranges = items.map(range).collect::<Result<Vec<_>, _>>()?;
        if ranges.is_empty() { Err("it holds no number".into()) } else { Ok(Self(ranges)) }
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |range: &RangeInclusive<u64>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        f.write_str(&Vec::from_iter(self.0.iter().map(item)).join(","))
    }
}
