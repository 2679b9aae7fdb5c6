//! The fields of a record's payload: LEB128 numbers and length-prefixed bytes.
//!
//! A payload grows only at its end. Fields that a payload lacks read as zero or empty, and bytes
//! after the known fields are ignored, so that older and newer logs stay readable.

use crate::layout::MAX_TEXT_BYTES;

/// A value that can be part of a payload.
pub(crate) trait Field<'a>: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Takes the value off the front of `input`; `None` if the bytes are no such value.
    fn take(input: &mut &'a [u8]) -> Option<Self>;
}

impl Field<'_> for u64 {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline(always)]
    fn take(input: &mut &[u8]) -> Option<Self> {
        const MAX_BYTES: usize = u64::BITS.div_ceil(7) as usize;
        let mut value = 0;
        for (index, &byte) in input.iter().take(MAX_BYTES).enumerate() {
            value |= Self::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                *input = &input[index + 1..];
                return Some(value);
            }
        }
        input.is_empty().then_some(0)
    }
}

impl Field<'_> for u32 {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(*self).put(out);
    }

    #[inline(always)]
    fn take(input: &mut &[u8]) -> Option<Self> {
        u64::take(input)?.try_into().ok()
    }
}

impl Field<'_> for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(*self).put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(u64::take(input)? != 0)
    }
}

impl Field<'_> for Option<u32> {
    fn put(&self, out: &mut Vec<u8>) {
        self.map_or(0, |value| u64::from(value) + 1).put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        u64::take(input)?.checked_sub(1).map(u32::try_from).transpose().ok()
    }
}

impl Field<'_> for [u32; 3] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    #[inline(always)]
    fn take(input: &mut &[u8]) -> Option<Self> {
        Some([u32::take(input)?, u32::take(input)?, u32::take(input)?])
    }
}

impl<'a> Field<'a> for &'a [u8] {
    fn put(&self, out: &mut Vec<u8>) {
        let kept = within_limit(self);
        (kept.len() as u64).put(out);
        out.extend_from_slice(kept);
    }

    fn take(input: &mut &'a [u8]) -> Option<Self> {
        let length = usize::try_from(u64::take(input)?).ok()?;
        input.split_off(..length)
    }
}

/// The part of `text` that the log keeps.
#[inline]
pub(crate) fn within_limit(text: &[u8]) -> &[u8] {
    &text[..text.len().min(MAX_TEXT_BYTES)]
}

/// Declares an enum whose discriminants are its stored form.
macro_rules! coded_enum {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $code:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant = $code,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl $crate::codec::Field<'_> for $name {
            fn put(&self, out: &mut Vec<u8>) {
                (*self as u64).put(out);
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                let code = u64::take(input)?;
                Self::ALL.iter().copied().find(|&variant| variant as u64 == code)
            }
        }
    };
}

/// Declares a struct whose fields, in the order given, are its stored form.
macro_rules! coded_struct {
    ($(#[$meta:meta])* pub struct $name:ident $(<$lifetime:lifetime>)? {
        $($(#[$doc:meta])* pub $field:ident: $type:ty,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name $(<$lifetime>)? {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl<'a> $crate::codec::Field<'a> for $name $(<$lifetime>)? {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(input: &mut &'a [u8]) -> Option<Self> {
                Some(Self { $($field: $crate::codec::Field::take(input)?,)* })
            }
        }
    };
}

pub(crate) use {coded_enum, coded_struct};
