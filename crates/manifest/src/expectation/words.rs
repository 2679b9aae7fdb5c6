//! Expectations in words, for reports. Baselines are stored under these words, so they must stay.

use std::fmt;

use super::{Aggregate, Claim, Filter, Selection, Sequence};

impl fmt::Display for Aggregate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sum => formatter.write_str("sum"),
            Self::Min => formatter.write_str("min"),
            Self::Max => formatter.write_str("max"),
            Self::Mean => formatter.write_str("mean"),
            Self::Percentile(50) => formatter.write_str("median"),
            Self::Percentile(rank) => write!(formatter, "p{rank}"),
        }
    }
}

fn joined(items: &[impl fmt::Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.query {
            Some(derived) => {
                let words: Vec<_> = derived.text().split_whitespace().collect();
                write!(formatter, "sql {:?}", words.join(" "))?;
            }
            None => write!(formatter, "{} {}", self.kind.name, joined(&self.names, " or "))?,
        }
        if !self.filter.is_empty() {
            write!(formatter, " where {}", joined(&self.filter, " and "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => write!(formatter, "{} {}", field.field.name, field.condition),
            Self::Not(filters) => write!(formatter, "not ({})", joined(filters, " and ")),
            Self::Relation(relation) => {
                write!(formatter, "{} ({})", relation.kind.key(), relation.target)?;
                for field in &relation.same {
                    write!(formatter, " of the same {}", field.name)?;
                }
                relation
                    .share
                    .iter()
                    .try_for_each(|share| write!(formatter, " for a share {share}"))
            }
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(formatter, "count {count}"),
            Self::Each(filter) => write!(formatter, "each {filter}"),
            Self::Aggregate { function, field, condition } => {
                write!(formatter, "{function} of {} {condition}", field.name)
            }
            Self::Sequence(Sequence::Baseline) => formatter.write_str("the stored sequence"),
            Self::Sequence(Sequence::Globs(globs)) => {
                write!(formatter, "the sequence {}", joined(globs, ", "))
            }
        }
    }
}
