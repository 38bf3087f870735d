//! Condenses the prices of some samples into a few comparisons.
//!
//! A rule is a box: a range for each of some measures of a shape. It is fitted by coordinate ascent,
//! so that the samples inside it gain most. Their losses count for little at first, so that the box
//! starts wide, and then for more.

use itertools::Itertools;

/// The weights of the losses, from the first fit to the last.
const ANNEALING: [f64; 6] = [0.02, 0.1, 0.4, 1.0, 1.0, 1.0];

/// A measure's value for each sample.
pub struct Measure {
    values: Vec<i128>,
    ascending: Vec<usize>,
    /// Whether it is the work or an extent, which a rule bounds from below in any case.
    pub is_size: bool,
}

/// The least and the greatest value of a measure.
pub type Range = [Option<i128>; 2];

pub struct Rule {
    pub ranges: Vec<Range>,
    pub gain: f64,
}

impl Measure {
    pub fn new(values: Vec<i128>) -> Self {
        let ascending = (0..values.len()).sorted_by_key(|&sample| values[sample]).collect();
        Self { values, ascending, is_size: false }
    }

    fn has(&self, [least, most]: Range, sample: usize) -> bool {
        let value = self.values[sample];
        least.is_none_or(|least| least <= value) && most.is_none_or(|most| value <= most)
    }

    /// The range in which the gains add up to most, by Kadane's algorithm.
    fn best_range(&self, gain: impl Fn(usize) -> Option<f64>, per_test: f64) -> Range {
        let known = self.ascending.iter().filter_map(|&at| Some((self.values[at], gain(at)?)));
        let steps =
            known.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        let steps: Vec<(i128, f64)> = steps.collect();
        let between = |at: usize| {
            let [below, above] = [steps[at - 1].0, steps[at].0];
            ((below as f64 * above as f64).sqrt() as i128).clamp(below + 1, above)
        };
        let (mut best, mut start, mut sum) = ((f64::MIN, [None, None]), 0, 0.0);
        for (at, (_, gain)) in steps.iter().enumerate() {
            if sum < -per_test {
                (start, sum) = (at, -per_test);
            }
            sum += gain;
            let is_last = at + 1 == steps.len();
            let total = if is_last { sum } else { sum - per_test };
            if total > best.0 {
                let most = (!is_last).then(|| between(at + 1) - 1);
                best = (total, [(start > 0).then(|| between(start)), most]);
            }
        }
        best.1
    }
}

impl Rule {
    /// Each comparison must be worth `per_test`. Of measures that serve alike, the first is used.
    pub fn fit(measures: &[Measure], gains: &[f64], per_test: f64) -> Self {
        let mut rule = Self { ranges: vec![[None, None]; measures.len()], gain: 0.0 };
        let mut misses = vec![0; gains.len()];
        for weight in ANNEALING {
            for (measure, range) in measures.iter().zip(&mut rule.ranges) {
                let outside = |range| (0..gains.len()).filter(move |&at| !measure.has(range, at));
                outside(*range).for_each(|at| misses[at] -= 1);
                let gain = |at: usize| (misses[at] == 0).then(|| gains[at].max(weight * gains[at]));
                *range = measure.best_range(gain, per_test);
                outside(*range).for_each(|at| misses[at] += 1);
            }
        }
        // Nothing is known of what lies below the least sample that gains.
        for (measure, [least, _]) in measures.iter().zip(&mut rule.ranges) {
            let gainer = measure.ascending.iter().find(|&&at| misses[at] == 0 && gains[at] > 0.0);
            let value = gainer.map(|&at| measure.values[at]);
            if value > measure.ascending.first().map(|&at| measure.values[at]) && measure.is_size {
                *least = (*least).max(value.map(|own| own - own / 4));
            }
        }
        rule.gain = (0..gains.len()).filter(|&at| misses[at] == 0).map(|at| gains[at]).sum();
        rule
    }

    pub fn covers(&self, measures: &[Measure], sample: usize) -> bool {
        measures.iter().zip(&self.ranges).all(|(measure, &range)| measure.has(range, sample))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fit(gain: fn(i128, i128) -> f64) -> Rule {
        let grid: Vec<(i128, i128)> = (1..=20).cartesian_product(1..=20).collect();
        let (first, second) = grid.iter().copied().unzip();
        let gains: Vec<f64> = grid.iter().map(|&(n, m)| gain(n, m)).collect();
        Rule::fit(&[Measure::new(first), Measure::new(second)], &gains, 0.5)
    }

    #[test]
    fn it_finds_a_small_box_among_large_losses() {
        let rule = fit(|n, m| if n >= 15 && (3..=6).contains(&m) { 1.0 } else { -10.0 });
        assert_eq!(rule.ranges, [[Some(15), None], [Some(3), Some(6)]]);
        assert_eq!(rule.gain, 24.0);
    }

    #[test]
    fn a_comparison_must_pay() {
        let rule = fit(|n, _| if n == 1 { -0.01 } else { 1.0 });
        assert_eq!(rule.ranges, [[None, None]; 2]);
    }

    #[test]
    fn nothing_is_gained_where_all_lose() {
        assert!(fit(|_, _| -1.0).gain <= 0.0);
    }
}
