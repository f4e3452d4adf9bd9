//! Walks back from the end of the run, from each stage to the one that it had to wait for.

use std::cmp::Reverse;

use sparkwhy_model::Millis;
use sparkwhy_report::{Activity, PathStage, TimePart};

use crate::facts::{Facts, Spending, StageFacts, length};

const STAGES_LISTED: usize = 100;
/// A stage that ended this shortly before another began is taken to have set it off.
const HAND_OVER_MS: i64 = 1000;

type Span<'f, 'a> = (Millis, Millis, &'f StageFacts<'a>);

pub(super) fn walk(facts: &Facts) -> (Vec<TimePart>, Vec<PathStage>) {
    let (start, end) = facts.timeline.interval;
    let spans = facts.stages.iter().filter_map(|stage| {
        Some((
            stage.stage.started()?.max(start),
            stage.stage.completed.unwrap_or(end).min(end),
            stage,
        ))
    });
    let mut by_end: Vec<Span> = spans.filter(|(from, to, _)| from < to).collect();
    let mut by_start = by_end.clone();
    by_end.sort_by_key(|(from, to, _)| (*to, Reverse(*from)));
    by_start.sort_by_key(|(from, ..)| *from);
    // Of the stages that had begun by each place, the one that ends last.
    let lasting: Vec<Span> = by_start
        .iter()
        .scan(None::<Span>, |best, span| {
            *best = best.filter(|best| best.1 >= span.1).or(Some(*span));
            *best
        })
        .collect();

    let (mut whole, mut stages, mut now) = (Spending::default(), Vec::new(), end);
    while now > start {
        let ended = by_end[..by_end.partition_point(|(_, to, _)| *to <= now)].last();
        let running = lasting[..by_start.partition_point(|(from, ..)| *from < now)].last();
        let Some(&(from, to, stage)) =
            ended.filter(|(_, to, _)| now - to <= HAND_OVER_MS).or(running)
        else {
            break;
        };
        let to = to.min(now);
        add_driver_time(facts, (to, now), &mut whole);
        let own = time_of(facts, stage, (from, to));
        own.parts().into_iter().for_each(|(activity, ms)| whole.add(activity, ms));
        stages.push((to - from, from, stage));
        now = from;
    }
    add_driver_time(facts, (start, now), &mut whole);

    stages.sort_by_key(|(ms, ..)| Reverse(*ms));
    stages.truncate(STAGES_LISTED);
    stages.sort_by_key(|(_, from, _)| *from);
    let listed = stages.into_iter().map(|(ms, from, stage)| PathStage {
        stage: stage.reference(),
        time: parts(&time_of(facts, stage, (from, from + ms))),
    });
    (parts(&whole), listed.collect())
}

/// A stage's wall time is shared out as its tasks' time is.
fn time_of(facts: &Facts, stage: &StageFacts, span: (Millis, Millis)) -> Spending {
    let waited = facts.timeline.without_slots.overlap(span);
    let mut spending = Spending::default();
    match stage.lists_files() {
        true => spending.add(Activity::Listing, length([span]) - waited),
        false if stage.stage.task_duration == 0 => {
            spending.add(Activity::Unrecorded, length([span]) - waited)
        }
        false => spending = stage.spending().scaled_to(length([span]) - waited),
    }
    spending.add(Activity::Executors, waited);
    spending
}

fn add_driver_time(facts: &Facts, gap: (Millis, Millis), whole: &mut Spending) {
    if facts.run.retired.stages > 0 {
        return whole.add(Activity::Unrecorded, length([gap]));
    }
    let timeline = &facts.timeline;
    let listing = timeline.listing.overlap(gap);
    let idle = timeline.idle.overlap(gap).min(length([gap]) - listing);
    whole.add(Activity::Listing, listing);
    whole.add(Activity::Idle, idle);
    let waited = timeline.registering.overlap(gap).min(length([gap]) - listing - idle);
    whole.add(Activity::Executors, waited);
    whole.add(Activity::Driver, length([gap]) - listing - idle - waited);
}

fn parts(spending: &Spending) -> Vec<TimePart> {
    spending.parts().into_iter().map(|(activity, ms)| TimePart { activity, ms }).collect()
}
