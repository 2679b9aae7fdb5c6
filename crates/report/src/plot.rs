//! The parts that plots in inline SVG share.

use std::fmt::{self, Formatter};

use crate::markup::Html;

/// The CSS of plots and of tables of figures, with six colours: `series0` to `series5`.
pub const STYLE: &str = include_str!("plot.css");

/// The position of `value` when `range` is spread over `pixels`.
pub fn place(value: f64, [low, high]: [f64; 2], [from, to]: [f64; 2]) -> f64 {
    let share = if high > low { (value - low) / (high - low) } else { 0.5 };
    from + share * (to - from)
}

/// A logarithmic axis that begins and ends at a power of ten.
#[derive(Debug, Clone, Copy)]
pub struct LogAxis {
    exponents: [f64; 2],
    pixels: [f64; 2],
}

impl LogAxis {
    /// The shortest axis that holds `values`. `None` if none is finite and above zero.
    pub fn around(values: impl IntoIterator<Item = f64>, pixels: [f64; 2]) -> Option<Self> {
        let exponents = values.into_iter().map(|it| it.log10().floor()).filter(|it| it.is_finite());
        let spans = exponents.map(|exponent| [exponent, exponent + 1.0]);
        let exponents = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(Self { exponents, pixels })
    }

    /// The position of `value`.
    pub fn place(self, value: f64) -> f64 {
        place(value.log10(), self.exponents, self.pixels)
    }

    /// The lowest and the highest value.
    pub fn ends(self) -> [f64; 2] {
        self.exponents.map(|exponent| 10_f64.powf(exponent))
    }

    /// Each power of ten on the axis.
    pub fn decades(self) -> impl Iterator<Item = f64> {
        (self.exponents[0] as i32..=self.exponents[1] as i32).map(|exponent| 10_f64.powi(exponent))
    }
}

/// A level line of the grid, with its label on the left.
pub fn level(out: &mut Formatter<'_>, y: f64, [from, to]: [f64; 2], label: &str) -> fmt::Result {
    write!(out, r#"<path class="grid" d="M{from} {y:.1}H{to}"/>"#)?;
    let (x, label) = (from - 6.0, Html(label));
    write!(out, r#"<text x="{x}" y="{y:.1}" dy="4" text-anchor="end">{label}</text>"#)
}

/// An upright line of the grid, with its label below.
pub fn upright(out: &mut Formatter<'_>, x: f64, [from, to]: [f64; 2], label: &str) -> fmt::Result {
    write!(out, r#"<path class="grid" d="M{x:.1} {from}V{to}"/>"#)?;
    let (y, label) = (to + 17.0, Html(label));
    write!(out, r#"<text x="{x:.1}" y="{y}" text-anchor="middle">{label}</text>"#)
}
