//! Conditions on one value: `3`, `">= 2"`, `"2..=5"`, `"10us +- 5%"`, a glob, or a list of them.

use std::cmp::Ordering;
use std::fmt;

use rocspec_trace::rows::Unit;

use crate::Glob;
use crate::error::Problem;
use crate::node::Node;
use crate::quantity::{Dimension, Quantity};

/// A condition on a field. It holds if any of its alternatives does.
#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// On a number.
    Number(NumberCondition),
    /// On a text.
    Text(Vec<TextPattern>),
    /// On a truth value.
    Bool(Vec<bool>),
    /// On a column of a query, which may hold either: as it reads for numbers, and for texts.
    Mixed(Option<NumberCondition>, Vec<TextPattern>),
}

/// What a text must look like.
#[derive(Debug, Clone, PartialEq)]
pub enum TextPattern {
    /// A glob.
    Glob(Glob),
    /// `== text`, for texts that hold `*` or `?`.
    Exact(String),
}

impl Condition {
    pub(crate) fn parse(node: &Node, unit: Unit) -> Result<Self, Problem> {
        let items = node.some_items()?.iter();
        match unit {
            Unit::Text => items.map(TextPattern::parse).collect::<Result<_, _>>().map(Self::Text),
            Unit::Bool => {
                let truths = items.map(|item| item.parsed("true or false"));
                truths.collect::<Result<_, _>>().map(Self::Bool)
            }
            Unit::Mixed => {
                match (NumberCondition::parse(node, unit), Self::parse(node, Unit::Text)) {
                    (number, Ok(Self::Text(patterns))) => Ok(Self::Mixed(number.ok(), patterns)),
                    (number, _) => number.map(Self::Number),
                }
            }
            _ => NumberCondition::parse(node, unit).map(Self::Number),
        }
    }

    /// Whether `text` fits. A condition on another type never does.
    pub fn holds_for_text(&self, text: &str) -> bool {
        let fits = |pattern: &TextPattern| match pattern {
            TextPattern::Glob(glob) => glob.matches(text),
            TextPattern::Exact(exact) => exact == text,
        };
        matches!(self, Self::Text(patterns) | Self::Mixed(_, patterns) if patterns.iter().any(fits))
    }

    /// The condition, if it is one on numbers.
    pub fn on_numbers(&self) -> Option<&NumberCondition> {
        match self {
            Self::Number(number) | Self::Mixed(Some(number), _) => Some(number),
            _ => None,
        }
    }

    /// Whether it compares with a stored value.
    pub fn uses_baseline(&self) -> bool {
        self.on_numbers().is_some_and(NumberCondition::uses_baseline)
    }
}

impl TextPattern {
    fn parse(node: &Node) -> Result<Self, Problem> {
        let text = node.word()?;
        if text.starts_with("!= ") {
            return Err(Problem::new(node.span, "`!=` compares numbers, and this field is text")
                .help("put the condition inside `not = { ... }`"));
        }
        Ok(match text.strip_prefix("== ") {
            Some(exact) => Self::Exact(exact.to_owned()),
            None => Self::Glob(Glob::new(text)),
        })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let alternatives: Vec<String> = match self {
            Self::Number(number) | Self::Mixed(Some(number), _) => return number.fmt(formatter),
            Self::Bool(truths) => truths.iter().map(|truth| format!("= {truth}")).collect(),
            Self::Text(patterns) | Self::Mixed(None, patterns) => (patterns.iter())
                .map(|pattern| match pattern {
                    TextPattern::Glob(glob) => format!("= {glob}"),
                    TextPattern::Exact(exact) => format!("== {exact:?}"),
                })
                .collect(),
        };
        formatter.write_str(&alternatives.join(" or "))
    }
}

/// A condition on a count, a time in nanoseconds, a size in bytes or a ratio.
#[derive(Debug, Clone, PartialEq)]
pub struct NumberCondition {
    alternatives: Vec<Comparison>,
    text: String,
}

