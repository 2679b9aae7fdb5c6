//! `CLOCK_BOOTTIME` for the price of reading the CPU's counter.
//!
//! The threads of a process share one line from counter to nanoseconds, so their times compare
//! exactly. The line is redrawn against the system's clock every few milliseconds of use and
//! never steps back. As records carry the result, a killed process owes no calibration.

use std::sync::{Mutex, PoisonError};

/// The first estimate of the counter's rate is taken over this long.
const FIRST_BASELINE_NS: u64 = 10_000;
/// A line is used for no longer than this, which bounds its drift while the system clock slews.
const LONGEST_LINE_NS: u64 = 4_000_000;
/// The fractional bits of [`Line::slope`].
const SLOPE_BITS: u32 = 32;

/// Nanoseconds of `CLOCK_BOOTTIME`, from the system.
pub fn boottime() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

#[cfg(target_arch = "x86_64")]
mod counter {
    use std::arch::x86_64::{_mm_lfence, _rdtsc};

    #[inline]
    pub(super) fn read() -> u64 {
        // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
        unsafe { _rdtsc() }
    }

    #[inline]
    pub(super) fn fence() {
        // SAFETY: every x86-64 processor has SSE2.
        unsafe { _mm_lfence() }
    }

    /// The kernel withdraws the counter as a clock source if it varies in rate or between cores.
    pub(super) fn is_steady() -> bool {
        std::fs::read_to_string(
            "/sys/devices/system/clocksource/clocksource0/available_clocksource",
        )
        .is_ok_and(|sources| sources.split_whitespace().any(|source| source == "tsc"))
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod counter {
    pub(super) fn read() -> u64 {
        0
    }

    pub(super) fn fence() {}

    pub(super) fn is_steady() -> bool {
        false
    }
}

/// The counter and the system's clock at one moment.
#[derive(Clone, Copy, Debug)]
struct Sample {
    tick: u64,
    ns: u64,
}

impl Sample {
    /// The tightest of a few tries, as any one may be interrupted.
    fn take() -> Self {
        let attempt = || {
            counter::fence();
            let before = counter::read();
            let ns = boottime();
            counter::fence();
            let width = counter::read().wrapping_sub(before);
            (width, Self { tick: before.wrapping_add(width / 2), ns })
        };
        let tighter = |a, b| std::cmp::min_by_key(a, b, |&(width, _): &(u64, Self)| width);
        tighter(tighter(attempt(), attempt()), attempt()).1
    }
}

/// Maps `ticks` counter values, from that of `origin` on, to nanoseconds.
#[derive(Clone, Copy, Debug)]
struct Line {
    origin: Sample,
    ticks: u64,
    slope: u64,
}

impl Line {
    const EXPIRED: Self = Self { origin: Sample { tick: 0, ns: 0 }, ticks: 0, slope: 0 };

    #[inline]
    fn at(&self, tick: u64) -> Option<u64> {
        let elapsed = tick.wrapping_sub(self.origin.tick);
        (elapsed < self.ticks).then(|| self.after(elapsed))
    }

    #[inline]
    fn after(&self, ticks: u64) -> u64 {
        self.origin.ns + ((ticks * self.slope) >> SLOPE_BITS)
    }

    /// The line that follows this one, at the rate seen between two samples.
    fn next(&self, earlier: Sample, now: Sample) -> Self {
        let baseline_ns = now.ns.saturating_sub(earlier.ns).max(1);
        let baseline_ticks = now.tick.saturating_sub(earlier.tick);
        // Reaching at most two baselines ahead keeps the error near that of one sample.
        let length_ns = (2 * baseline_ns).min(LONGEST_LINE_NS);
        let ticks = u128::from(baseline_ticks) * u128::from(length_ns) / u128::from(baseline_ns);
        // If this line ended ahead of the system's clock, the next runs slower to meet it again.
        let start_ns = now.ns.max(self.after(self.ticks));
        let rise = (now.ns + length_ns).saturating_sub(start_ns);
        let slope = (rise << SLOPE_BITS).checked_div(ticks as u64).unwrap_or(0);
        Self { origin: Sample { tick: now.tick, ns: start_ns }, ticks: ticks as u64, slope }
    }
}

/// The clock of a process, which its threads read through a [`ThreadClock`] each.
#[derive(Debug)]
pub struct Clock {
    /// The current line and the sample behind it; `None` where the counter is no clock.
    calibration: Option<Mutex<(Line, Sample)>>,
}

impl Clock {
    /// Measures the counter's rate, which takes some microseconds.
    pub fn calibrate() -> Self {
        let calibration = counter::is_steady().then(|| {
            let first = Sample::take();
            while boottime() < first.ns + FIRST_BASELINE_NS {}
            Mutex::new((Line::EXPIRED, first))
        });
        Self { calibration }
    }

    /// The current line, and the time by it.
    fn current(&self) -> (Line, u64) {
        let Some(calibration) = &self.calibration else { return (Line::EXPIRED, boottime()) };
        let (line, sample) = &mut *calibration.lock().unwrap_or_else(PoisonError::into_inner);
        counter::fence();
        if let Some(time) = line.at(counter::read()) {
            return (*line, time);
        }
        let now = Sample::take();
        (*line, *sample) = (line.next(*sample, now), now);
        (*line, line.origin.ns)
    }
}

/// One thread's view of a [`Clock`]. No two of its readings are equal, however coarse the counter,
/// so times alone tell the order of what a thread did.
#[derive(Debug)]
pub struct ThreadClock<'a> {
    line: Line,
    /// Just after the last reading.
    earliest: u64,
    clock: &'a Clock,
}

impl<'a> ThreadClock<'a> {
    /// A view of `clock`.
    pub fn new(clock: &'a Clock) -> Self {
        Self { line: Line::EXPIRED, earliest: 0, clock }
    }

