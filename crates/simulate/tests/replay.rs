//! Constructed runs whose schedules can be worked out by hand.

use sparkwhy_model::event::{
    ApplicationStart, ExecutorAdded, JobStart, StageInfo, TaskEnd, TaskInfo,
};
use sparkwhy_model::{Budget, Event, Fold, Position, Run, StageKey};
use sparkwhy_simulate::{Change, Edit, Workload};

const START: i64 = 1_000_000;

/// When it was submitted, when it ended, and its tasks' durations. Each is one stage.
type Job<'a> = (i64, i64, &'a [i64]);

/// `launch` says when a task that lasts so long was launched, in a job between those times.
fn run_with(
    budget: Budget,
    executors: &[(i64, u32)],
    jobs: &[Job],
    end: i64,
    mut launch: impl FnMut(i64, i64, i64) -> i64,
) -> Run {
    let mut fold = Fold::new(budget);
    let mut apply = |event| fold.apply(event, Position::default());
    apply(Event::ApplicationStarted(Box::new(ApplicationStart {
        user: None,
        driver_log_url: None,
        id: None,
        attempt: None,
        name: "job".into(),
        at: START,
    })));
    for (id, (at, cores)) in executors.iter().enumerate() {
        apply(Event::ExecutorAdded(Box::new(ExecutorAdded {
            log_url: None,
            executor: id.to_string().into(),
            host: "node".into(),
            cores: *cores,
            resource_profile: 0,
            at: START + at,
        })));
    }
    for (id, (from, to, durations)) in (0..).zip(jobs) {
        let (key, from, to) = (StageKey { id, attempt: 0 }, START + from, START + to);
        apply(Event::JobStarted(Box::new(JobStart {
            id,
            at: Some(from),
            stage_ids: vec![id],
            name: String::new(),
            description: None,
            group: None,
            sql_execution: None,
            settings: Vec::new(),
        })));
        for (index, duration) in (0..).zip(*durations) {
            // The stage's last task ends with it.
            let launched = if index == 0 { to - duration } else { launch(*duration, from, to) };
            let info = TaskInfo {
                stage: key,
                id: i64::from(id) << 32 | i64::from(index),
                index,
                attempt: 0,
                partition: None,
                executor: "0".into(),
                host: "node".into(),
                locality: Default::default(),
                speculative: false,
                launched,
            };
            apply(Event::TaskEnded(Box::new(TaskEnd {
                info,
                finished: launched + duration,
                fetch_started: 0,
                reason: Default::default(),
                metrics: Default::default(),
                executor_peaks: Default::default(),
                sql_updates: Vec::new(),
            })));
        }
        apply(Event::StageCompleted(Box::new(StageInfo {
            key,
            name: "stage".into(),
            call_stack: String::new(),
            task_count: durations.len() as u32,
            parents: Vec::new(),
            rdds: Vec::new(),
            submitted: Some(from),
            completed: Some(to),
            failure: None,
        })));
        apply(Event::JobEnded { id, at: Some(to), error: None });
    }
    apply(Event::ApplicationEnded { at: START + end, exit_code: None });
    fold.into_run()
}

fn run(executors: &[(i64, u32)], jobs: &[Job], end: i64) -> Run {
    run_with(Budget::default(), executors, jobs, end, |_, from, _| from)
}

fn wall(run: &Run, change: Change) -> i64 {
    Workload::of(run).unwrap().replay(&change).wall_ms
}

fn edit(stage: u32, edit: Edit) -> Change {
    Change::of_stage(StageKey { id: stage, attempt: 0 }, edit)
}

#[test]
fn jobs_in_turn_keep_the_drivers_time_between_them() {
    let run = run(&[(0, 2)], &[(100, 300, &[100; 4]), (350, 750, &[400, 100])], 800);
    assert_eq!(wall(&run, Change::default()), 800);
    assert_eq!(wall(&run, Change::of_slots(2.0)), 700);
    assert_eq!(wall(&run, Change::of_slots(0.5)), 1100);
    assert_eq!(wall(&run, edit(1, Edit::Split(50))), 650);
    assert_eq!(wall(&run, edit(1, Edit::Cap(100))), 500);
    let driver = [(START + 310, START + 400)].into();
    assert_eq!(wall(&run, Change { driver, ..Change::default() }), 760);
}

#[test]
fn a_job_beside_a_longer_one_saves_nothing() {
    let run = run(&[(0, 2)], &[(0, 1000, &[1000]), (10, 410, &[400]), (1000, 1100, &[100])], 1100);
    assert_eq!(wall(&run, edit(1, Edit::Scale(0.0))), 1100);
    assert_eq!(wall(&run, edit(0, Edit::Scale(0.0))), 510);
    // On one slot, the earlier job goes first and the other queues.
    assert_eq!(wall(&run, Change::of_slots(0.5)), 1500);
}

#[test]
fn tasks_wait_for_executors() {
    let run = run(&[(500, 1), (600, 1)], &[(0, 800, &[100; 5])], 800);
    assert_eq!(wall(&run, Change::default()), 800);
    assert_eq!(wall(&run, Change { no_wait_for_slots: true, ..Change::default() }), 300);
}

#[test]
fn launch_times_do_not_matter_and_work_is_conserved() {
    for seed in 0..50 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let durations: Vec<Vec<i64>> =
            (0..4).map(|_| (0..rng.usize(1..40)).map(|_| rng.i64(0..500)).collect()).collect();
        let jobs: Vec<Job> = durations
            .iter()
            .zip(0..)
            .map(|(tasks, job)| (job * 700, job * 700 + rng.i64(500..2000), &tasks[..]))
            .collect();
        let (executors, work) = ([(0, rng.u32(1..8))], durations.iter().flatten().sum::<i64>());
        let shuffled =
            run_with(Budget::default(), &executors, &jobs, 5000, |duration, from, to| {
                rng.i64(from..=to - duration)
            });
        let replay = Workload::of(&shuffled).unwrap().replay(&Change::default());
        assert_eq!(replay.wall_ms, wall(&run(&executors, &jobs, 5000), Change::default()));
        assert_eq!(
            (replay.busy_ms, replay.held_ms),
            (work, replay.wall_ms * i64::from(executors[0].1))
        );
        assert_eq!(Workload::of(&shuffled).unwrap().replay(&edit(0, Edit::Split(7))).busy_ms, work);
    }
}

#[test]
fn a_collapsed_stage_replays_like_the_whole_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    let durations: Vec<_> = (0..5000).map(|_| rng.i64(10..100) * rng.i64(1..10)).collect();
    let [whole, collapsed] = [usize::MAX, 0].map(|task_bytes| {
        run_with(
            Budget { task_bytes, ..Budget::default() },
            &[(0, 16)],
            &[(0, 90_000, &durations)],
            90_000,
            |_, from, _| from,
        )
    });
    assert!(collapsed.stages.values().all(|stage| stage.tasks.is_collapsed()));
    let [whole, collapsed] = [whole, collapsed].map(|run| wall(&run, Change::default()) as f64);
    assert!((collapsed / whole - 1.0).abs() < 0.02, "{collapsed} against {whole}");
}

#[test]
fn a_lower_limit_does_not_slow_work_that_never_reached_it() {
    let run = run(&[(0, 2), (200, 6)], &[(0, 200, &[200; 2]), (200, 300, &[100; 8])], 300);
    assert_eq!(wall(&run, Change::of_slots(0.5)), 400);
}
