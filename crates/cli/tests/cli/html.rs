//! The page as a file. `lab/tests/test_page.py` uses it in a browser.

use crate::support::*;

fn page(input: &str) -> String {
    run(&[input, "--format", "html"]).ok()
}

fn values<'a>(page: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    page.split(opening).skip(1).map(|rest| rest.split('"').next().unwrap())
}

#[test]
fn every_link_leads_into_the_page() {
    for log in lab_logs() {
        let page = page(&log);
        let ids: Vec<_> = values(&page, " id=\"").collect();
        let links: Vec<_> = values(&page, " href=\"").filter(|link| *link != "data:,").collect();
        assert!(links.len() > 3, "{log}");
        for link in links {
            let targets = ids.iter().filter(|id| link.strip_prefix('#') == Some(id));
            assert_eq!(targets.count(), 1, "{log}: {link}");
        }
        assert!(
            !page.contains(" src=") && !page.contains("NaN\"") && !page.contains("NaN%"),
            "{log}"
        );
    }
}

#[test]
fn the_guilty_operator_is_marked_and_the_chain_quotes_its_lines() {
    let skewed = page(&recording("skewed-join"));
    assert!(
        skewed.split("id=\"query-0-skewed-join\"").nth(1).unwrap()[..80].contains("SortMergeJoin")
    );
    let failed = page(&recording("small-heap-binary-files"));
    assert!(
        failed
            .split("<pre class=\"quote\"")
            .nth(1)
            .unwrap()
            .split("</pre>")
            .next()
            .unwrap()
            .contains("OutOfMemoryError")
    );
    assert!(failed.find("id=\"chain\"").unwrap() < failed.find("id=\"time\"").unwrap());
}

#[test]
fn the_same_run_gives_the_same_page() {
    assert!(
        page(&recording("two-child-tables-joined")) == page(&recording("two-child-tables-joined"))
    );
}

#[test]
fn every_command_has_the_format_and_keeps_text_as_text() {
    let healthy = event_log("healthy-sql");
    let commands: [&[&str]; 5] =
        [&["-"], &["stages", "-"], &["plan", "-"], &["lint", "-"], &["compare", &healthy, "-"]];
    for arguments in commands {
        let page = piped(&[arguments, &["--format", "html"]].concat(), &hostile_log()).ok();
        assert!(page.starts_with("<!DOCTYPE html>"), "{arguments:?}");
        assert_eq!(page.matches("<script>").count(), 1, "{arguments:?}");
        assert!(!page.contains(['\u{1b}', '\u{9b}']), "{arguments:?}");
    }
}

#[test]
fn a_paste_gets_a_page_and_fail_on_applies() {
    let ran = piped(
        &["-", "--format", "html", "--fail-on", "warning"],
        b"java.lang.OutOfMemoryError: Java heap space\n",
    );
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.contains("Candidates") && !ran.stdout.contains("id=\"timeline\""));
}
