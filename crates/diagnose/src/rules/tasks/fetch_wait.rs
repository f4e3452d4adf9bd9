use sparkwhy_model::Metric;
use sparkwhy_report::{Activity, Cause, Confidence, Symptom, Unit, human};
use sparkwhy_settings::units::KIB;

use crate::draft::Draft;
use crate::facts::{Facts, StageFacts};
use crate::rules::{Check, Depth, Rule};

const MUCH_OF_THE_TIME: f64 = 0.3;
const CURABLE: f64 = 0.8;
const SMALL_BLOCK: i64 = 16 * KIB;
const MANY_BLOCKS: i64 = 100_000;

pub(crate) const RULE: Rule = Rule {
    id: "fetch-wait",
    causes: &[Cause::Network, Cause::TooManyPartitions],
    explanation: &[
        "A stage's tasks wait for remote shuffle blocks for 30% of their time or more.",
        "Blocks under 16 KiB cost a seek and a request each, and come from too many partitions on \
         the two sides. With larger blocks, the network or the serving disks are slow. Logs do \
         not state zones, so traffic between zones is listed as a candidate.",
        "The replay leaves a fifth of the wait.",
    ],
    depth: Depth::Activity,
    check: Check::Stage(check),
};

fn check(_: &Facts, stage: &StageFacts) -> Option<Draft> {
    let (wait, share, totals) = (
        stage.spending()[Activity::ShuffleRead],
        stage.spending().share(Activity::ShuffleRead),
        &stage.stage.totals,
    );
    if share < MUCH_OF_THE_TIME {
        return None;
    }
    let block = totals[Metric::RemoteBytes] / totals[Metric::RemoteBlocks].max(1);
    let summary = format!(
        "Tasks of stage {} wait {} of their time for {} of remote shuffle blocks of {} each.",
        stage.reference(),
        human::percent(share),
        human::bytes(totals[Metric::RemoteBytes]),
        human::bytes(block)
    );
    let draft = if block < SMALL_BLOCK && totals[Metric::RemoteBlocks] >= MANY_BLOCKS {
        Draft::new(Cause::TooManyPartitions, Symptom::Slow, Confidence::Medium, summary).or(&[Cause::Network]).advising(["Use fewer partitions on either side of the shuffle: the number of blocks is their product."])
    } else {
        Draft::new(Cause::Network, Symptom::Slow, Confidence::Low, summary)
            .or(&[Cause::CrossZoneShuffle, Cause::SlowHost, Cause::ShuffleServiceDown])
            .advising(["Keep the executors in one zone, and check the disks and the GC of those that serve the blocks. Shuffling fewer columns helps in any case."])
    };
    Some(
        draft
            .showing([stage.evidence("fetch wait time", wait, Unit::Ms)])
            .in_stage(stage)
            .cured_as(stage.without((wait as f64 * CURABLE) as i64)),
    )
}
