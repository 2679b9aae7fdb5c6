//! The host's side of a product: its inputs, and the check of a result.
//!
//! The inputs are small whole numbers, so each sum is exact in any order of adding. That allows
//! Freivalds' check: a column's sums, under random weights, must add up to what the weighted rows
//! of A give with that column of B. It covers every element without computing the product.

use std::iter::repeat_with;
use std::num::Wrapping;

use super::plan::{Precision, Product};

/// None is zero, so no term can be left out unseen.
const INPUTS: [i8; 8] = [-4, -3, -2, -1, 1, 2, 3, 4];

type Checksum = Wrapping<i64>;

pub struct Reference {
    product: Product,
    pub a: Vec<i8>,
    pub b: Vec<i8>,
    pub c: Vec<i8>,
    /// One for each row. They are odd, so one wrong element always changes its column's checksum.
    weights: Vec<Checksum>,
    /// One for each column of each product.
    checksums: Vec<Checksum>,
}

impl Reference {
    pub fn new(product: Product) -> Self {
        let [m, n, k, batch] = sizes(&product);
        let mut random = fastrand::Rng::with_seed(1);
        let [a, b, c] = [m * k, k * n, m * n].map(|count| {
            let mut bytes = vec![0; count * batch];
            random.fill(&mut bytes);
            bytes.into_iter().map(|byte| INPUTS[usize::from(byte) % INPUTS.len()]).collect()
        });
        let weights = repeat_with(|| Wrapping(random.i64(..) | 1)).take(m).collect();
        let mut reference = Self { product, a, b, c, weights, checksums: Vec::new() };
        reference.checksums = (0..batch).flat_map(|at| reference.checksums_of(at)).collect();
        reference
    }

    fn left(&self, matrix: usize, row: usize, term: usize) -> i64 {
        let (m, k) = (self.product.m as usize, self.product.k as usize);
        let at = if self.product.transposes.of_a() { row * k + term } else { term * m + row };
        self.a[matrix * m * k + at].into()
    }

    fn right(&self, matrix: usize, term: usize, column: usize) -> i64 {
        let (n, k) = (self.product.n as usize, self.product.k as usize);
        let at = if self.product.transposes.of_b() { term * n + column } else { column * k + term };
        self.b[matrix * n * k + at].into()
    }

    fn checksums_of(&self, matrix: usize) -> Vec<Checksum> {
        let [_, n, k, _] = sizes(&self.product);
        let folded = (0..k).map(|term| weigh(&self.weights, |row| self.left(matrix, row, term)));
        let folded = Vec::from_iter(folded);
        (0..n).map(|column| weigh(&folded, |term| self.right(matrix, term, column))).collect()
    }

    /// The sum behind the element at this offset of D.
    fn sum(&self, at: usize) -> i64 {
        let [m, n, k, _] = sizes(&self.product);
        let (matrix, column, row) = (at / m / n, at / m % n, at % m);
        (0..k).map(|term| self.left(matrix, row, term) * self.right(matrix, term, column)).sum()
    }

    fn element(&self, at: usize, sum: i64) -> f64 {
        self.product.alpha * sum as f64 + self.product.beta * f64::from(self.c[at])
    }

    /// The whole sum that gives `value` but for the rounding of alpha and beta, if there is one.
    fn sum_behind(&self, at: usize, value: f64) -> Option<i64> {
        let Product { alpha, beta, precision, .. } = self.product;
        let epsilon = if precision == Precision::F32 { f32::EPSILON.into() } else { f64::EPSILON };
        let added = beta * f64::from(self.c[at]);
        let sum = ((value - added) / alpha).round();
        let rounding = 4.0 * epsilon * ((alpha * sum).abs() + added.abs());
        ((alpha * sum + added - value).abs() <= rounding).then_some(sum as i64)
    }

    /// Fails with the first element of D that is wrong.
    pub fn check<T: Copy + Into<f64>>(&self, d: &[T]) -> Result<(), String> {
        let [m, n, ..] = sizes(&self.product);
        let found = |at: usize| self.sum_behind(at, d[at].into());
        for (column, checksum) in self.checksums.iter().enumerate() {
            let mut offsets = column * m..(column + 1) * m;
            let terms = offsets.clone().zip(&self.weights);
            let weighed = terms.map(|(at, weight)| Some(weight * Wrapping(found(at)?)));
            if weighed.sum::<Option<Checksum>>() != Some(*checksum) {
                let at = offsets.find(|&at| found(at) != Some(self.sum(at))).unwrap_or(column * m);
                let (value, right) = (d[at].into(), self.element(at, self.sum(at)));
                let (row, matrix, column) = (at % m, column / n, column % n);
                return Err(format!(
                    "row {row}, column {column} of product {matrix} is {value}, and should be {right}"
                ));
            }
        }
        Ok(())
    }
}

fn sizes(product: &Product) -> [usize; 4] {
    [product.m, product.n, product.k, product.batch].map(|size| size as usize)
}

fn weigh(weights: &[Checksum], value: impl Fn(usize) -> i64) -> Checksum {
    weights.iter().enumerate().map(|(at, weight)| weight * Wrapping(value(at))).sum()
}

#[cfg(test)]
mod tests {
    use super::super::plan::Transposes;
    use super::*;

    #[test]
    fn any_one_wrong_element_is_named() {
        for transposes in [Transposes::Nn, Transposes::Nt, Transposes::Tn, Transposes::Tt] {
            let (precision, alpha, beta) = (Precision::F32, 0.1, -99.7);
            let product =
                Product { m: 5, n: 3, k: 999, batch: 2, precision, transposes, alpha, beta };
            let reference = Reference::new(product);
            let in_f32 = |at: usize| {
                alpha as f32 * reference.sum(at) as f32 + beta as f32 * f32::from(reference.c[at])
            };
            let right = Vec::from_iter((0..30).map(in_f32));
            assert_eq!(reference.check(&right), Ok(()));
            for at in 0..30 {
                for error in [alpha as f32, 0.01, 1e30, f32::NAN, f32::INFINITY] {
                    let mut wrong = right.clone();
                    wrong[at] += error;
                    let place =
                        format!("row {}, column {} of product {}", at % 5, at / 5 % 3, at / 15);
                    assert!(reference.check(&wrong).is_err_and(|it| it.starts_with(&place)));
                }
            }
        }
    }
}
