//! A [`Diff`] for people: its tables, and what was and was not compared.

use std::fmt;

use rocspec_report::{Cell, Table, units};

use super::{Diff, Difference, Side};
use crate::model::Domain;

impl Difference {
    fn changes_cell(&self) -> Cell {
        let changes = Vec::from_iter(self.changes.iter().map(|change| format!("{change:?}")));
        Cell::Text(changes.join(", ").to_lowercase())
    }

    /// Both counts, both means, and by how much the mean grew if it `is_compared`.
    fn figure_cells(
        &self,
        means: [Option<f64>; 2],
        spell: fn(f64) -> String,
        is_compared: bool,
    ) -> impl Iterator<Item = Cell> {
        let compared = means[0].zip(means[1]).filter(|&(a, _)| is_compared && a > 0.0);
        let growth = compared.map(|(a, b)| format!("{:+.1}%", (b / a - 1.0) * 100.0));
        let counts = [self.a, self.b].map(|side| Some(side.count.to_string()));
        let texts = counts.into_iter().chain(means.map(|mean| mean.map(spell))).chain([growth]);
        texts.map(Cell::figure)
    }
}

impl Diff {
    /// One for what takes time, and one for counters.
    fn tables(&self) -> [Table; 2] {
        let mean = |name, side: &Side| {
            format!("mean {name}{}", if side.simulated { " (simulated)" } else { "" })
        };
        let (mean_a, mean_b) = (mean("A", &self.a), mean("B", &self.b));
        let mut timed =
            Table::new(["change", "kind", "count A", "count B", &mean_a, &mean_b, "time", "name"]);
        let mut counted = Table::new([
            "change", "counter", "count A", "count B", "mean A", "mean B", "value", "kernel",
        ]);
        for difference in &self.differences {
            let Difference { kind, name, kernel, a, b, .. } = difference;
            let mut row = vec![difference.changes_cell()];
            if let Some(kernel) = kernel {
                let spell = |value: f64| ((value * 1e6).round() / 1e6).to_string();
                let is_compared = self.counter_threshold_percent.is_some();
                row.push(name[..].into());
                row.extend(difference.figure_cells(
                    [a.mean_value, b.mean_value],
                    spell,
                    is_compared,
                ));
                row.push(kernel[..].into());
                counted.rows.push(row);
            } else {
                let is_compared = self.threshold_percent.is_some();
                row.push((*kind).into());
                row.extend(difference.figure_cells(
                    [a.mean_ns, b.mean_ns],
                    units::time,
                    is_compared,
                ));
                row.push(name[..].into());
                timed.rows.push(row);
            }
        }
        [timed, counted]
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in self.tables().iter().filter(|table| !table.rows.is_empty()) {
            writeln!(f, "{table}")?;
        }
        for (name, one, other) in [("A", &self.a, &self.b), ("B", &self.b, &self.a)] {
            for kind in one.kinds.difference(&other.kinds) {
                writeln!(f, "only {name} is known to have traced `{kind}`")?;
            }
        }
        if [&self.a, &self.b].iter().all(|side| side.kinds.contains(Domain::Counter.kind().name)) {
            match self.counter_threshold_percent {
                Some(0.0) => writeln!(f, "the values of counters must be equal"),
                Some(percent) => writeln!(f, "counters within {percent}% count as alike"),
                None => writeln!(f, "a card's counters are compared only with a threshold"),
            }?;
        }
        write!(f, "names that differ: {}; alike: {}; ", self.differences.len(), self.unchanged)?;
        match self.threshold_percent {
            Some(percent) => writeln!(f, "mean times within {percent}% count as alike"),
            None if self.a.simulated || self.b.simulated => {
                writeln!(f, "simulated times are not compared")
            }
            None => writeln!(f, "times are not compared"),
        }
    }
}