#[derive(Debug, Clone, PartialEq)]
enum Comparison {
    /// The value compares to the quantity in one of these ways.
    Ordered(&'static [Ordering], Quantity),
    Between {
        low: Quantity,
        high: Quantity,
        inclusive: bool,
    },
    Near {
        centre: Quantity,
        tolerance: Quantity,
        relative: bool,
    },
}

/// Longer operators come first, so that `<=` is not read as `<`.
const OPERATORS: &[(&str, &[Ordering])] = &[
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("==", &[Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
    ("=", &[Ordering::Equal]),
    ("", &[Ordering::Equal]),
];

impl NumberCondition {
    pub(crate) fn parse(node: &Node, unit: Unit) -> Result<Self, Problem> {
        let dimension = match unit {
            Unit::Mixed => {
                let or_as = |unit| move |first| Self::parse(node, unit).map_err(|_| first);
                let plain = Self::parse(node, Unit::Count);
                return plain.or_else(or_as(Unit::Nanoseconds)).or_else(or_as(Unit::Bytes));
            }
            Unit::Nanoseconds | Unit::Microseconds => Dimension::TIME,
            Unit::Bytes => Dimension::SIZE,
            _ => Dimension::PLAIN,
        };
        let mut alternatives = Vec::new();
        let mut texts = Vec::new();
        for item in node.some_items()? {
            let text = item.word().map_err(|_| item.expected("a number or a condition"))?.trim();
            let comparison = Comparison::parse(text, dimension);
            let comparison = comparison.map_err(|cause| Problem::new(item.span, cause))?;
            texts.push(comparison.describe(text));
            alternatives.push(comparison);
        }
        Ok(Self { alternatives, text: texts.join(" or ") })
    }

    /// Whether `value` fits. `baseline` matters only where [`Self::uses_baseline`] says so.
    pub fn holds(&self, value: f64, baseline: f64) -> bool {
        self.alternatives.iter().any(|comparison| comparison.holds(value, baseline))
    }

    /// Whether it compares with a stored value.
    pub fn uses_baseline(&self) -> bool {
        self.alternatives.iter().any(Comparison::uses_baseline)
    }

    /// Whether a count of 0 fits, even beside a baseline that is not 0.
    pub fn allows_zero(&self) -> bool {
        self.holds(0.0, 1.0)
    }

    /// Whether 0 is the only count that fits, as in `0`, `"< 1"` or `"<= 0"`.
    pub(crate) fn is_only_zero(&self) -> bool {
        self.allows_zero() && self.alternatives.iter().all(Comparison::is_below_one)
    }
}

impl fmt::Display for NumberCondition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Comparison {
    fn parse(text: &str, dimension: Dimension) -> Result<Self, String> {
        let quantity = |text| Quantity::parse(text, dimension);
        if let Some((centre, tolerance)) = text.split_once("+-").or(text.split_once('±')) {
            let relative = tolerance.ends_with('%');
            let tolerance =
                Quantity::parse(tolerance, if relative { Dimension::PLAIN } else { dimension })?;
            if tolerance.value(0.0) < 0.0 {
                return Err("a tolerance cannot be negative".to_owned());
            }
            return Ok(Self::Near { centre: quantity(centre)?, tolerance, relative });
        }
        if let Some((low, high)) = text.split_once("..") {
            let inclusive = high.starts_with('=');
            let (low, high) = (quantity(low)?, quantity(&high[usize::from(inclusive)..])?);
            if low.value(f64::NAN) > high.value(f64::NAN) {
                return Err(format!("the range `{text}` is empty"));
            }
            return Ok(Self::Between { low, high, inclusive });
        }
        let (rest, orderings) = (OPERATORS.iter())
            .find_map(|(operator, orderings)| Some((text.strip_prefix(operator)?, *orderings)))
            .unwrap_or((text, &[]));
        Ok(Self::Ordered(orderings, quantity(rest)?))
    }

    /// `text` as it reads after the name of a field.
    fn describe(&self, text: &str) -> String {
        match self {
            Self::Between { .. } => format!("in {text}"),
            _ if text.starts_with(['<', '>', '=', '!']) => text.to_owned(),
            Self::Ordered(_, quantity)
                if text.contains(['*', '+', '/']) && !text.contains(char::is_alphabetic) =>
            {
                format!("= {text} = {}", quantity.value(f64::NAN))
            }
            _ => format!("= {text}"),
        }
    }

    fn holds(&self, value: f64, baseline: f64) -> bool {
        let at_least = |low| compare(value, low).is_some_and(Ordering::is_ge);
        let at_most = |high| compare(value, high).is_some_and(Ordering::is_le);
        match self {
            Self::Ordered(orderings, quantity) => compare(value, quantity.value(baseline))
                .is_some_and(|ordering| orderings.contains(&ordering)),
            Self::Between { low, high, inclusive } => {
                let high = high.value(baseline);
                at_least(low.value(baseline)) && at_most(high) && (*inclusive || !at_least(high))
            }
            Self::Near { centre, tolerance, relative } => {
                let centre = centre.value(baseline);
                let reach = tolerance.value(baseline) * if *relative { centre.abs() } else { 1.0 };
                at_least(centre - reach) && at_most(centre + reach)
            }
        }
    }

    fn uses_baseline(&self) -> bool {
        match self {
            Self::Ordered(_, quantity) => quantity.uses_baseline(),
            Self::Between { low: a, high: b, .. } | Self::Near { centre: a, tolerance: b, .. } => {
                a.uses_baseline() || b.uses_baseline()
            }
        }
    }

    fn is_below_one(&self) -> bool {
        let bound = match self {
            Self::Ordered(orderings, _) if orderings.contains(&Ordering::Greater) => return false,
            Self::Ordered(_, bound) => bound,
            Self::Between { high, .. } => high,
            Self::Near { centre, .. } => centre,
        };
        bound.value(f64::NAN) <= 1.0 && !self.holds(1.0, f64::NAN)
    }
}

/// Compares as decimals would: `1.1us` is 1100 ns, although the product is off in its last bit.
fn compare(a: f64, b: f64) -> Option<Ordering> {
    let both_whole = a.fract() == 0.0 && b.fract() == 0.0;
    if !both_whole && (a - b).abs() <= 4.0 * f64::EPSILON * a.abs().min(b.abs()) {
        return Some(Ordering::Equal);
    }
    a.partial_cmp(&b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::node::NodeValue;

    fn parse(text: &str, unit: Unit) -> Result<NumberCondition, Problem> {
        let node = Node { span: (0..0).into(), value: NodeValue::Text(text.to_owned()) };
        NumberCondition::parse(&node, unit)
    }

    #[track_caller]
    fn check(text: &str, unit: Unit, fitting: &[f64], others: &[f64]) {
        let condition = parse(text, unit).unwrap();
        for &value in fitting {
            assert!(condition.holds(value, 100.0), "{value} should fit {text}");
        }
        for &value in others.iter().chain(&[f64::NAN]) {
            assert!(!condition.holds(value, 100.0), "{value} should not fit {text}");
        }
    }

    #[test]
    fn operators_hold_on_their_side_of_the_bound() {
        check("21891 * 3", Unit::Count, &[65673.0], &[65672.0, 65674.0]);
        check("2 + 3 * (4 - 1) / 9 - -1", Unit::Count, &[4.0], &[2.0]);
        check(">= 2", Unit::Count, &[2.0, 3.0], &[1.0]);
        check("> 2", Unit::Count, &[3.0], &[2.0]);
        check("!= 0", Unit::Count, &[-1.0, 1.0], &[0.0]);
        check("2..=5", Unit::Count, &[2.0, 5.0], &[1.0, 6.0]);
        check("2..5", Unit::Count, &[2.0, 4.0], &[5.0]);
        check("0 +- 16", Unit::Count, &[-16.0, 16.0], &[17.0]);
        check("55%", Unit::Count, &[0.55], &[55.0]);
        check("<= baseline * 1.1", Unit::Nanoseconds, &[110.0], &[111.0]);
    }

    #[test]
    fn units_scale_to_nanoseconds_and_bytes() {
        check("< 5ms", Unit::Nanoseconds, &[4_999_999.0], &[5e6]);
        check("1.1us", Unit::Nanoseconds, &[1100.0], &[1101.0]);
        check("10us +- 5%", Unit::Nanoseconds, &[9500.0, 10500.0], &[9499.0, 10501.0]);
        check("(1 + 2) ms + 1e3 ns", Unit::Nanoseconds, &[3_001_000.0], &[3e6]);
        check("4 * 1KiB + 8", Unit::Bytes, &[4104.0], &[4008.0]);
        check("1kB", Unit::Bytes, &[1000.0], &[1024.0]);
    }

    #[test]
    fn nonsense_is_refused() {
        let deep = "(".repeat(1000) + "1";
        for text in
            ["", "5 apples", "1 / 0", "5..=2", "(1", "5ms", "1,000", "1 +- -1", "nan", &deep]
        {
            assert!(parse(text, Unit::Count).is_err(), "{text}");
        }
        for text in ["< 5", "5KiB", "1ms + 1", "1ms * 1ms", "10us +- 1"] {
            assert!(parse(text, Unit::Nanoseconds).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_condition_that_reads_is_false_of_nan(text in "([0-9().*/+=<>% -]|ms|µs|e|0x|baseline){0,8}") {
            if let Ok(condition) = parse(&text, Unit::Bytes) {
                prop_assert!(!condition.holds(f64::NAN, 1.0));
            }
        }
    }
}
