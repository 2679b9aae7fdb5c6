//! Fits a model's parameters to captures.

use std::collections::HashMap;

use super::cdna::Dispatch;
use super::{Basis, Family, Model, ModelError, Parameters};
use crate::capture::Capture;
use crate::prediction::Hints;

/// What an error of a factor of e counts beside a miss, so that a near miss beats a wild one.
const ERROR_WEIGHT: f64 = 0.5;

/// Fits one model to any selection from a set of captures.
pub struct Fitter<'a> {
    model: &'a Model,
    captures: Vec<(&'a Capture, Dispatch<'a>)>,
    /// By capture and values. Fits to similar selections try mostly the same values.
    losses: HashMap<(usize, Vec<u32>), f64>,
}

impl<'a> Fitter<'a> {
    /// `model` gives the parameters that are not fitted, and the values to try for the others.
    pub fn new(model: &'a Model, captures: impl IntoIterator<Item = &'a Capture>) -> Self {
        let prepare = |it: &'a Capture| (it, Dispatch::new(&it.listing, &it.schedule));
        Self {
            model,
            captures: captures.into_iter().map(prepare).collect(),
            losses: HashMap::new(),
        }
    }

    /// The model fitted to the captures whose indices `include` accepts.
    ///
    /// Each fitted parameter starts at the first value of its `search`, whatever value it had. Then
    /// each in turn takes the value that does best while the others stay, until none moves.
    pub fn fit(&mut self, include: impl Fn(usize) -> bool) -> Result<Model, ModelError> {
        let chosen: Vec<_> = (0..self.captures.len()).filter(|&index| include(index)).collect();
        let mut parameters = self.model.parameters().clone();
        let mut searches = Vec::new();
        for (name, parameter) in parameters.0.iter_mut().filter(|(_, it)| it.basis == Basis::Fitted)
        {
            let search = parameter.search.clone().unwrap_or_default();
            let missing =
                || ModelError::Parameters(format!("`{name}` is fitted, but has no `search`"));
            parameter.value = *search.first().ok_or_else(missing)?;
            searches.push((name.clone(), search));
        }
        let mut least = self.loss(&parameters, &chosen)?;
        let mut settled = 0;
        for (name, search) in searches.iter().cycle() {
            if settled == searches.len() {
                break;
            }
            settled += 1;
            for &value in search {
                let mut trial = parameters.clone();
                trial.0.entry(name.clone()).and_modify(|it| it.value = value);
                let loss = self.loss(&trial, &chosen)?;
                if loss < least {
                    (least, parameters, settled) = (loss, trial, 1);
                }
            }
        }
        Model::new(self.model.arch(), parameters)
    }

    fn loss(&mut self, parameters: &Parameters, chosen: &[usize]) -> Result<f64, ModelError> {
        let model = Model::new(self.model.arch(), parameters.clone())?;
        let best = |capture: &Capture, dispatch: &Dispatch| match &model.family {
            Family::Cdna(timing) => dispatch.best(timing),
            Family::Rdna(rdna) => {
                let all = rdna.predict(&capture.listing, &capture.schedule, &Hints::default());
                all.into_iter().map(|prediction| Some(prediction?.best)).collect()
            }
        };
        let values: Vec<_> = parameters.0.values().map(|it| it.value).collect();
        let of_capture = |&index: &usize| {
            let (capture, dispatch) = &self.captures[index];
            let known = self.losses.entry((index, values.clone()));
            *known.or_insert_with(|| loss(&best(capture, dispatch), capture))
        };
        Ok(chosen.iter().map(of_capture).sum())
    }
}

fn loss(predicted: &[Option<u64>], capture: &Capture) -> f64 {
    let pairs = predicted.iter().zip(&capture.measured);
    pairs
        .filter_map(|(best, measured)| best.zip(measured.median))
        .filter(|(best, median)| best != median)
        .map(|(best, median)| 1.0 + ERROR_WEIGHT * (best as f64 / median.max(1) as f64).ln().abs())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::Format;
    use crate::listing::{Line, Listing};
    use crate::measured::Measured;
    use crate::schedule::{Schedule, Wave};

    /// A made-up trace of one `v_exp_f32`.
    fn capture(median: u64) -> Capture {
        let line = Line { text: "v_exp_f32 v0, v1".to_owned(), ..Line::default() };
        Capture {
            path: "made-up".into(),
            format: Format::Folder,
            listing: Listing { lines: vec![line] },
            schedule: Schedule { waves: vec![Wave { path: [0].into(), ..Wave::default() }] },
            measured: vec![Measured { hits: 1, median: Some(median), ..Measured::default() }],
            waves: 1,
            gfxip: None,
            partial: Vec::new(),
        }
    }

    #[test]
    fn only_the_included_captures_decide_and_the_shipped_values_do_not() {
        let (shipped, captures) = (Model::for_arch("gfx950").unwrap(), [4, 16].map(capture));
        let mut fitter = Fitter::new(&shipped, &captures);
        let values = |model: &Model| {
            ["transcendental_issue", "swap_issue"].map(|name| model.parameters().get(name).unwrap())
        };
        assert_eq!(values(&shipped), [8, 8]);
        assert_eq!(values(&fitter.fit(|index| index == 0).unwrap()), [4, 4]);
        assert_eq!(values(&fitter.fit(|index| index == 1).unwrap()), [16, 4]);
    }
}
