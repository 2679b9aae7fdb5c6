//! Named values attached to a call, an event or an agent.

use crate::codec::Field;

/// The value of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A size, a count or flags.
    Unsigned(u64),
    /// A number that may be negative.
    Signed(i64),
    /// A pointer or a handle.
    Address(u64),
    /// A string, or the name of a constant.
    Text(&'a [u8]),
}

const UNSIGNED: u64 = 0;
const SIGNED: u64 = 1;
const ADDRESS: u64 = 2;
const TEXT: u64 = 3;

/// A packed list of named values; empty by default. [`ArgumentsBuf`] builds one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arguments<'a>(&'a [u8]);

impl<'a> Arguments<'a> {
    /// The names and values, in the order in which they were added.
    pub fn iter(self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let mut input = self.0;
        std::iter::from_fn(move || {
            if input.is_empty() {
                return None;
            }
            let name = str::from_utf8(Field::take(&mut input)?).ok()?;
            let value = match u64::take(&mut input)? {
                UNSIGNED => Value::Unsigned(Field::take(&mut input)?),
                SIGNED => Value::Signed(u64::take(&mut input)?.cast_signed()),
                ADDRESS => Value::Address(Field::take(&mut input)?),
                TEXT => Value::Text(Field::take(&mut input)?),
                _ => return None,
            };
            Some((name, value))
        })
    }
}

impl<'a> Field<'a> for Arguments<'a> {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }

    fn take(input: &mut &'a [u8]) -> Option<Self> {
        Field::take(input).map(Self)
    }
}

/// Builds [`Arguments`]. One that is cleared and reused stops allocating.
#[derive(Clone, Debug, Default)]
pub struct ArgumentsBuf(Vec<u8>);

impl ArgumentsBuf {
    /// Adds an argument.
    pub fn push(&mut self, name: &str, value: Value<'_>) -> &mut Self {
        let out = &mut self.0;
        name.as_bytes().put(out);
        let (kind, number) = match value {
            Value::Unsigned(number) => (UNSIGNED, number),
            Value::Signed(number) => (SIGNED, number.cast_unsigned()),
            Value::Address(address) => (ADDRESS, address),
            Value::Text(text) => {
                TEXT.put(out);
                text.put(out);
                return self;
            }
        };
        kind.put(out);
        number.put(out);
        self
    }

    /// Adds all of `arguments`.
    pub fn append(&mut self, arguments: Arguments<'_>) {
        self.0.extend_from_slice(arguments.0);
    }

    /// Removes every argument.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The arguments added so far.
    pub fn as_arguments(&self) -> Arguments<'_> {
        Arguments(&self.0)
    }
}
