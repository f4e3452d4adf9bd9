//! The side of a shuffle join that could be broadcast.

use sparkwhy_settings::units::MIB;

use super::{Node, StageFacts};

const LARGEST: i64 = 100 * MIB;
const HEAP_TIMES_LARGER: i64 = 20;

pub(crate) struct SmallSide<'a> {
    /// "left" or "right".
    pub name: &'static str,
    pub bytes: i64,
    pub rows: Option<i64>,
    /// The other side's shuffle, and its size in memory.
    pub large: Node<'a>,
    pub large_bytes: i64,
}

impl<'a> SmallSide<'a> {
    pub fn of(stage: &StageFacts, join: Node<'a>) -> Option<Self> {
        let sides: Vec<_> = join.children().map(shuffled_size).collect::<Option<_>>()?;
        let (name, (small, bytes), (large, large_bytes), types): (_, _, _, &[&str]) = match sides[..]
        {
            [left, right] if right.1 <= left.1 => {
                ("right", right, left, &["Inner", "Cross", "Left", "Existence"])
            }
            [left, right] => ("left", left, right, &["Inner", "Cross", "RightOuter"]),
            _ => return None,
        };
        let settings = &stage.run.settings;
        let heap = settings.executor_heap()?.min(settings.size("spark.driver.memory")?);
        let join_type = join.description.split("], ").nth(2).unwrap_or(&join.description);
        (types.iter().any(|allowed| join_type.starts_with(allowed))
            && bytes <= LARGEST.min(heap / HEAP_TIMES_LARGER))
        .then(|| Self { name, bytes, rows: small.rows(), large, large_bytes })
    }
}

fn shuffled_size(side: Node) -> Option<(Node, i64)> {
    let exchange = side.shuffle_below()?;
    Some((exchange, exchange.metric("data size")?))
}
