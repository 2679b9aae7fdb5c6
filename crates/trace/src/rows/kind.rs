//! How a kind of row describes itself.

/// What the values of a field mean, and so which conditions fit them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Text, stored as a [`Symbol`](super::Symbol).
    Text,
    /// True or false.
    Bool,
    /// A whole number without a unit: a count, a size in work-items or an id.
    Count,
    /// A whole number of bytes.
    Bytes,
    /// A time, as a whole number of nanoseconds.
    Nanoseconds,
    /// A time in a field named `_us`. It is stored like any time, in nanoseconds, but keeps its
    /// fraction; only SQL sees microseconds.
    Microseconds,
    /// A number without a unit that is worked out from times, such as a speed.
    FromTimes,
    /// Any number without a unit.
    Real,
    /// A number in some rows and text in others, as in the result of a query.
    Mixed,
}

impl Unit {
    /// Whether such a value depends on how long something took.
    pub fn reads_time(self) -> bool {
        matches!(self, Self::Nanoseconds | Self::Microseconds | Self::FromTimes)
    }
}

/// One column of a kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    /// The name that manifests use.
    pub name: &'static str,
    /// What its values mean.
    pub unit: Unit,
    is_decided_by_times: bool,
}

impl Field {
    /// A field whose unit says all about it.
    pub const fn new(name: &'static str, unit: Unit) -> Self {
        Self { name, unit, is_decided_by_times: false }
    }

    /// A field that is no time or speed, but follows from one, such as which solution won.
    pub const fn decided_by_times(name: &'static str, unit: Unit) -> Self {
        Self { name, unit, is_decided_by_times: true }
    }

    /// Whether its values depend on how long something took.
    pub fn reads_time(&self) -> bool {
        self.is_decided_by_times || self.unit.reads_time()
    }
}

/// Where the rows of a kind lie in time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// Nowhere: they have no `start` and `end`, so no relation applies to them.
    Untimed,
    /// On a host thread, from `start` to `end`.
    Host,
    /// On a device, from `start` to `end`, having been submitted by a host thread at `launch`.
    Device,
}

/// A kind of row, such as `marker` or `kernel`.
#[derive(Debug)]
pub struct Kind {
    /// The selector that picks these rows.
    pub name: &'static str,
    /// Where the rows lie in time.
    pub placement: Placement,
    /// The fields that it shares with other kinds. They start with `name` and `id`.
    pub shared: &'static [Field],
    /// The fields that follow those.
    pub own: &'static [Field],
    /// Every name that a row can have, if that set is closed.
    pub known_names: Option<fn() -> Vec<&'static str>>,
}

impl Kind {
    /// Every field, in the order of a table's columns.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.shared.iter().chain(self.own)
    }

    /// The column and the description of the field with this name.
    pub fn field(&self, name: &str) -> Option<(usize, &'static Field)> {
        self.fields().enumerate().find(|(_, field)| field.name == name)
    }
}

/// Two queries both give rows called `sql`, so a kind is equal only to itself.
impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Kind {}
