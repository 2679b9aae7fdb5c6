//! The bytes of a log, shared by the writer and the reader. All numbers are little-endian.

use std::path::Path;

use crate::codec::Field;
use crate::record::Record;

/// The version of the format that this crate writes.
pub const FORMAT_VERSION: u32 = 1;

/// Longer text is cut to this length.
pub const MAX_TEXT_BYTES: usize = 1 << 20;

/// No payload is longer, as none has more than a few texts.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 8 * MAX_TEXT_BYTES;

/// The file that counts the records of threads that could not get a lane.
pub(crate) const LOST_FILE: &str = "lost";

/// How many names a lane can refer to at one time.
pub(crate) const TEXT_SLOTS: usize = 1 << 12;

/// The start of a lane's file. The buffer follows it, and the flushed records follow that.
pub(crate) mod header {
    pub(crate) const BYTES: usize = 64;
    pub(crate) const MAGIC: &[u8; 8] = b"rocspec\n";
    /// The offset of the format's version, a `u32`.
    pub(crate) const VERSION: usize = 8;
    /// The offset of the buffer's size, a `u32`.
    pub(crate) const CAPACITY: usize = 12;
    /// The offset of the count of bytes after the buffer, a `u64`.
    pub(crate) const FLUSHED: usize = 16;
    /// The offset of the count of all bytes, a `u64`. The buffer holds those not yet flushed.
    pub(crate) const WRITTEN: usize = 24;
    /// The offset of the count of lost records, a `u64`.
    pub(crate) const LOST: usize = 32;
}

/// A record's first byte.
pub(crate) mod tag {
    /// A byte with this bit begins the short form of a push or a pop.
    pub(crate) const SHORT: u8 = 0x80;
    /// In a short form, the bit that makes it a pop.
    pub(crate) const SHORT_POP: u8 = 0x40;

    pub(crate) const MARK: u8 = 1;
    pub(crate) const PUSH: u8 = 2;
    pub(crate) const POP: u8 = 3;
    pub(crate) const START: u8 = 4;
    pub(crate) const STOP: u8 = 5;
    pub(crate) const THREAD: u8 = 6;
    pub(crate) const PAUSE: u8 = 7;
    pub(crate) const RESUME: u8 = 8;
    pub(crate) const GAP: u8 = 9;
    pub(crate) const EXIT: u8 = 10;

    /// From this tag on, a head's value is the length of a payload that follows it.
    pub(crate) const FIRST_WITH_PAYLOAD: u8 = 32;
    pub(crate) const TEXT: u8 = 32;
    pub(crate) const CALL_BEGIN: u8 = 33;
    pub(crate) const CALL_END: u8 = 34;
    pub(crate) const EVENT: u8 = 35;
    pub(crate) const KERNEL_SYMBOL: u8 = 36;
    pub(crate) const KERNEL: u8 = 37;
    pub(crate) const COPY: u8 = 38;
    pub(crate) const ALLOCATION: u8 = 39;
    pub(crate) const AGENT: u8 = 40;
    pub(crate) const PROCESS: u8 = 41;
    pub(crate) const NAME: u8 = 42;
    pub(crate) const NOTE: u8 = 43;
    pub(crate) const DONE: u8 = 44;
    pub(crate) const COUNTER: u8 = 45;
    pub(crate) const LDS_ADDRESSES: u8 = 46;
    /// Higher tags belong to a later writer; their records are skipped.
    pub(crate) const LAST: u8 = LDS_ADDRESSES;
}

/// The fixed part of a record.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Head {
    pub(crate) tag: u8,
    /// Which of the lane's texts the record uses or defines.
    pub(crate) slot: u16,
    /// A depth, an id or a payload's length, in 40 bits.
    pub(crate) value: u64,
    pub(crate) time: u64,
}

impl Head {
    pub(crate) const BYTES: usize = 16;
    pub(crate) const SHORT_BYTES: usize = 4;

