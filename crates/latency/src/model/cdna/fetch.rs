//! A wave's instruction buffer, which a run of long instructions drains faster than it fills.

use super::timing::Timing;

#[derive(Debug, Default)]
pub(super) struct Fetch {
    /// The first line of code that has not been asked for.
    next_line: u64,
    /// When the last lines arrive, by their numbers' low bits.
    arrivals: [u64; 4],
    last_arrival: u64,
}

impl Fetch {
    /// Asks at `now` for what fits in the buffer, and says when the instruction at `code` is there.
    pub fn arrival(
        &mut self,
        code: Option<(u64, u64)>,
        jumped: bool,
        now: u64,
        timing: &Timing,
    ) -> u64 {
        let Some((start, end)) = code else {
            return if jumped { now + timing.fetch_latency } else { 0 };
        };
        let line = timing.fetch_bytes.max(4);
        let needed = (end - 1) / line;
        if jumped || self.next_line.abs_diff(needed) > 4 {
            (self.next_line, self.last_arrival) = (start / line, 0);
        }
        let fits = ((start + timing.fetch_buffer) / line).clamp(needed + 1, needed + 4);
        while self.next_line < fits {
            self.last_arrival =
                (now + timing.fetch_latency).max(self.last_arrival + timing.fetch_gap);
            self.arrivals[(self.next_line % 4) as usize] = self.last_arrival;
            self.next_line += 1;
        }
        self.arrivals[(needed % 4) as usize]
    }
}
