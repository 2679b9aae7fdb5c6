//! A TOML document in which every key and value knows its place.
//!
//! Serde's derives stop at the first error and cannot put off reading a string until its `{words}`
//! are known, so manifests are read from this tree instead.

use toml::de::{DeTable, DeValue};

use crate::Span;
use crate::error::{Problem, Problems};
use crate::template::Words;

#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub span: Span,
    pub value: NodeValue,
}

#[derive(Debug, Clone)]
pub(crate) enum NodeValue {
    Text(String),
    /// In decimal, as it would replace a `{word}`.
    Number(String),
    Bool(bool),
    List(Vec<Node>),
    Table(Table),
    /// The text of an `sql` selector, with the words that are bound to it and not pasted in.
    Query(String, Words),
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    /// From the key to the end of the value.
    pub(crate) fn span(&self) -> Span {
        Span { start: self.key_span.start, end: self.node.span.end.max(self.key_span.end) }
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Table(pub Vec<Entry>);

impl Table {
    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        let document = DeTable::parse(text).map_err(|error| {
            Problem::new(error.span().unwrap_or(0..0).into(), error.message().trim())
        })?;
        Self::convert(document.into_inner())
    }

    fn convert(table: DeTable<'_>) -> Result<Self, Problem> {
        let entries = table.into_iter().map(|(key, value)| {
            let node = Node::convert(value)?;
            Ok(Entry { key_span: key.span().into(), key: key.into_inner().into_owned(), node })
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.key == key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// The value of `key` as `reader` reads it; `None` if it is absent or wrong.
    pub(crate) fn read<'a, T>(
        &'a self,
        key: &str,
        problems: &mut Problems,
        reader: impl FnOnce(&'a Node) -> Result<T, Problem>,
    ) -> Option<T> {
        problems.keep(reader(self.get(key)?))
    }

    /// Whether `word` is used anywhere below: as a key, in a template or as a query's parameter.
    pub(crate) fn mentions(&self, word: &str) -> bool {
        fn is_in(node: &Node, word: &str) -> bool {
            match &node.value {
                NodeValue::Text(text) => [format!("{{{word}}}"), format!(":{word}")]
                    .iter()
                    .any(|used| text.contains(used)),
                NodeValue::List(items) => items.iter().any(|item| is_in(item, word)),
                NodeValue::Table(table) => table.mentions(word),
                _ => false,
            }
        }
        self.0.iter().any(|entry| entry.key == word || is_in(&entry.node, word))
    }

    /// Notes each key that is not one of `known`.
    pub(crate) fn refuse_unknown(&self, known: &[&str], problems: &mut Problems) {
        for entry in self.0.iter().filter(|entry| !known.contains(&entry.key.as_str())) {
            problems.add(Problem::unknown(
                entry.key_span,
                "key",
                &entry.key,
                known.iter().copied(),
            ));
        }
    }
}

impl Node {
    fn convert(value: toml::Spanned<DeValue<'_>>) -> Result<Self, Problem> {
        let span = Span::from(value.span());
        let value = match value.into_inner() {
            DeValue::String(text) => NodeValue::Text(text.into_owned()),
            DeValue::Integer(digits) => {
                let number = i128::from_str_radix(digits.as_str(), digits.radix())
                    .map_err(|_| Problem::new(span, "this number is too large"))?;
                NodeValue::Number(number.to_string())
            }
            DeValue::Float(digits) => NodeValue::Number(digits.as_str().to_owned()),
            DeValue::Boolean(truth) => NodeValue::Bool(truth),
            DeValue::Datetime(date) => NodeValue::Text(date.to_string()),
            DeValue::Array(items) => {
                NodeValue::List(items.into_iter().map(Self::convert).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => NodeValue::Table(Table::convert(table)?),
        };
        Ok(Self { span, value })
    }

    pub(crate) fn expected(&self, what: &str) -> Problem {
        let found = match self.value {
            NodeValue::Text(_) | NodeValue::Query(..) => "a string",
            NodeValue::Number(_) => "a number",
            NodeValue::Bool(_) => "true or false",
            NodeValue::List(_) => "a list",
            NodeValue::Table(_) => "a table",
        };
        Problem::new(self.span, format!("expected {what}, found {found}"))
    }

    /// Any single value, as text.
    pub(crate) fn word(&self) -> Result<&str, Problem> {
        match &self.value {
            NodeValue::Text(text) if text.contains('\0') => {
                Err(Problem::new(self.span, "a string cannot hold a NUL character"))
            }
            NodeValue::Text(text) | NodeValue::Number(text) => Ok(text),
            NodeValue::Bool(truth) => Ok(if *truth { "true" } else { "false" }),
            _ => Err(self.expected("a string or a number")),
        }
    }

    /// A string that is not empty.
    pub(crate) fn text(&self) -> Result<&str, Problem> {
        match &self.value {
            NodeValue::Text(text) if text.trim().is_empty() => {
                Err(Problem::new(self.span, "this string is empty"))
            }
            NodeValue::Text(_) => self.word(),
            _ => Err(self.expected("a string")),
        }
    }

    /// A value that may have come through a template, and so may be a string.
    pub(crate) fn parsed<T: std::str::FromStr>(&self, what: &str) -> Result<T, Problem> {
        let word = self.word().map_err(|_| self.expected(what))?;
        word.parse()
            .map_err(|_| Problem::new(self.span, format!("expected {what}, found `{word}`")))
    }

    pub(crate) fn list(&self) -> Result<&[Node], Problem> {
        match &self.value {
            NodeValue::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    /// The items of a list, or else this value alone.
    pub(crate) fn items(&self) -> &[Node] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// Like [`Self::items`], but an empty list is refused.
    pub(crate) fn some_items(&self) -> Result<&[Node], Problem> {
        match self.items() {
            [] => Err(Problem::new(self.span, "this list is empty")),
            items => Ok(items),
        }
    }

    pub(crate) fn words(&self) -> Result<Vec<String>, Problem> {
        let items = self.list().map_err(|_| self.expected("a list of words"))?;
        items.iter().map(|item| item.word().map(str::to_owned)).collect()
    }

    pub(crate) fn table(&self) -> Result<&Table, Problem> {
        match &self.value {
            NodeValue::Table(table) => Ok(table),
            _ => Err(self.expected("a table")),
        }
    }

    /// The entries of a table that must have some, since an empty one would assert nothing.
    pub(crate) fn some_entries(&self) -> Result<&[Entry], Problem> {
        match self.table()?.0.as_slice() {
            [] => Err(Problem::new(self.span, "this table is empty")),
            entries => Ok(entries),
        }
    }
}
