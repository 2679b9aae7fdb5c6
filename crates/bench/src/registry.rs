//! Benchmarks by name, which can be listed and filtered without a GPU.

use std::fmt::Display;
use std::rc::Rc;

use rocspec_gpu::Device;

use crate::results::Measurement;
use crate::{Bench, Options, Result};

/// 1024 bytes, as in hip-tests.
pub const KB: usize = 1 << 10;
/// 1024 [`KB`].
pub const MB: usize = 1 << 20;
/// 1024 [`MB`].
pub const GB: usize = 1 << 30;

/// The values that a parameter takes, each with its part of a benchmark's name.
#[derive(Debug, Clone)]
pub struct Axis<T>(Vec<(String, T)>);

impl<T> Axis<T> {
    /// Values that are named as they print.
    pub fn new(values: impl IntoIterator<Item = T>) -> Self
    where
        T: Display,
    {
        Self::labelled(values.into_iter().map(|value| (value.to_string(), value)))
    }

    /// Values with names of their own.
    pub fn labelled(values: impl IntoIterator<Item = (impl Into<String>, T)>) -> Self {
        Self(values.into_iter().map(|(label, value)| (label.into(), value)).collect())
    }

    /// Every pair of a value of this axis and one of `inner`, which varies faster.
    pub fn by<U: Clone>(self, inner: Axis<U>) -> Axis<(T, U)>
    where
        T: Clone,
    {
        let mut pairs = Vec::new();
        for (label, value) in self.0 {
            for (inner_label, inner_value) in &inner.0 {
                pairs
                    .push((format!("{label}/{inner_label}"), (value.clone(), inner_value.clone())));
            }
        }
        Axis(pairs)
    }
}

impl Axis<usize> {
    /// Counts of bytes, each named in the largest unit that divides it: `4MB`, `1536KB`, `7B`.
    pub fn sizes(sizes: impl IntoIterator<Item = usize>) -> Self {
        let label = |size: usize| {
            let divides = |&(unit, _): &(usize, &str)| size > 0 && size.is_multiple_of(unit);
            let units = [(GB, "GB"), (MB, "MB"), (KB, "KB")];
            let (unit, name) = units.into_iter().find(divides).unwrap_or((1, "B"));
            format!("{}{name}", size / unit)
        };
        Self::labelled(sizes.into_iter().map(|size| (label(size), size)))
    }
}

/// One benchmark of a [`Suite`].
pub struct Benchmark {
    name: String,
    measure: Box<dyn Fn(Bench<'_>) -> Result<Measurement>>,
}

impl Benchmark {
    /// Its family and parameters, with `/` between them.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets it up, measures it and checks whatever it checks.
    pub fn run(&self, device: &Device, options: Options) -> Result<Measurement> {
        (self.measure)(Bench::new(device, &self.name).options(options))
    }
}

/// Benchmarks in the order of adding.
#[derive(Default)]
pub struct Suite(Vec<Benchmark>);

impl Suite {
    /// An empty suite.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a benchmark. `measure` prepares its data and calls [`Bench::run`].
    pub fn add(
        &mut self,
        name: impl Into<String>,
        measure: impl Fn(Bench<'_>) -> Result<Measurement> + 'static,
    ) {
        self.0.push(Benchmark { name: name.into(), measure: Box::new(measure) });
    }

    /// Adds a benchmark for each value of `axis`, named `name/label`.
    pub fn add_each<T: Clone + 'static>(
        &mut self,
        name: &str,
        axis: Axis<T>,
        measure: impl Fn(Bench<'_>, T) -> Result<Measurement> + 'static,
    ) {
        let measure = Rc::new(measure);
        for (label, value) in axis.0 {
            let measure = Rc::clone(&measure);
            self.add(format!("{name}/{label}"), move |bench| measure(bench, value.clone()));
        }
    }

    /// The benchmarks whose names contain `filter`; all of them for an empty one.
    pub fn matching(&self, filter: &str) -> Vec<&Benchmark> {
        self.0.iter().filter(|benchmark| benchmark.name.contains(filter)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_multiply_and_name_their_benchmarks() {
        let mut suite = Suite::new();
        let axis = Axis::new([1, 2]).by(Axis::sizes([0, 1536 * KB, 4 * MB]));
        suite.add_each("copy", axis, |_, _| unreachable!("listing runs nothing"));
        let names = |filter| suite.matching(filter).iter().map(|it| it.name()).collect::<Vec<_>>();
        assert_eq!(names("").len(), 6);
        assert_eq!(names("copy/2"), ["copy/2/0B", "copy/2/1536KB", "copy/2/4MB"]);
        assert!(names("set").is_empty());
    }
}
