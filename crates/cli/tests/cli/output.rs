use crate::support::*;

#[test]
fn what_users_read() {
    let [join, failed, spill, healthy, lost] =
        ["skewed-join", "secrets", "spill-everywhere", "healthy-sql", "fetch-retry"].map(event_log);
    let views: [(&str, &[&str]); 11] = [
        ("skew", &[&join]),
        ("failure", &["diagnose", &failed]),
        ("spill", &[&spill]),
        ("healthy", &[&healthy]),
        ("several", &[&healthy, &spill, &failed, &join]),
        ("markdown", &[&join, "--format", "markdown"]),
        ("json", &[&join, "--format", "json"]),
        ("stages", &["stages", &lost]),
        ("stage", &["stages", &join, "--stage", "4"]),
        ("executors", &["executors", &lost]),
        ("plan", &["plan", &join]),
    ];
    for (name, arguments) in views {
        insta::assert_snapshot!(name, run(arguments).ok());
    }
}

#[test]
fn text_fits_100_columns_and_holds_no_control_character() {
    let logs =
        [hostile_log(), unpacked(event_log("streaming")), unpacked(event_log("fetch-retry"))];
    let commands: [&[&str]; 7] = [
        &["-", "--all"],
        &["stages", "-"],
        &["stages", "-", "--stage", "1"],
        &["executors", "-"],
        &["plan", "-"],
        &["explain"],
        &["explain", "--all"],
    ];
    for (log, arguments) in logs.iter().flat_map(|log| commands.map(|arguments| (log, arguments))) {
        for line in piped(arguments, log).ok().lines() {
            assert!(
                textwrap::core::display_width(line) <= 100 && !line.contains(char::is_control),
                "{arguments:?}: {line:?}"
            );
        }
    }
}

#[test]
fn a_logs_text_stays_text_in_markdown() {
    let markdown = piped(&["-", "--format", "markdown"], &hostile_log()).ok();
    let outside_code: String = markdown.split("\n````").step_by(2).collect();
    assert!(outside_code.contains("&lt;script&gt;"));
    assert!(
        !outside_code.contains("<script>")
            && !outside_code.contains("[x](")
            && !outside_code.contains("\n# 表")
    );
}

#[test]
fn colour_needs_a_terminal_and_no_no_color() {
    let log = event_log("secrets");
    let coloured = |variables: &[(&str, &str)]| {
        finish(command([&log]).envs(variables.iter().copied()), b"").ok().contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = finish(command(["stages", &event_log("streaming")]).stdout(writer), b"");
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

#[test]
fn fail_on_sets_the_exit_status() {
    let status = |recording, severity| run(&[&event_log(recording), "--fail-on", severity]).status;
    assert_eq!([status("healthy-sql", "warning"), status("spill-everywhere", "critical")], [0, 0]);
    assert_eq!([status("spill-everywhere", "warning"), status("secrets", "critical")], [1, 1]);
}

#[test]
fn output_goes_to_a_file_but_never_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let [log, report] =
        ["log", "report.txt"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    std::fs::copy(root().join(event_log("healthy-sql")), &log).unwrap();
    assert!(run(&[&log, "-o", &log]).refusal().contains("overwrite"));
    assert_eq!(run(&[&log, "-o", &report]).ok(), "");
    assert_eq!(std::fs::read_to_string(report).unwrap(), run(&[&log]).ok());
}
