//! The part of the protobuf encoding, and of Perfetto's messages, that a timeline needs.

/// The field numbers of `TracePacket`.
pub(super) mod packet {
    /// In `Trace`.
    pub const FIELD: u32 = 1;
    pub const TIMESTAMP: u32 = 8;
    pub const SEQUENCE: u32 = 10;
    pub const TRACK_EVENT: u32 = 11;
    pub const INTERNED_DATA: u32 = 12;
    pub const SEQUENCE_FLAGS: u32 = 13;
    pub const TRACK_DESCRIPTOR: u32 = 60;
}

/// Of `InternedData`, and of its entries.
pub(super) mod interned {
    pub const CATEGORIES: u32 = 1;
    pub const EVENT_NAMES: u32 = 2;
    pub const ANNOTATION_NAMES: u32 = 3;
    pub const ID: u32 = 1;
    pub const TEXT: u32 = 2;
}

/// Of `TrackEvent`.
pub(super) mod event {
    pub const CATEGORY_ID: u32 = 3;
    pub const ANNOTATION: u32 = 4;
    pub const TYPE: u32 = 9;
    pub const NAME_ID: u32 = 10;
    pub const TRACK: u32 = 11;
    pub const NAME: u32 = 23;
    pub const COUNTER_VALUE: u32 = 44;
    pub const FLOW_ID: u32 = 47;
}

/// Of `DebugAnnotation`.
pub(super) mod annotation {
    pub const NAME_ID: u32 = 1;
    pub const BOOL: u32 = 2;
    pub const UNSIGNED: u32 = 3;
    pub const SIGNED: u32 = 4;
    pub const REAL: u32 = 5;
    pub const TEXT: u32 = 6;
    pub const POINTER: u32 = 7;
}

/// Of `TrackDescriptor`, and of the descriptors in it.
pub(super) mod track {
    pub const UUID: u32 = 1;
    pub const NAME: u32 = 2;
    pub const PROCESS: u32 = 3;
    pub const THREAD: u32 = 4;
    pub const PARENT: u32 = 5;
    pub const COUNTER: u32 = 8;
    pub const PID: u32 = 1;
    pub const TID: u32 = 2;
    pub const COMMAND: u32 = 2;
    pub const THREAD_NAME: u32 = 5;
    pub const PROCESS_NAME: u32 = 6;
}

/// The values of `TrackEvent.type`.
#[derive(Clone, Copy)]
pub(super) enum Type {
    Begin = 1,
    End = 2,
    Instant = 3,
    Counter = 4,
}

/// Encoded fields.
#[derive(Default)]
pub(super) struct Message(pub(super) Vec<u8>);

impl Message {
    #[inline]
    pub(super) fn number(&mut self, field: u32, number: impl Into<u64>) -> &mut Self {
        self.key(field, 0).varint(number.into())
    }

    /// A `fixed64`, or the bits of a `double`.
    pub(super) fn fixed(&mut self, field: u32, bits: u64) -> &mut Self {
        self.key(field, 1).fields(&bits.to_le_bytes())
    }

    pub(super) fn text(&mut self, field: u32, text: &str) -> &mut Self {
        self.key(field, 2).varint(text.len() as u64).fields(text.as_bytes())
    }

    /// Adds fields that are already encoded.
    #[inline]
    pub(super) fn fields(&mut self, encoded: &[u8]) -> &mut Self {
        self.0.extend_from_slice(encoded);
        self
    }

    #[inline]
    pub(super) fn nested(&mut self, field: u32, fill: impl FnOnce(&mut Self)) -> &mut Self {
        // Most messages are short, so one byte is left for the length.
        let start = self.key(field, 2).varint(0).0.len();
        fill(self);
        let length = self.0.len() - start;
        if length < 0x80 {
            self.0[start - 1] = length as u8;
        } else {
            let encoded = std::mem::take(&mut Self::default().varint(length as u64).0);
            self.0.splice(start - 1..start, encoded);
        }
        self
    }

    #[inline]
    fn key(&mut self, field: u32, wire_type: u32) -> &mut Self {
        self.varint((field << 3 | wire_type).into())
    }

    #[inline]
    fn varint(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
        self
    }
}
