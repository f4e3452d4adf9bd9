//! How a stream's batches change over time.

use sparkwhy_model::{BatchProgress, Position, StreamingQuery};
use sparkwhy_report::{Evidence, Unit, human};

use super::{Facts, ratio};
use crate::draft;

const WARM_UP_BATCHES: usize = 2;
const FEWEST_BATCHES: usize = 3;

pub(crate) struct Trend<'a> {
    name: Option<&'a str>,
    /// Those with input, after the warm-up.
    pub batches: Vec<&'a BatchProgress>,
}

impl<'a> Trend<'a> {
    pub fn of(stream: &'a StreamingQuery) -> Option<Self> {
        let batches: Vec<_> = stream
            .batches
            .iter()
            .skip(WARM_UP_BATCHES)
            .filter(|batch| batch.input_rows > 0)
            .collect();
        (batches.len() >= FEWEST_BATCHES).then_some(Self { name: stream.name.as_deref(), batches })
    }

    pub fn subject(&self) -> String {
        self.name
            .map_or("The stream".into(), |name| format!("The stream {}", human::excerpt(name, 60)))
    }

    /// The medians of the first and of the last third.
    pub fn change(&self, measure: impl Fn(&BatchProgress) -> i64) -> (i64, i64) {
        ends(self.batches.iter().map(|batch| measure(batch)).collect())
    }

    /// The same, of the differences from one batch to the next.
    pub fn steps(&self, measure: impl Fn(&BatchProgress) -> i64) -> (i64, i64) {
        ends(
            self.batches
                .windows(2)
                .map(|pair| measure(pair[1]).saturating_sub(measure(pair[0])))
                .collect(),
        )
    }

    /// Of the time that the later half of the batches span, the share in which one ran.
    pub fn busy_share(&self) -> f64 {
        let later = &self.batches[self.batches.len() / 2..];
        let span = later[later.len() - 1]
            .started
            .zip(later[0].started)
            .map_or(0, |(last, first)| last.saturating_sub(first));
        ratio(
            later[..later.len() - 1]
                .iter()
                .map(|batch| batch.duration)
                .fold(0, i64::saturating_add),
            span,
        )
    }

    pub fn evidence(&self, facts: &Facts, metric: &str, value: i64, unit: Unit) -> Evidence {
        draft::evidence(facts.run, Position::default(), metric, value, unit)
    }
}

fn ends(mut values: Vec<i64>) -> (i64, i64) {
    let (count, third) = (values.len(), (values.len() / 3).max(1));
    let median = |part: &mut [i64]| *part.select_nth_unstable(third / 2).1;
    (median(&mut values[..third]), median(&mut values[count - third..]))
}
