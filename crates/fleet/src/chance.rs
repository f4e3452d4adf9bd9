//! How surprising a count is.

/// A change of less than a fifth is not worth telling. Values are logarithms throughout.
pub(crate) const LEAST_CHANGE: f64 = 0.182;

/// The chance of `hits` or more in `tries`, where `seen` of `others` were hits.
pub(crate) fn of_as_many(hits: usize, tries: usize, seen: usize, others: usize) -> f64 {
    let rate = (seen as f64 + 0.5) / (others as f64 + 1.0);
    // In logarithms, since a term can be far smaller than a float.
    let (mut term, mut sum) = (tries as f64 * rate.ln(), 0.0);
    for count in (hits..=tries).rev() {
        sum += term.exp();
        term += (count as f64 / (tries - count + 1) as f64 * (1.0 - rate) / rate).ln();
    }
    sum
}

/// How many of the values lie further than halfway along a change from `level`.
pub(crate) fn past_halfway(
    values: impl IntoIterator<Item = f64>,
    level: f64,
    change: f64,
) -> usize {
    values.into_iter().filter(|value| (value - level) / change > 0.5).count()
}
