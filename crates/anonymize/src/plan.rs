//! Literals in the text of a plan: within an expression, whatever is no column, function or keyword.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::names::Kind;
use crate::{Anonymizer, text};

const KEYWORDS: &str = "AND OR NOT IN INSET IS NULL null CASE WHEN THEN ELSE END AS as if else LIKE RLIKE \
    ASC DESC NULLS FIRST LAST true false None Some distinct DISTINCT FILTER WHERE LEGACY ANSI TRY \
    EXCEPTION CORRECTED RowFrame RangeFrame input class Subquery subquery ReusedSubquery INTERVAL DAY \
    HOUR MINUTE SECOND MONTH YEAR TO paths more fields disk memory offheap deserialized replicas string \
    binary boolean tinyint smallint int bigint float double date timestamp timestamp_ntz void interval \
    StringType BinaryType BooleanType IntegerType LongType DoubleType DateType TimestampType UTC 0 1 -1 \
    div Batched: DataFilters: Format: Location: PartitionFilters: PushedFilters: ReadSchema: \
    RuntimeFilters: Parquet ORC CSV JSON Text Avro";
/// Options whose values describe the work and not the data.
const TECHNICAL: &str = "compression codec numpartitions maxrecordsperfile plan_id step splits limit \
    batchsize fetchsize header multiline mergeschema";
/// Their numbers count partitions and rows.
const COUNTING: &[&str] = &["Exchange", "Range", "Codegen", "Limit", "Coalesce", "Repartition"];

static COLUMN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([^\s,(\[#)]+)#[0-9]").expect("tests compile it"));
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[^\s,()\[\]]+\(?|[()\[\]]").expect("tests compile it"));

pub(crate) fn is_plan(text: &str) -> bool {
    COLUMN.is_match(text)
}

impl Anonymizer {
    pub(crate) fn learn_columns(&mut self, text: &str) {
        self.columns.extend(COLUMN.captures_iter(text).map(|column| column[1].to_owned()));
    }

    pub(crate) fn plan(&mut self, text: &str) -> String {
        text.split_inclusive('\n').map(|line| self.operator(line)).collect()
    }

    fn operator(&mut self, line: &str) -> String {
        let line = self.places(line);
        let name = line
            .split(|c: char| !c.is_alphabetic())
            .find(|word| !word.is_empty())
            .unwrap_or_default();
        let counts = COUNTING.iter().any(|word| name.contains(word));
        // Outside brackets stand the operator's own options, until an expression begins there.
        let (mut depth, mut has_begun, mut follows_comparison) = (0_u32, false, false);
        let replaced = TOKEN.replace_all(&line, |found: &Captures| {
            let token = &found[0];
            let is_within = depth > 0 || has_begun;
            // Functions in an expression are spelled in lower case, so this is a value with a bracket in it.
            let name = token.strip_suffix('(').filter(|name| {
                follows_comparison && name.starts_with(char::is_uppercase) && !name.contains("UDF")
            });
            follows_comparison = ["=", "<=>", "LIKE", "THEN", "ELSE"].contains(&token);
            has_begun |= depth == 0 && (COLUMN.is_match(token) || token == "CASE");
            depth = match token.as_bytes()[token.len() - 1] {
                b'(' | b'[' => depth + 1,
                b')' | b']' => depth.saturating_sub(1),
                _ => depth,
            };
            if let Some(name) = name {
                return self.names.of(Kind::Literal, name) + "(";
            }
            match token.split_once('=').filter(|(name, _)| name.starts_with(char::is_alphabetic)) {
                _ if !is_within
                    || self.is_syntax(token)
                    || counts && token.parse::<i64>().is_ok() =>
                {
                    token.to_owned()
                }
                Some((name, value))
                    if self.is_syntax(value)
                        || TECHNICAL.split(' ').any(|option| option.eq_ignore_ascii_case(name)) =>
                {
                    token.to_owned()
                }
                Some((name, value)) => format!("{name}={}", self.names.of(Kind::Literal, value)),
                None => self.names.of(Kind::Literal, token),
            }
        });
        replaced.into_owned()
    }

    fn is_syntax(&self, token: &str) -> bool {
        let word = token.trim_start_matches('*');
        token.ends_with(['(', ')', '[', ']'])
            || !token.contains(char::is_alphanumeric)
            || token
                .split('#')
                .nth(1)
                .is_some_and(|id| id.starts_with(|c: char| c.is_ascii_digit()))
            || self.columns.contains(word)
            || KEYWORDS.split(' ').any(|keyword| keyword == word)
            || ["org.apache.", "java.", "scala.", "struct<", "array<", "map<"]
                .iter()
                .any(|start| word.starts_with(start))
            || text::is_replaced_place(token)
    }
}
