//! The values that a setting takes.

use std::fmt;

use crate::units::{byte_unit, is_iec, parse_bytes, parse_time, time_unit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Kind {
    pub form: Form,
    range: Range,
}

/// `bare` is what a number with no suffix means, in bytes or nanoseconds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    Bool,
    Int,
    Long,
    Double,
    Bytes {
        bare: i64,
        takes_iec: bool,
    },
    Time {
        bare: i64,
    },
    /// Separated by `|`.
    Choice(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Range {
    Any,
    NotNegative,
    Positive,
    Share,
}

impl Kind {
    pub(crate) fn parse(form: &'static str, range: &str) -> Option<Self> {
        let form = match form.split_once(':').unwrap_or((form, "")) {
            ("text", _) => Form::Text,
            ("bool", _) => Form::Bool,
            ("int", _) => Form::Int,
            ("long", _) => Form::Long,
            ("double", _) => Form::Double,
            ("bytes", unit) => Form::Bytes { bare: byte_unit(unit)?, takes_iec: false },
            ("iec-bytes", unit) => Form::Bytes { bare: byte_unit(unit)?, takes_iec: true },
            ("time", "ns") => Form::Time { bare: 1 },
            ("time", unit) => Form::Time { bare: time_unit(unit)? },
            ("choice", choices) => Form::Choice(choices),
            _ => return None,
        };
        let range = match range {
            "" => Range::Any,
            ">=0" => Range::NotNegative,
            ">0" => Range::Positive,
            "0..1" => Range::Share,
            _ => return None,
        };
        Some(Self { form, range })
    }

    pub fn accepts(&self, value: &str) -> bool {
        let value = value.trim();
        let is_among =
            |choices: &str| choices.split('|').any(|one| one.eq_ignore_ascii_case(value));
        let number = match self.form {
            Form::Text => return true,
            Form::Bool => return is_among("true|false"),
            Form::Choice(choices) => return is_among(choices),
            Form::Int => value.parse::<i32>().ok().map(f64::from),
            Form::Long => value.parse::<i64>().ok().map(|number| number as f64),
            Form::Double => value.trim_end_matches(['d', 'D', 'f', 'F']).parse().ok(),
            Form::Bytes { takes_iec: false, .. } if is_iec(value) => None,
            Form::Bytes { bare, .. } => parse_bytes(value, bare).map(|bytes| bytes as f64),
            Form::Time { bare } => parse_time(value, bare).map(|nanos| nanos as f64),
        };
        number.is_some_and(|number| match self.range {
            Range::Any => true,
            Range::NotNegative => number >= 0.0,
            Range::Positive => number > 0.0,
            Range::Share => (0.0..=1.0).contains(&number),
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.form {
            Form::Text => "any text",
            Form::Bool => "true or false",
            Form::Int | Form::Long => "a whole number",
            Form::Double => "a number",
            Form::Bytes { .. } => "a whole size such as 512m or 4g",
            Form::Time { .. } => "a whole time such as 500ms, 30s or 5min",
            Form::Choice(choices) => {
                return write!(formatter, "one of {}", choices.replace('|', ", "));
            }
        })?;
        formatter.write_str(match self.range {
            Range::Any => "",
            Range::NotNegative => ", not negative",
            Range::Positive => ", above zero",
            Range::Share => " from 0 to 1",
        })
    }
}
