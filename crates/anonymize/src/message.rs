//! Values that an error prints with no quotes. They stand out from its prose by their form: a capital
//! inside a sentence, many digits, or letters mixed with digits.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::Anonymizer;
use crate::names::Kind;

const TECHNICAL: &str = "java spark python scala hadoop hive parquet orc avro json csv arrow pandas delta \
    kafka kryo yarn kubernetes hdfs http https jdbc sql jvm gc udf udfs rdd tid id url null none nan na true \
    false task tasks job stage executor driver reason error exception file string integer long double int \
    read write from to sqlstate ansi api s3 s3a utf-8 utf8 int32 int64 float32 float64 log4j py4j \
    select where join on in and or not as by group order insert into table filter project cast";
const SHORTEST_NUMBER: usize = 5;

static MESSAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w(?:Error|Exception)\)?: ").expect("tests compile it"));
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?x) (?<owners> ":[\w.-]+:[\w.-]+: )
        | (?<opens> ^ | [.:!?\]]\s )? (?<word> \w(?:[\w.$-]*\w)? ) (?<unit> \s?(?i:bytes?|[kmgt]i?b|ms|millis\w*|seconds)(?-u:\b) | \( )?"#)
    .expect("tests compile it")
});

impl Anonymizer {
    pub(crate) fn message(&mut self, line: &str) -> String {
        let Some(start) = MESSAGE.find(line).map(|class| class.end()) else {
            return line.to_owned();
        };
        let replace = |found: &Captures| {
            // HDFS prints a file's owner and group after its path.
            if let Some(owners) = found.name("owners") {
                let names = owners.as_str()[2..]
                    .split_terminator(':')
                    .map(|name| self.names.of(Kind::User, name) + ":");
                return format!("\":{}", names.collect::<String>());
            }
            let (word, opens) = (&found["word"], found.name("opens"));
            match found.name("unit").is_none() && self.is_a_value(word, opens.is_some()) {
                true => {
                    opens.map_or("", |opens| opens.as_str()).to_owned()
                        + &self.names.of(Kind::Literal, word)
                }
                false => found[0].to_owned(),
            }
        };
        line[..start].to_owned() + &WORD.replace_all(&line[start..], replace)
    }

    fn is_a_value(&self, word: &str, opens_sentence: bool) -> bool {
        let count = |kind: fn(&char) -> bool| word.chars().filter(kind).count();
        let (digits, letters, capitals) = (
            count(char::is_ascii_digit),
            count(|c| c.is_alphabetic()),
            count(|c| c.is_uppercase()),
        );
        let is_known = TECHNICAL.split(' ').any(|known| known.eq_ignore_ascii_case(word))
            || self.names.is_placeholder(word)
            || matches!(self.names.known(word), Some((Kind::Host | Kind::User, _)))
            || self.columns.contains(word);
        let is_a_data_file = word.rsplit_once('.').is_some_and(|(_, end)| {
            ["csv", "tsv", "json", "txt", "xlsx", "xml", "parquet", "gz"].contains(&end)
        });
        match () {
            () if is_known => false,
            () if letters == 0 => digits >= SHORTEST_NUMBER,
            // Classes, keys and error codes.
            () if word.contains(['.', '_', '$']) => is_a_data_file,
            () if digits > 0 => true,
            () => {
                !opens_sentence
                    && word.starts_with(char::is_uppercase)
                    && (capitals == 1 || capitals == letters)
            }
        }
    }
}
