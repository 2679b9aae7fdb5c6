//! Reads one item of `expect`.

use rocspec_trace::rows::{Field, Kind, Unit};

use super::selection::{field, selectors};
use super::{
    Aggregate, Assertion, Claim, Expectation, Filter, Group, Per, RelationKind, RowExpectation,
    Selection, Sequence,
};
use crate::error::{Problem, Problems};
use crate::node::{Entry, Node, Table};
use crate::{Glob, NumberCondition, Spanned, keys};

impl Expectation {
    pub(crate) fn parse(node: &Node, problems: &mut Problems) -> Option<Self> {
        let table = problems.keep(node.table())?;
        let Some(any) = table.entry("any") else {
            return RowExpectation::parse(table, node, problems)
                .map(|rows| Self::Rows(Box::new(rows)));
        };
        if let Some(other) = table.0.iter().find(|entry| entry.key != "any") {
            let message = format!("`{}` cannot stand beside `any`", other.key);
            problems
                .add(Problem::new(other.key_span, message).help("move it into each alternative"));
        }
        let items = problems.keep(any.node.some_items())?;
        let value = items.iter().filter_map(|item| Self::parse(item, problems)).collect();
        Some(Self::Any(Spanned { value, span: any.key_span }))
    }
}

impl RowExpectation {
    fn parse(table: &Table, node: &Node, problems: &mut Problems) -> Option<Self> {
        let explained = refuse_unknown_keys(table, problems);
        let selection = Selection::parse(table, node.span, explained, problems)?;
        let ratio_to =
            table.get("ratio_to").and_then(|node| Selection::parse_target(node, &[], problems));
        let mut this = Self { selection, assertions: Vec::new(), per: None, ratio_to };
        let before = problems.count();
        for entry in &table.0 {
            this.read_assertions(entry, problems);
        }
        if let Some(entry) = table.entry("per") {
            let per = problems.keep(this.read_per(&entry.node));
            this.per = per.map(|value| Spanned { value, span: entry.span() });
        }
        if problems.count() == before {
            problems.keep(this.refuse_empty_claims(table));
        }
        Some(this)
    }

    fn read_assertions(&mut self, entry: &Entry, problems: &mut Problems) {
        let kind = self.selection.kind;
        let at = |entry: &Entry, value| Assertion { value, span: entry.span() };
        let each = |entry: &Entry, problems: &mut Problems| {
            Filter::parse(kind, entry, problems).map(|filter| at(entry, Claim::Each(filter)))
        };
        match entry.key.as_str() {
            "count" => {
                let count = problems.keep(NumberCondition::parse(&entry.node, Unit::Count));
                self.assertions.extend(count.map(|count| at(entry, Claim::Count(count))));
            }
            "sequence" => {
                let sequence = problems.keep(sequence(&entry.node));
                self.assertions.extend(sequence.map(|names| at(entry, Claim::Sequence(names))));
            }
            "each" => {
                let entries = problems.keep(entry.node.some_entries()).unwrap_or_default();
                self.assertions.extend(entries.iter().filter_map(|entry| each(entry, problems)));
            }
            key if key == "closed" || RelationKind::from_key(key).is_some() => {
                self.assertions.extend(each(entry, problems));
            }
            key => {
                let Some(function) = Aggregate::from_key(key) else { return };
                for entry in problems.keep(entry.node.some_entries()).unwrap_or_default() {
                    let claim = problems.keep(self.read_aggregate(function, entry));
                    self.assertions.extend(claim.map(|claim| at(entry, claim)));
                }
            }
        }
    }

    fn read_aggregate(&self, function: Aggregate, entry: &Entry) -> Result<Claim, Problem> {
        let field = self.shared_field(entry)?;
        if matches!(field.unit, Unit::Text | Unit::Bool) {
            let message = format!("`{}` is not a number, so it has no {function}", field.name);
            return Err(Problem::new(entry.key_span, message));
        }
        let unit = if self.ratio_to.is_some() { Unit::Count } else { field.unit };
        Ok(Claim::Aggregate {
            function,
            field,
            condition: NumberCondition::parse(&entry.node, unit)?,
        })
    }

    /// The field that `entry` names, which the rows of `ratio_to` must have too.
    fn shared_field(&self, entry: &Entry) -> Result<&'static Field, Problem> {
        let lookup = |kind: &Kind| field(kind, &entry.key, entry.key_span).map(|(_, field)| field);
        let own = lookup(self.selection.kind)?;
        self.ratio_to.as_ref().map_or(Ok(own), |target| lookup(target.kind).and(Ok(own)))
    }

    fn read_per(&self, node: &Node) -> Result<Per, Problem> {
        let [entry] = node.some_entries()? else {
            return Err(Problem::new(node.span, "`per` splits by one field"));
        };
        let group = if entry.key != "inside" {
            Group::Field(self.shared_field(entry)?)
        } else if self.selection.inside().is_some() {
            Group::Inside
        } else {
            return Err(Problem::new(entry.key_span, "there is no range to split by")
                .help("add `where = { inside = \"...\" }`"));
        };
        Ok(Per { group, count: NumberCondition::parse(&entry.node, Unit::Count)? })
    }

    /// Refuses what would hold whatever the trace is, or would be ignored.
    fn refuse_empty_claims(&self, table: &Table) -> Result<(), Problem> {
        let is_figure = |assertion: &Assertion| {
            matches!(assertion.value, Claim::Count(_) | Claim::Aggregate { .. })
        };
        if let Some(ratio) = table.entry("ratio_to") {
            if self.assertions.iter().any(is_figure) {
                return Ok(());
            }
            return Err(Problem::new(ratio.key_span, "`ratio_to` has nothing to divide")
                .help("add `count` or an aggregate such as `sum`"));
        }
        let others = (self.assertions.iter())
            .filter(|assertion| !matches!(assertion.value, Claim::Count(_)))
            .map(|assertion| assertion.span);
        match others.chain(self.per.as_ref().map(|per| per.span)).next() {
            Some(span) if self.count().is_some_and(NumberCondition::is_only_zero) => {
                Err(Problem::new(span, "beside `count = 0`, this would be asserted of no row")
                    .help("to narrow the selection, move it into `where`"))
            }
            _ => Ok(()),
        }
    }
}

/// Returns whether there was an unknown key.
fn refuse_unknown_keys(table: &Table, problems: &mut Problems) -> bool {
    let known: Vec<_> = selectors().chain(keys::names(keys::EXPECTATION)).collect();
    let is_known = |key: &str| known.contains(&key) || Aggregate::from_key(key).is_some();
    let kind = table.0.iter().find_map(|entry| rocspec_trace::rows::kinds::by_name(&entry.key));
    let before = problems.count();
    for entry in table.0.iter().filter(|entry| !is_known(&entry.key)) {
        let key = &entry.key;
        let problem = Problem::unknown(entry.key_span, "key", key, known.iter().copied());
        problems.add(match kind.and_then(|kind| kind.field(key)) {
            Some(_) => problem.help(format!("`{key}` is a field: put it in `each` or `where`")),
            None => problem,
        });
    }
    problems.count() > before
}

fn sequence(node: &Node) -> Result<Sequence, Problem> {
    if node.word().is_ok_and(|word| word == "baseline") {
        return Ok(Sequence::Baseline);
    }
    node.some_items()?;
    Ok(Sequence::Globs(node.words()?.iter().map(|word| Glob::new(word)).collect()))
}
