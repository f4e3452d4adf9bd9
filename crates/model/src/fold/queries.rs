//! SQL executions and streaming queries.

use super::{Fold, share};
use crate::event::SqlStart;
use crate::{BatchProgress, Millis, Plan, Position, SqlEnd, SqlExecution, SqlUpdate};

impl Fold {
    fn sql(&mut self, id: u64) -> &mut SqlExecution {
        self.run.sql.entry(id).or_insert_with(|| SqlExecution { id, ..SqlExecution::default() })
    }

    pub(super) fn start_sql(&mut self, start: SqlStart, position: Position) {
        self.note_time(start.at);
        let call_stack = share(&mut self.last_call_stack, start.call_stack);
        let settings = share(&mut self.last_settings, start.settings);
        let sql = self.sql(start.execution);
        sql.root = start.root.filter(|root| *root != start.execution);
        (sql.description, sql.call_stack, sql.settings) = (start.description, call_stack, settings);
        (sql.started, sql.start_position) = (Some(start.at), position);
    }

    pub(super) fn replace_plan(&mut self, execution: u64, plan: Plan) {
        self.plan_nodes += plan.nodes.len();
        self.plan_nodes -= std::mem::replace(&mut self.sql(execution).plan, plan).nodes.len();
    }

    pub(super) fn add_driver_metrics(&mut self, execution: u64, updates: &[SqlUpdate]) {
        let metrics = &mut self.sql(execution).driver_metrics;
        updates
            .iter()
            .for_each(|update| metrics.entry(update.accumulator).or_default().push(update.value));
    }

    pub(super) fn end_sql(
        &mut self,
        execution: u64,
        at: Millis,
        error: Option<String>,
        position: Position,
    ) {
        self.note_time(at);
        self.sql(execution).end = Some(SqlEnd { at, error, position });
        self.retire_past_budget();
    }

    pub(super) fn add_batch(&mut self, run_id: String, name: Option<String>, batch: BatchProgress) {
        let query = self.run.streams.entry(run_id).or_default();
        query.name = name;
        query.batch_count += 1;
        if query.batches.len() >= self.budget.records {
            query.batches.pop_front();
        }
        query.batches.push_back(batch);
    }
}