    #[inline]
    pub(crate) fn to_bytes(self) -> [u8; Self::BYTES] {
        let word = u64::from(self.tag) | u64::from(self.slot) << 8 | self.value << 24;
        (u128::from(word) | u128::from(self.time) << 64).to_le_bytes()
    }

    /// The short form of a push or pop, which needs a small depth and a recent `previous` time.
    /// Only ranges that come this thickly make the size of the log matter.
    #[inline]
    pub(crate) fn to_short_bytes(self, previous: u64) -> Option<[u8; Self::SHORT_BYTES]> {
        let form = match self.tag {
            tag::PUSH => tag::SHORT,
            tag::POP => tag::SHORT | tag::SHORT_POP,
            _ => return None,
        };
        let elapsed = self.time.wrapping_sub(previous);
        let word = u64::from(form) | self.value | u64::from(self.slot) << 8 | elapsed << 20;
        (self.value < 1 << 6 && elapsed < 1 << 12).then(|| (word as u32).to_le_bytes())
    }

    /// Reads either form off the front of `bytes`, and says how long it was.
    #[inline]
    pub(crate) fn parse(bytes: &[u8], previous: u64) -> Option<(Self, usize)> {
        let first = *bytes.first()?;
        if first & tag::SHORT == 0 {
            let bits = u128::from_le_bytes(*bytes.first_chunk()?);
            let (word, time) = (bits as u64, (bits >> 64) as u64);
            let head = Self { tag: first, slot: (word >> 8) as u16, value: word >> 24, time };
            return Some((head, Self::BYTES));
        }
        let word = u32::from_le_bytes(*bytes.first_chunk()?);
        let head = Self {
            tag: if first & tag::SHORT_POP == 0 { tag::PUSH } else { tag::POP },
            slot: (word >> 8) as u16 & 0xfff,
            value: (first & 0x3f).into(),
            time: previous.wrapping_add((word >> 20).into()),
        };
        Some((head, Self::SHORT_BYTES))
    }
}

/// A record taken apart for storing.
pub(crate) struct Parts<'a> {
    pub(crate) tag: u8,
    /// The text that is stored once and referred to by its slot.
    pub(crate) text: Option<&'a [u8]>,
    pub(crate) value: u64,
}