    /// The time, which the processor may read a few nanoseconds ahead of earlier instructions.
    #[inline]
    pub fn now(&mut self) -> u64 {
        self.try_now().unwrap_or_else(|| self.renew())
    }

    /// [`Self::now`], if reading the counter is all that it takes.
    #[inline]
    pub fn try_now(&mut self) -> Option<u64> {
        self.line.at(counter::read()).map(|time| self.distinct(time))
    }

    #[inline]
    fn distinct(&mut self, time: u64) -> u64 {
        let time = time.max(self.earliest);
        self.earliest = time + 1;
        time
    }

    /// The time, no earlier than that of anything that this thread has seen another one do.
    #[inline]
    pub fn now_ordered(&mut self) -> u64 {
        counter::fence();
        self.now()
    }

    #[cold]
    fn renew(&mut self) -> u64 {
        let time;
        (self.line, time) = self.clock.current();
        self.distinct(time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_ran_ahead_is_followed_without_a_step_back() {
        let sample = |tick, ns| Sample { tick, ns };
        let fast = Line::EXPIRED.next(sample(0, 0), sample(1_000, 1_010));
        let next = fast.next(sample(1_000, 1_010), sample(3_000, 3_000));
        assert_eq!(next.at(3_000), Some(fast.after(fast.ticks)));
        assert!(next.origin.ns > 3_000);
        assert!(next.after(next.ticks).abs_diff(3_000 + 2 * 1_990) <= 1);
        assert_eq!(next.at(3_000 + next.ticks), None);
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn readings_differ_while_the_line_stands_still() {
        let clock = Clock::calibrate();
        let line = Line { origin: Sample { tick: 0, ns: 50 }, ticks: u64::MAX, slope: 0 };
        let mut clock = ThreadClock { line, ..ThreadClock::new(&clock) };
        assert_eq!([clock.now(), clock.now_ordered(), clock.now()], [50, 51, 52]);
    }

    #[test]
    fn times_rise_and_follow_the_system_clock() {
        const TOLERANCE_NS: u64 = 50_000;
        let clock = Clock::calibrate();
        let mut clock = ThreadClock::new(&clock);
        let (started, mut previous) = (boottime(), 0);
        while previous < started + 5 * LONGEST_LINE_NS {
            let (before, time, after) = (boottime(), clock.now_ordered(), boottime());
            assert!(time > previous);
            assert!((before - TOLERANCE_NS..after + TOLERANCE_NS).contains(&time));
            previous = time;
        }
    }
}
