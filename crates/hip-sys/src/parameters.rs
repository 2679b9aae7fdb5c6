//! Where a tracer finds the arguments of HIP's main functions.

use crate::tracer::FIRST_ARGUMENT;

/// How an argument is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// A pointer or a handle.
    Pointer,
    /// The place to which the function writes a pointer or a handle.
    Out,
    /// The address of a list of pointers.
    List,
    /// A `u64`.
    Size,
    /// A `u32`.
    Uint,
    /// An `i32`.
    Int,
    /// A `hipMemcpyKind`.
    Kind,
    /// Three `u32`.
    Dim3,
}

impl Type {
    /// The size of the argument.
    pub fn bytes(self) -> usize {
        match self {
            Self::Pointer | Self::Out | Self::List | Self::Size => 8,
            Self::Uint | Self::Int | Self::Kind => 4,
            Self::Dim3 => 12,
        }
    }
}

/// The name of each `hipMemcpyKind`.
pub const COPY_KINDS: [(u32, &str); 6] = [
    (0, "hipMemcpyHostToHost"),
    (1, "hipMemcpyHostToDevice"),
    (2, "hipMemcpyDeviceToHost"),
    (3, "hipMemcpyDeviceToDevice"),
    (4, "hipMemcpyDefault"),
    (1024, "hipMemcpyDeviceToDeviceNoCU"),
];

/// One parameter of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in C.
    pub name: &'static str,
    /// How it is stored.
    pub stored: Type,
    /// Where it lies in a [`CallData`](crate::tracer::CallData), in bytes.
    pub offset: usize,
}

/// The known parameters of a function, in order; for most functions none.
pub fn of(function: &str) -> Vec<Parameter> {
    let mut lines = include_str!("parameters.txt").lines();
    let words = lines.find_map(|line| line.strip_prefix(function)?.strip_prefix(' '));
    let mut end = FIRST_ARGUMENT;
    let place = |word: &'static str| {
        let (name, stored) = match word.split_once(':') {
            Some((name, "out")) => (name, Type::Out),
            Some((name, "list")) => (name, Type::List),
            Some((name, "size")) => (name, Type::Size),
            Some((name, "uint")) => (name, Type::Uint),
            Some((name, "int")) => (name, Type::Int),
            Some((name, "kind")) => (name, Type::Kind),
            Some((name, "dim3")) => (name, Type::Dim3),
            _ => (word, Type::Pointer),
        };
        let offset = end.next_multiple_of(if stored.bytes() == 8 { 8 } else { 4 });
        // Behind a pointer to a pointer, HIP leaves room for a copy of the second.
        let room = if matches!(stored, Type::Out | Type::List) { 8 } else { 0 };
        end = offset + stored.bytes() + room;
        Parameter { name, stored, offset }
    };
    words.unwrap_or_default().split_whitespace().map(place).collect()
}
