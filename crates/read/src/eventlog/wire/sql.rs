//! SQL executions and their plans.

use std::fmt;

use compact_str::CompactString;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::from_str;
use sparkwhy_model::event::SqlStart;
use sparkwhy_model::{Event, Plan, PlanMetric, PlanNode, SqlMetricKind, SqlUpdate};

use super::Text;
use super::properties::Properties;
use crate::limits;

pub(super) const TOO_DEEP: &str = "the plan is too deep";

pub(super) fn start(line: &str, found: &mut dyn FnMut(&str)) -> serde_json::Result<Vec<Event>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line<'a> {
        execution_id: u64,
        root_execution_id: Option<i64>,
        description: Option<String>,
        details: Option<String>,
        spark_plan_info: Option<PlanInfo>,
        #[serde(default)]
        time: i64,
        #[serde(default, borrow)]
        modified_configs: Properties<'a>,
    }
    let line: Line = with_plan(line)?;
    let start = SqlStart {
        execution: line.execution_id,
        root: line.root_execution_id.and_then(|root| root.try_into().ok()),
        description: line.description.unwrap_or_default(),
        call_stack: line.details.unwrap_or_default(),
        at: line.time,
        settings: line.modified_configs.select(|_| true, found),
    };
    let plan = line
        .spark_plan_info
        .map(|PlanInfo(plan)| Event::SqlPlanned { execution: line.execution_id, plan });
    Ok([Event::SqlStarted(Box::new(start))].into_iter().chain(plan).collect())
}

pub(super) fn plan_update(line: &str) -> serde_json::Result<Event> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line {
        execution_id: u64,
        spark_plan_info: PlanInfo,
    }
    let Line { execution_id: execution, spark_plan_info: PlanInfo(plan) } = with_plan(line)?;
    Ok(Event::SqlPlanned { execution, plan })
}

pub(super) fn driver_metrics(line: &str) -> serde_json::Result<Event> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line {
        execution_id: u64,
        accum_updates: Vec<(i64, i64)>,
    }
    let line: Line = from_str(line)?;
    let updates = line
        .accum_updates
        .into_iter()
        .map(|(accumulator, value)| SqlUpdate { accumulator, value })
        .collect();
    Ok(Event::SqlDriverMetrics { execution: line.execution_id, updates })
}

pub(super) fn end(line: &str) -> serde_json::Result<Event> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Line {
        execution_id: u64,
        #[serde(default)]
        time: i64,
        error_message: Option<String>,
    }
    let line: Line = from_str(line)?;
    Ok(Event::SqlEnded {
        execution: line.execution_id,
        at: line.time,
        error: line.error_message.filter(|error| !error.is_empty()),
    })
}

/// Real plans pass serde_json's own depth limit, so [`Node`] enforces ours instead.
fn with_plan<'a, T: Deserialize<'a>>(line: &'a str) -> serde_json::Result<T> {
    let mut deserializer = serde_json::Deserializer::from_str(line);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end().map(|()| value)
}

struct PlanInfo(Plan);

impl<'de> Deserialize<'de> for PlanInfo {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut nodes = Vec::new();
        Node { nodes: &mut nodes, depth: 0 }.deserialize(deserializer)?;
        nodes.shrink_to_fit();
        Ok(Self(Plan { nodes }))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MetricInfo<'a> {
    name: CompactString,
    accumulator_id: i64,
    #[serde(default, borrow)]
    metric_type: Text<'a>,
}

impl From<MetricInfo<'_>> for PlanMetric {
    fn from(info: MetricInfo) -> Self {
        let kind = match &*info.metric_type.0 {
            "sum" | "count" => SqlMetricKind::Sum,
            "size" => SqlMetricKind::Bytes,
            "timing" => SqlMetricKind::Millis,
            "nsTiming" => SqlMetricKind::Nanos,
            "average" => SqlMetricKind::AverageTenths,
            "maximum" => SqlMetricKind::Maximum,
            "minimum" => SqlMetricKind::Minimum,
            _ => SqlMetricKind::Custom,
        };
        Self { name: info.name, accumulator: info.accumulator_id, kind }
    }
}

/// Appends an operator and its subtree.
struct Node<'a> {
    nodes: &'a mut Vec<PlanNode>,
    depth: u32,
}

struct Children<'a>(Node<'a>);

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth >= limits::PLAN_DEPTH {
            return Err(de::Error::custom(TOO_DEEP));
        }
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a plan operator")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self { nodes, depth } = self;
        let place = nodes.len();
        nodes.push(PlanNode { depth, ..PlanNode::default() });
        while let Some(Text(key)) = map.next_key()? {
            match &*key {
                "nodeName" => nodes[place].name = map.next_value()?,
                "simpleString" => nodes[place].description = map.next_value()?,
                "metrics" => {
                    nodes[place].metrics = map
                        .next_value::<Vec<MetricInfo>>()?
                        .into_iter()
                        .map(PlanMetric::from)
                        .collect()
                }
                "children" => map.next_value_seed(Children(Node { nodes, depth: depth + 1 }))?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Children<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of plan operators")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Node { nodes, depth } = self.0;
        while list.next_element_seed(Node { nodes, depth })?.is_some() {}
        Ok(())
    }
}
