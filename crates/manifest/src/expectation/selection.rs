//! Reads selectors, `where` tables and the targets of relations.

use rocspec_trace::rows::{Field, Kind, Placement, Unit, kinds};
use rocspec_trace::sql::Derived;

use super::{FieldCondition, Filter, Relation, RelationKind, Selection};
use crate::error::{Problem, Problems};
use crate::node::{Entry, Node, NodeValue, Table};
use crate::{Condition, Glob, NumberCondition, Span, keys, nearest};

/// The keys that pick a kind of row.
pub(crate) fn selectors() -> impl Iterator<Item = &'static str> {
    kinds::ALL.iter().map(|kind| kind.name).chain(["sql"])
}

/// The column and description of the field that `name` names.
pub(super) fn field(
    kind: &Kind,
    name: &str,
    span: Span,
) -> Result<(usize, &'static Field), Problem> {
    kind.field(name).ok_or_else(|| {
        let what = format!("{} field", kind.name);
        Problem::unknown(span, &what, name, kind.fields().map(|field| field.name))
    })
}

impl Selection {
    /// Reads the selector and the `where` of `table`. `explained` says that a misspelt key was
    /// reported already, which is then the likely reason for a missing selector.
    pub(super) fn parse(
        table: &Table,
        span: Span,
        explained: bool,
        problems: &mut Problems,
    ) -> Option<Self> {
        let mut found = table.0.iter().filter(|entry| selectors().any(|key| key == entry.key));
        let Some(selector) = found.next() else {
            if !explained {
                let known = selectors().collect::<Vec<_>>().join(", ");
                problems
                    .add(Problem::new(span, "no selector").help(format!("add one of: {known}")));
            }
            return None;
        };
        for second in found {
            let message =
                format!("`{}` is a second selector beside `{}`", second.key, selector.key);
            problems.add(Problem::new(second.key_span, message).help("write two expectations"));
        }
        let (kind, query, names) = match kinds::by_name(&selector.key) {
            Some(kind) => (kind, None, problems.keep(names(kind, &selector.node))),
            None => {
                let derived = problems.keep(query(&selector.node))?;
                (&derived.kind, Some(derived), Some(vec![Glob::new("*")]))
            }
        };
        let filter = table.get("where").map_or_else(Vec::new, |node| {
            let filter = Filter::parse_table(kind, node, problems);
            if filter.iter().any(Filter::uses_baseline) {
                problems.add(Problem::new(node.span, "`baseline` cannot narrow a selection"));
            }
            filter
        });
        Some(Self { span: selector.span(), kind, query, names: names?, filter })
    }

    /// Reads a marker glob, or a table with a selector, `where` and the `extra_keys`.
    pub(super) fn parse_target(
        node: &Node,
        extra_keys: &[&'static str],
        problems: &mut Problems,
    ) -> Option<Self> {
        let NodeValue::Table(table) = &node.value else {
            let names = problems.keep(names(&kinds::MARKER, node))?;
            return Some(Self {
                span: node.span,
                kind: &kinds::MARKER,
                query: None,
                names,
                filter: Vec::new(),
            });
        };
        let known: Vec<_> =
            selectors().chain(["where"]).chain(extra_keys.iter().copied()).collect();
        let before = problems.count();
        table.refuse_unknown(&known, problems);
        Self::parse(table, node.span, problems.count() > before, problems)
    }
}

fn query(node: &Node) -> Result<&'static Derived, Problem> {
    let NodeValue::Query(text, words) = &node.value else { return Err(node.expected("a query")) };
    Derived::get(text, words.iter()).map_err(|error| Problem::new(node.span, error.to_string()))
}

fn names(kind: &Kind, node: &Node) -> Result<Vec<Glob>, Problem> {
    let known = kind.known_names.map(|names| names());
    let glob = |item: &Node| {
        let glob = Glob::new(item.word().map_err(|_| item.expected("a glob"))?);
        match &known {
            Some(known) if !known.iter().any(|name| glob.matches(name)) => {
                let nearest = nearest(glob.as_str(), known.iter().copied(), 3).join(", ");
                Err(Problem::new(item.span, format!("{glob} fits no known {} name", kind.name))
                    .help(format!("the nearest are: {nearest}")))
            }
            _ => Ok(glob),
        }
    };
    node.some_items()?.iter().map(glob).collect()
}

impl Filter {
    fn parse_table(kind: &'static Kind, node: &Node, problems: &mut Problems) -> Vec<Self> {
        let entries = problems.keep(node.some_entries()).unwrap_or_default();
        entries.iter().filter_map(|entry| Self::parse(kind, entry, problems)).collect()
    }

    /// Reads one entry of `where` or `each`.
    pub(super) fn parse(
        kind: &'static Kind,
        entry: &Entry,
        problems: &mut Problems,
    ) -> Option<Self> {
        if entry.key == "not" {
            let filters = Self::parse_table(kind, &entry.node, problems);
            if filters.iter().any(Self::uses_baseline) {
                let problem = Problem::new(entry.node.span, "`baseline` cannot stand inside `not`");
                problems.add(problem.help("turn the comparison round"));
            }
            return Some(Self::Not(filters));
        }
        if let Some(relation) = RelationKind::from_key(&entry.key) {
            let relation = Relation::parse(relation, kind, entry, problems)?;
            return Some(Self::Relation(Box::new(relation)));
        }
        let Some((column, field)) = kind.field(&entry.key) else {
            let fields = kind.fields().map(|field| field.name);
            let known = fields.chain(RelationKind::ALL.map(RelationKind::key)).chain(["not"]);
            let what = format!("{} field", kind.name);
            problems.add(Problem::unknown(entry.key_span, &what, &entry.key, known));
            return None;
        };
        let condition = problems.keep(Condition::parse(&entry.node, field.unit))?;
        Some(Self::Field(FieldCondition { column, field, condition }))
    }
}

impl Relation {
    fn parse(
        kind: RelationKind,
        subject: &'static Kind,
        entry: &Entry,
        problems: &mut Problems,
    ) -> Option<Self> {
        let target = Selection::parse_target(&entry.node, &keys::names(keys::TARGET), problems)?;
        if let Some(untimed) =
            [subject, target.kind].into_iter().find(|kind| kind.placement == Placement::Untimed)
        {
            let message = format!("{} rows have no place in time to relate", untimed.name);
            problems.add(Problem::new(entry.key_span, message));
            return None;
        }
        if kind == RelationKind::Parent && *target.kind != kinds::MARKER {
            problems
                .add(Problem::new(target.span, "a parent is always a marker").help("use `inside`"));
        }
        let empty = Table::default();
        let table = entry.node.table().unwrap_or(&empty);
        let same = table.read("same", problems, |node| {
            let shared = node.some_items()?.iter().map(|item| {
                field(target.kind, item.text()?, item.span)?;
                Ok(field(subject, item.text()?, item.span)?.1)
            });
            shared.collect()
        });
        let share = table.read("share", problems, |node| match kind {
            RelationKind::Overlaps => constant(node),
            _ => Err(Problem::new(node.span, "only `overlaps` takes a `share`")),
        });
        Some(Self { kind, target, same: same.unwrap_or_default(), share })
    }
}

fn constant(node: &Node) -> Result<NumberCondition, Problem> {
    let condition = NumberCondition::parse(node, Unit::Count)?;
    if condition.uses_baseline() {
        return Err(Problem::new(node.span, "a `share` has no baseline"));
    }
    Ok(condition)
}