impl<'a> Record<'a> {
    /// Takes the record apart, putting its payload into the empty `out`.
    pub(crate) fn encode(&self, out: &mut Vec<u8>) -> Parts<'a> {
        macro_rules! payload {
            ($tag:expr, $text:expr; $($field:expr),*) => {{
                $($field.put(out);)*
                ($tag, $text, out.len() as u64)
            }};
        }
        let (tag, text, value) = match *self {
            Self::Mark { text } => (tag::MARK, Some(text), 0),
            Self::Push { text, depth } => (tag::PUSH, Some(text), depth.into()),
            Self::Pop { depth } => (tag::POP, None, depth.into()),
            Self::Start { text, id } => (tag::START, Some(text), id),
            Self::Stop { id } => (tag::STOP, None, id),
            Self::Pause => (tag::PAUSE, None, 0),
            Self::Resume => (tag::RESUME, None, 0),
            Self::Gap => (tag::GAP, None, 0),
            Self::Exit => (tag::EXIT, None, 0),
            Self::CallBegin { domain, name, correlation, arguments } => {
                payload!(tag::CALL_BEGIN, Some(name); domain, correlation, arguments)
            }
            Self::CallEnd { correlation, results } => {
                payload!(tag::CALL_END, None; correlation, results)
            }
            Self::Event { domain, name, correlation, arguments } => {
                payload!(tag::EVENT, Some(name); domain, correlation, arguments)
            }
            Self::KernelSymbol(symbol) => payload!(tag::KERNEL_SYMBOL, None; symbol),
            Self::Kernel(kernel) => payload!(tag::KERNEL, None; kernel),
            Self::Copy(copy) => payload!(tag::COPY, None; copy),
            Self::Done { work, start, end } => payload!(tag::DONE, None; work, start, end),
            Self::Counter(counter) => payload!(tag::COUNTER, None; counter),
            Self::LdsAddresses(lanes) => payload!(tag::LDS_ADDRESSES, None; lanes),
            Self::Allocation(allocation) => payload!(tag::ALLOCATION, None; allocation),
            Self::Agent(agent) => payload!(tag::AGENT, None; agent),
            Self::Process(process) => payload!(tag::PROCESS, None; process),
            Self::Name { target, id, name } => payload!(tag::NAME, None; target, id, name),
            Self::Note { severity, domain, text } => {
                payload!(tag::NOTE, None; severity, domain, text)
            }
        };
        Parts { tag, text, value }
    }

    /// Puts a record together from its head, the text in its slot and its payload.
    #[inline(always)]
    pub(crate) fn decode(
        head: Head,
        text: Option<&'a [u8]>,
        mut payload: &'a [u8],
    ) -> Option<Self> {
        let input = &mut payload;
        Some(match head.tag {
            tag::MARK => Self::Mark { text: text? },
            tag::PUSH => Self::Push { text: text?, depth: head.value.try_into().ok()? },
            tag::POP => Self::Pop { depth: head.value.try_into().ok()? },
            tag::START => Self::Start { text: text?, id: head.value },
            tag::STOP => Self::Stop { id: head.value },
            tag::PAUSE => Self::Pause,
            tag::RESUME => Self::Resume,
            tag::GAP => Self::Gap,
            tag::EXIT => Self::Exit,
            tag::CALL_BEGIN => Self::CallBegin {
                name: text?,
                domain: Field::take(input)?,
                correlation: Field::take(input)?,
                arguments: Field::take(input)?,
            },
            tag::CALL_END => {
                Self::CallEnd { correlation: Field::take(input)?, results: Field::take(input)? }
            }
            tag::EVENT => Self::Event {
                name: text?,
                domain: Field::take(input)?,
                correlation: Field::take(input)?,
                arguments: Field::take(input)?,
            },
            tag::KERNEL_SYMBOL => Self::KernelSymbol(Field::take(input)?),
            tag::KERNEL => Self::Kernel(Field::take(input)?),
            tag::COPY => Self::Copy(Field::take(input)?),
            tag::DONE => Self::Done {
                work: Field::take(input)?,
                start: Field::take(input)?,
                end: Field::take(input)?,
            },
            tag::COUNTER => Self::Counter(Field::take(input)?),
            tag::LDS_ADDRESSES => Self::LdsAddresses(Field::take(input)?),
            tag::ALLOCATION => Self::Allocation(Field::take(input)?),
            tag::AGENT => Self::Agent(Field::take(input)?),
            tag::PROCESS => Self::Process(Field::take(input)?),
            tag::NAME => Self::Name {
                target: Field::take(input)?,
                id: Field::take(input)?,
                name: Field::take(input)?,
            },
            tag::NOTE => Self::Note {
                severity: Field::take(input)?,
                domain: Field::take(input)?,
                text: Field::take(input)?,
            },
            _ => return None,
        })
    }
}

/// What a lane's file name says. The start time tells the programs of one pid apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LaneName {
    pub(crate) started: u64,
    pub(crate) pid: u32,
    pub(crate) index: u32,
}

impl LaneName {
    pub(crate) fn file_name(self) -> String {
        format!("{}-{}-{}.lane", self.pid, self.started, self.index)
    }

    pub(crate) fn parse(path: &Path) -> Option<Self> {
        let mut parts = path.file_name()?.to_str()?.strip_suffix(".lane")?.splitn(3, '-');
        Some(Self {
            pid: parts.next()?.parse().ok()?,
            started: parts.next()?.parse().ok()?,
            index: parts.next()?.parse().ok()?,
        })
    }
}
