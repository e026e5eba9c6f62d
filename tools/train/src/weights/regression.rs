//! Fitting weights so that the right choices get the highest weighted sums (softmax regression).

/// The signals of one option, each with its number. Those that are left out are zero.
pub type Signals = Vec<(usize, f32)>;

/// Some options, of which at least one is right.
pub struct Choice {
    pub options: Vec<(Signals, bool)>,
    /// How much this choice counts beside the others.
    pub weight: f32,
}

impl Choice {
    /// A question whose answer should be yes exactly when the weighted sum of `signals` is above zero.
    pub fn yes_or_no(signals: Signals, is_yes: bool, weight: f32) -> Self {
        Self { options: vec![(signals, is_yes), (Vec::new(), !is_yes)], weight }
    }
}

pub fn numbered(values: &[f32]) -> Signals {
    values.iter().copied().enumerate().collect()
}

pub fn weighted_sum(weights: &[f32], signals: &Signals) -> f32 {
    signals.iter().map(|&(at, value)| weights[at] * value).sum()
}

/// Finds `count` weights by gradient descent with the Adam rule. `shrinkage` pulls them towards zero, so that a signal
/// that few choices have cannot get a large weight.
pub fn fit<'a>(choices: impl Iterator<Item = &'a Choice>, count: usize, shrinkage: f32, steps: usize) -> Vec<f32> {
    let choices: Vec<_> = choices.filter(|choice| choice.weight > 0.0).collect();
    let (mut weights, mut means, mut squares) = (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
    for step in 0..steps {
        let mut slopes: Vec<f32> = weights.iter().map(|weight| -shrinkage * weight).collect();
        choices.iter().for_each(|choice| add_slopes(choice, &weights, &mut slopes));
        let rate = 0.2 * (1.0 - step as f32 / steps as f32);
        for (at, slope) in slopes.into_iter().enumerate() {
            means[at] = 0.9 * means[at] + 0.1 * slope;
            squares[at] = 0.99 * squares[at] + 0.01 * slope * slope;
            weights[at] += rate * means[at] / (f32::sqrt(squares[at]) + 1e-6);
        }
    }
    weights
}

/// Adds how each weight would raise the logarithm of the chance that a right option is picked.
fn add_slopes(choice: &Choice, weights: &[f32], slopes: &mut [f32]) {
    let sums = choice.options.iter().map(|(signals, _)| f64::from(weighted_sum(weights, signals)));
    let odds: Vec<f64> = sums.map(f64::exp).collect();
    let all: f64 = odds.iter().sum();
    let right: f64 = odds.iter().zip(&choice.options).filter(|(_, option)| option.1).map(|(odds, _)| odds).sum();
    for (odds, (signals, is_right)) in odds.iter().zip(&choice.options) {
        let pull = choice.weight * (if *is_right { odds / right } else { 0.0 } - odds / all) as f32;
        signals.iter().for_each(|&(at, value)| slopes[at] += pull * value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weight_of_a_lone_signal_is_the_logarithm_of_its_odds() {
        let choices = [(true, 3.0), (false, 1.0)].map(|(yes, weight)| Choice::yes_or_no(vec![(0, 1.0)], yes, weight));
        assert!((fit(choices.iter(), 1, 0.0, 300)[0] - 3.0_f32.ln()).abs() < 0.01);
    }
}
