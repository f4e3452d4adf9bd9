use sparkwhy_model::{PlanMetric, Run, SqlExecution, SqlMetricKind, SqlTotal};
use sparkwhy_report::{Operator, OperatorMetric, QueryPlan, Unit};

use super::rest_time;

pub fn plan(run: &Run, sql: &SqlExecution) -> QueryPlan {
    let values = sql.metric_values(run);
    let operators = sql.plan.nodes.iter().map(|node| {
        let valued = || {
            node.metrics
                .iter()
                .filter_map(|metric| Some((metric, values.get(&metric.accumulator)?)))
        };
        let mut stage_ids: Vec<_> =
            valued().flat_map(|(_, value)| &value.stages).map(|stage| stage.id).collect();
        stage_ids.sort_unstable();
        stage_ids.dedup();
        let metrics =
            valued().map(|(metric, value)| operator_metric(metric, &value.total)).collect();
        Operator {
            depth: node.depth,
            node_name: node.name.clone(),
            description: node.description.clone(),
            stage_ids,
            metrics,
        }
    });
    // Before Spark 3.4 the end of a query does not say whether it failed, but its stages do.
    let stage_failure =
        || sql.stage_ids.iter().find_map(|id| run.attempts_of(*id).next_back()?.failure.clone());
    let states_errors = run.settings.version >= Some(sparkwhy_settings::Version(3, 4));
    let error_message = sql
        .end
        .as_ref()
        .and_then(|end| if states_errors { end.error.clone() } else { stage_failure() });
    QueryPlan {
        id: sql.id,
        status: match (&sql.end, &error_message) {
            (None, _) => "RUNNING",
            (_, Some(_)) => "FAILED",
            _ => "COMPLETED",
        },
        description: sql.description.clone(),
        submission_time: rest_time(sql.started),
        duration: sql.duration(),
        error_message,
        stage_ids: sql.stage_ids.clone(),
        nodes: operators.collect(),
    }
}

fn operator_metric(metric: &PlanMetric, total: &SqlTotal) -> OperatorMetric {
    let (sum, max) = (total.sum as f64, total.max as f64);
    let (value, max, unit) = match metric.kind {
        SqlMetricKind::Sum | SqlMetricKind::Custom => (sum, max, Unit::Count),
        SqlMetricKind::Bytes => (sum, max, Unit::Bytes),
        SqlMetricKind::Millis => (sum, max, Unit::Ms),
        SqlMetricKind::Nanos => (sum, max, Unit::Ns),
        SqlMetricKind::AverageTenths => (sum / total.count as f64 / 10.0, max / 10.0, Unit::Ratio),
        SqlMetricKind::Maximum => (max, max, Unit::Count),
        SqlMetricKind::Minimum => (total.min as f64, max, Unit::Count),
    };
    OperatorMetric { name: metric.name.to_string(), value, max, unit }
}
