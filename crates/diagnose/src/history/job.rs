//! Which recurring job a run belongs to.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use sparkwhy_model::Run;
use sparkwhy_report::human;

use crate::facts::{is_session, is_stream};
use crate::gate::is_generic_name;

const TAG: &str = "spark.sparkwhy.job";
const LONGEST_NAME: usize = 200;

/// A UUID, the ending that Kubernetes adds, or a long word.
static HASH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|-[bcdfghjklmnpqrstvwxz2456789]{5}$|[0-9a-z]{7,}")
        .expect("it is valid")
});

/// In the order in which they are replaced. A short number alone, as in `q17` or `region-2`, tells
/// jobs apart, and stays.
static PASSING: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
    let month = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)";
    let year = r"(?:19|20)[0-9]{2}";
    let time = r"(?:(?:[t _/-]|[/_]h(?:ou)?r?=)[0-9]{2}(?:[:._-]?[0-9]{2}){0,2}(?:\.[0-9]+)?(?:z|[+-][0-9]{2}:?[0-9]{2})?)?";
    let dates = [
        format!(r"{year}[-_./]?[01][0-9][-_./]?[0-3][0-9]{time}[0-9]*"),
        format!(r"{year}[-_./][0-9]{{1,2}}(?:[-_./][0-9]{{1,2}})?"),
        format!(r"[0-9]{{1,2}}[-_./][0-9]{{1,2}}[-_./]{year}{time}"),
    ];
    [
        (format!(r"(^|[^0-9])(?:{})", dates.join("|")), "$1*"),
        (
            format!(
                r"(^|[^0-9a-z])(?:[0-9]{{1,2}}[-_ ]?)?{month}[-_ ]?(?:[0-9]{{1,2}},?[-_ ])?{year}"
            ),
            "$1*",
        ),
        (r"[0-9]{4,}|[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?".into(), "*"),
        (r"((?:^|[^a-z])(?:run|attempt|try|batch|build|hour)[-_ =#]?|#)[0-9]+".into(), "$1*"),
        // Airflow's kinds of run.
        (r"(?:scheduled|manual|backfill)__\*".into(), "*"),
        (r"\*(?:[-_ .:/]*\*)+".into(), "*"),
    ]
    .map(|(pattern, with): (String, _)| {
        (Regex::new(&format!("(?i){pattern}")).expect("it is valid"), with)
    })
});

/// Its name, and whether its runs can be held against each other.
pub(super) fn of(run: &Run) -> (String, bool) {
    let name = run.application.name.as_deref().unwrap_or_default();
    match run.settings.stated(TAG).map(str::trim).filter(|tag| !tag.is_empty()) {
        Some(tag) => (human::excerpt(tag, LONGEST_NAME), !is_stream(run)),
        None if name.trim().is_empty() => ("(no name)".into(), false),
        None => (pattern(name), !(is_stream(run) || is_session(run) || is_generic_name(name))),
    }
}

pub fn pattern(name: &str) -> String {
    let general = |name: String, (passing, with): &(Regex, &str)| {
        passing.replace_all(&name, *with).into_owned()
    };
    let without_hashes = HASH.replace_all(name.trim(), |found: &Captures| {
        let word = &found[0];
        // Digits alone may be a date, and letters alone a word.
        let is_mixed = word.contains(char::is_numeric) && !word.chars().all(char::is_numeric);
        match word.chars().all(|c| c.is_ascii_hexdigit() || "-_".contains(c)) {
            _ if is_mixed && word.starts_with('-') => "-*",
            true if is_mixed => "*",
            _ => word,
        }
        .to_owned()
    });
    human::excerpt(&PASSING.iter().fold(without_hashes.into_owned(), general), LONGEST_NAME)
}

#[cfg(test)]
mod tests {
    use super::pattern;

    #[test]
    fn dates_and_ids_go_and_what_tells_jobs_apart_stays() {
        let cases = [
            ("orders-2027-01-09", "orders-*"),
            ("orders_20270109_0300", "orders_*"),
            ("orders 2027/1/9", "orders *"),
            ("orders 09.01.2027", "orders *"),
            ("orders dt=2027-01-09/hr=03", "orders dt=*"),
            ("Billing Jan 9, 2027", "Billing *"),
            ("billing-2027-01", "billing-*"),
            ("etl.load.scheduled__2027-01-09T03:00:00+00:00", "etl.load.*"),
            ("etl.load.manual__2027-01-09T03:14:15.926535+00:00", "etl.load.*"),
            ("sync-3f2b8c1e-9a4d-4e6f-8b1a-0c5d7e9f1a2b", "sync-*"),
            ("sync-1799463600123", "sync-*"),
            ("sync-9fceb02", "sync-*"),
            ("sync-a1b2c3d4", "sync-*"),
            ("sync-e0123456", "sync-*"),
            ("sync_9fceb02_eu", "sync_*_eu"),
            ("features-x7k2p", "features-*"),
            ("features run 17", "features run *"),
            ("features #4", "features #*"),
            ("daily_summary_2027-01-08", "daily_summary_*"),
            ("marketing-2027-01-09", "marketing-*"),
            ("sales_margin_2027", "sales_margin_*"),
            ("close_09Jan2027", "close_*"),
            ("export-https", "export-https"),
            ("tpcds-q17", "tpcds-q17"),
            ("region-2-top100-v2", "region-2-top100-v2"),
            ("country-1", "country-1"),
            ("s3-to-db2 defaced", "s3-to-db2 defaced"),
        ];
        let wrong: Vec<_> = cases
            .iter()
            .map(|(name, job)| (pattern(name), job))
            .filter(|(found, job)| found != *job)
            .collect();
        assert_eq!(wrong, []);
    }
}
