//! Whether a difference between repeated runs is more than chance.

/// Student's t at 2.5% on one side, from one degree of freedom on.
const T: [f64; 8] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31];
/// A few runs can agree by luck, so their deviation counts as at least this share of their mean.
const LEAST_DEVIATION: f64 = 0.01;

/// Both are shares of the mean before.
pub(crate) struct Difference {
    pub gain: f64,
    pub noise: f64,
    /// Every run after was better than every run before.
    is_clear: bool,
}

pub(crate) fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len() as f64
}

impl Difference {
    /// `None` unless each side has two runs.
    pub fn between(before: &[f64], after: &[f64]) -> Option<Self> {
        let sides =
            Some([before, after]).filter(|sides| sides.iter().all(|side| side.len() >= 2))?;
        let freedom = before.len() + after.len() - 2;
        let squares =
            sides.iter().flat_map(|side| side.iter().map(|score| (score - mean(side)).powi(2)));
        let deviation =
            ((squares.sum::<f64>() / freedom as f64).sqrt() / mean(before)).max(LEAST_DEVIATION);
        let spread = sides.iter().map(|side| 1.0 / side.len() as f64).sum::<f64>().sqrt();
        Some(Self {
            is_clear: after.iter().all(|new| before.iter().all(|old| new < old)),
            gain: 1.0 - mean(after) / mean(before),
            noise: T[freedom.min(T.len()) - 1] * deviation * spread,
        })
    }

    pub fn is_a_win(&self) -> bool {
        self.is_clear && self.gain > self.noise
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chance_seldom_wins_and_a_real_gain_mostly_does() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut wins = |after: f64| {
            let mut runs = |mean: f64, count| {
                (0..count).map(|_| mean * (0.9 + 0.1 * (rng.f64() + rng.f64()))).collect::<Vec<_>>()
            };
            (0..1000)
                .filter(|_| {
                    Difference::between(&runs(100.0, 3), &runs(after, 2)).unwrap().is_a_win()
                })
                .count()
        };
        assert!(wins(100.0) < 40);
        assert!(wins(75.0) > 950);
    }
}
