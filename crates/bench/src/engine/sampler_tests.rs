//! Every iteration here takes 10 ms, so a window of the warm-up holds four.

use std::cell::Cell;

use super::*;

struct Ticks<'a>(&'a Cell<u32>);

impl Clock for Ticks<'_> {
    fn elapsed(&self) -> Duration {
        Duration::from_millis(10) * self.0.get()
    }

    fn is_throttled(&mut self) -> bool {
        (15..18).contains(&self.0.get())
    }
}

struct Outcome {
    warmups: Vec<Step>,
    step: Step,
    samples: Vec<Sample>,
    notes: String,
}

fn sample(options: Options, read: impl Fn(u32, Step) -> Reading) -> Result<Outcome> {
    let ticks = Cell::new(0);
    let mut sampler = Sampler::new(Ticks(&ticks), options)?;
    let mut warmups = Vec::new();
    while !sampler.is_done() {
        let iteration = ticks.replace(ticks.get() + 1);
        assert!(iteration < 1000, "it does not stop");
        warmups.extend(sampler.current().is_none().then_some(sampler.step));
        sampler.record(read(iteration, sampler.step), |time_us| time_us)?;
    }
    let Sampler { step, samples, notes, .. } = sampler;
    Ok(Outcome { warmups, step, samples, notes: notes.join("\n") })
}

fn event(time_us: f64) -> Reading {
    Reading { time_us, repeatable_us: Some(time_us), missed_gate: false }
}

fn by_default(read: impl Fn(u32, Step) -> Reading) -> Outcome {
    sample(Options::default(), read).unwrap()
}

fn plain(iterations: usize, warmups: usize) -> Options {
    Options { method: Method::Plain { iterations, warmups }, ..Options::default() }
}

const fn gated(batch: usize) -> Step {
    Step { gated: true, batch }
}

const PLAIN: Step = Step { gated: false, batch: 1 };

#[test]
fn the_plain_method_keeps_to_its_counts() {
    for (warmups, times) in [(0, [0.0, 1.0]), (1, [1.0, 2.0]), (3, [3.0, 4.0])] {
        let outcome = sample(plain(2, warmups), |at, _| event(at.into())).unwrap();
        assert_eq!((outcome.warmups, outcome.step), (vec![PLAIN; warmups], PLAIN));
        assert_eq!(outcome.samples.iter().map(|it| it.time_us).collect::<Vec<_>>(), times);
    }
    assert!(matches!(sample(plain(0, 5), |_, _| event(1.0)), Err(Error::NoIterations)));
}

#[test]
fn steady_times_need_two_windows_and_twenty_samples() {
    let outcome = by_default(|_, _| event(100.0));
    assert_eq!(outcome.warmups, [&[PLAIN, PLAIN, gated(1)][..], &[gated(32); 8]].concat());
    assert_eq!((outcome.samples.len(), &*outcome.notes), (20, ""));
}

#[test]
fn a_batch_is_a_power_of_two_that_lasts_about_two_milliseconds() {
    for (time_us, batch) in [(0.0, 256), (12.7, 256), (102.0, 32), (900.0, 2), (1002.0, 1)] {
        assert_eq!(by_default(|_, _| event(time_us)).step, gated(batch), "{time_us}");
    }
    let default = Options::default();
    for options in [Options { cold: true, ..default }, Options { batches: false, ..default }] {
        assert_eq!(sample(options, |_, _| event(5.0)).unwrap().step, gated(1));
    }
    assert_eq!(by_default(|_, _| Reading { repeatable_us: None, ..event(5.0) }).step, gated(1));
}

#[test]
fn the_warm_up_outlasts_a_drift() {
    // The windows' medians are 127.5, 107.5, 100 and 100.
    let outcome = by_default(|at, _| event((150.0 - 5.0 * f64::from(at)).max(100.0)));
    assert_eq!(outcome.warmups.len(), 3 + 4 * 4);
    assert!(outcome.samples.iter().all(|sample| sample.time_us == 100.0));
}

#[test]
fn a_drift_without_end_gets_half_of_the_time_and_a_note() {
    // Windows end at 70, 110, ... ms, and 1030 is the first at or past 1000.
    let outcome = by_default(|at, _| event(f64::from(at)));
    assert_eq!((outcome.warmups.len(), outcome.samples.len()), (103, 97));
    assert!(outcome.notes.starts_with("the times had not settled"));
}

#[test]
fn noise_stops_at_the_time_limit_and_says_so() {
    // 95 samples of 110 and 94 of 90: the interval reaches 10 each way, which is 9.1% of 110.
    let outcome = by_default(|at, _| event(if at % 2 == 0 { 90.0 } else { 110.0 }));
    assert_eq!((outcome.warmups.len(), outcome.samples.len()), (11, 189));
    assert_eq!(outcome.notes, "stopped at its limit, with the median known to 9.1%");
}

#[test]
fn sampling_goes_on_until_the_outliers_leave_the_interval() {
    // The sign test leaves out 5 of 20 samples on each side, 7 of 25, and 9 of 31.
    for (outliers, samples) in [(5, 20), (6, 25), (7, 25), (8, 31)] {
        let time_us = |at| if (11..11 + outliers).contains(&at) { 200.0 } else { 100.0 };
        assert_eq!(by_default(|at, _| event(time_us(at))).samples.len(), samples, "{outliers}");
    }
}

#[test]
fn a_tiny_time_limit_still_gives_an_interval() {
    let options = Options { time_limit: Duration::ZERO, ..Options::default() };
    assert_eq!(sample(options, |_, _| event(5.0)).unwrap().samples.len(), 6);
}

#[test]
fn throttled_samples_are_labelled_and_kept() {
    // The first sample ends at tick 12.
    let samples = by_default(|_, _| event(100.0)).samples;
    let throttled: Vec<_> = (0..samples.len()).filter(|&at| samples[at].throttled).collect();
    assert_eq!((samples.len(), throttled), (20, vec![3, 4, 5]));
}

fn missing_if(missed_gate: bool) -> Reading {
    Reading { missed_gate, ..event(if missed_gate { 1e5 } else { 5.0 }) }
}

#[test]
fn a_body_that_always_misses_the_gate_is_timed_without_it() {
    let outcome = by_default(|_, step| missing_if(step.gated));
    assert_eq!(outcome.warmups.iter().filter(|step| step.gated).count(), 2);
    assert_eq!(outcome.step, PLAIN);
    assert!(outcome.notes.contains("timed with plain events"));
}

#[test]
fn one_miss_costs_one_sample_and_a_full_queue_shrinks_the_batch() {
    let once = by_default(|at, _| missing_if(at == 20));
    assert_eq!((once.step, &*once.notes), (gated(256), ""));
    assert!(once.samples.iter().all(|sample| sample.time_us == 5.0));
    assert_eq!(by_default(|_, step| missing_if(step.batch > 20)).step, gated(16));
}

#[test]
fn a_modifier_maps_samples_alone_and_must_give_a_time() {
    let ticks = Cell::new(0);
    let mut sampler = Sampler::new(Ticks(&ticks), plain(9, 1)).unwrap();
    sampler.record(event(8.0), |_| unreachable!("this is a warm-up")).unwrap();
    sampler.record(event(8.0), |time_us| time_us / 4.0).unwrap();
    for wrong in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(matches!(sampler.record(event(8.0), |_| wrong), Err(Error::NotATime { .. })));
    }
    assert_eq!(sampler.samples, [Sample { time_us: 2.0, throttled: false }]);
}
