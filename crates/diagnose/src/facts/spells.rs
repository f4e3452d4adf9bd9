//! Sets of moments in time.

use sparkwhy_model::Millis;

/// Disjoint intervals, in order.
#[derive(Default)]
pub(crate) struct Spells(Vec<(Millis, Millis)>);

impl FromIterator<(Millis, Millis)> for Spells {
    fn from_iter<I: IntoIterator<Item = (Millis, Millis)>>(intervals: I) -> Self {
        let mut spells: Vec<_> = intervals.into_iter().filter(|(start, end)| start < end).collect();
        spells.sort_unstable();
        spells.dedup_by(|later, kept| {
            let touches = later.0 <= kept.1;
            kept.1 = if touches { kept.1.max(later.1) } else { kept.1 };
            touches
        });
        Self(spells)
    }
}

impl Spells {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Millis, Millis)> + '_ {
        self.0.iter().copied()
    }

    /// Their parts that lie in an interval.
    pub fn within(
        &self,
        (from, to): (Millis, Millis),
    ) -> impl Iterator<Item = (Millis, Millis)> + '_ {
        let later = &self.0[self.0.partition_point(|(_, end)| *end <= from)..];
        later
            .iter()
            .take_while(move |(start, _)| *start < to && from < to)
            .map(move |(start, end)| (from.max(*start), to.min(*end)))
    }

    pub fn overlap(&self, interval: (Millis, Millis)) -> i64 {
        length(self.within(interval))
    }

    /// The parts of an interval that none of them covers.
    pub fn gaps_in(&self, (from, to): (Millis, Millis)) -> Self {
        let starts = [from].into_iter().chain(self.within((from, to)).map(|(_, end)| end));
        starts.zip(self.within((from, to)).map(|(start, _)| start).chain([to])).collect()
    }

    pub fn without(&self, others: &Self) -> Self {
        self.iter().flat_map(|spell| others.gaps_in(spell).0).collect()
    }
}

pub(crate) fn length(spells: impl IntoIterator<Item = (Millis, Millis)>) -> i64 {
    spells.into_iter().fold(0, |sum, (start, end)| sum.saturating_add(end.saturating_sub(start)))
}
