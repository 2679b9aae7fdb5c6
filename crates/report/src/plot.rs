//! The parts that pages of figures and of plots in inline SVG share.

use std::fmt::{self, Display, Formatter};

use crate::Page;
use crate::markup::Html;

/// The CSS of plots, of [`tiles`], and of tables of figures.
pub const STYLE: &str = include_str!("plot.css");

/// How many series [`STYLE`] tells apart, by the classes `series0`, `series1` and so on.
pub const COLOURS: usize = 6;

/// A page of plots and figures, with `style` on top of [`STYLE`]. It has no script.
pub fn page(title: &str, style: &str, body: impl Display) -> String {
    Page { title, style: &[STYLE, style].concat(), script: "", body }.to_string()
}

/// A row of figures that stand out, each under its label.
pub fn tiles<'a>(
    out: &mut Formatter<'_>,
    figures: impl IntoIterator<Item = (&'a str, String)>,
) -> fmt::Result {
    write!(out, "<dl>")?;
    for (label, figure) in figures {
        write!(out, "<div><dt>{}</dt><dd>{}</dd></div>", Html(label), Html(figure))?;
    }
    writeln!(out, "</dl>")
}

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
