use serde_json::Value;

use crate::support::*;

fn findings(arguments: &[&str]) -> Vec<Value> {
    let reports = run(&[arguments, &["--format", "json"]].concat()).json_lines();
    let fields = ["cause", "severity", "confidence", "stages", "saving"];
    let findings = reports.iter().flat_map(|report| report["findings"].as_array().unwrap());
    findings
        .map(|finding| {
            fields
                .iter()
                .map(|field| &finding[field])
                .chain([&finding["fix"]["conf"]])
                .cloned()
                .collect()
        })
        .collect()
}

#[test]
fn no_diagnosis_changes() {
    let plain = findings(&["lab/recordings"]);
    assert!(plain.len() > 200 && plain == findings(&["lab/recordings", "--anonymize"]));
}

#[test]
#[ignore = "reads ../shared/public"]
fn no_diagnosis_of_a_public_log_changes() {
    let plain = findings(&["../shared/public"]);
    assert!(plain.len() > 20 && plain == findings(&["../shared/public", "--anonymize"]));
}

/// Real logs, into which names are planted.
#[test]
fn planted_names_reach_no_format() {
    let planted = [
        ("127.0.0.2", "wk17.ops.examplecorp.com"),
        ("127.0.0.3", "brokenbox"),
        ("127.0.0.1", "10.77.3.14"),
        ("/srv/jobs", "/home/svcledger/merger"),
        ("\"etl\"", "\"svcledger\""),
        ("=etl", "=svcledger"),
        ("country-", "Ruritania"),
        (" % 150", " % 918273"),
        (
            "\"spark.cores.max\"",
            "\"spark.hadoop.fs.s3a.bucket.examplecorp-pay.endpoint\":\"x\",\"spark.own.customer\":\"918273\",\"spark.cores.max\"",
        ),
    ];
    let traces = [
        "wk17",
        "examplecorp",
        "brokenbox",
        "10.77.3",
        "svcledger",
        "merger",
        "Ruritania",
        "918273",
    ];
    let scratch = Scratch::new();
    let mut seen = String::new();
    for job in [
        "broadcast-joins-disabled",
        "spot-host-gone-mid-shuffle",
        "one-host-lacks-fast-library",
        "secrets",
    ] {
        let log = String::from_utf8(unpacked(event_log(job))).unwrap();
        let log =
            scratch.write(job, planted.iter().fold(log, |log, (old, new)| log.replace(old, new)));
        seen += &run(&[&log, "--format", "html"]).ok();
        let mut outputs: Vec<_> = ["text", "json", "markdown", "html"]
            .map(|format| run(&[&log, "--all", "--anonymize", "--format", format]).ok())
            .into();
        outputs.push(
            run(&["compare", &event_log("healthy-sql"), &log, "--anonymize", "--format", "json"])
                .ok(),
        );
        run(&["bundle", &log, "--anonymize", "-o", &scratch.path("out")]).ok();
        outputs.extend(
            ["out/DiagnosticReport.json", "out/RemediationPlaybook.md"]
                .map(|name| scratch.read(name)),
        );
        for (output, trace) in outputs.iter().flat_map(|output| traces.map(|trace| (output, trace)))
        {
            assert_eq!(
                output.find(trace).map(|at| &output[at.saturating_sub(60)..at + trace.len()]),
                None,
                "{job}"
            );
        }
    }
    assert!(traces.iter().all(|trace| seen.contains(trace)));
}

#[test]
fn one_name_gets_one_placeholder_in_every_form_of_text() {
    let messages = [
        "Failed to connect to db7.prod.example.com/10.1.2.3:5432 (db7, again db7.prod.example.com) from [2001:db8::17]",
        "Permission denied: user=svcledger, access=WRITE, inode=\"/warehouse/ledger\" for svcledger@EXAMPLE.COM",
        "No rows in s3a://ledger-prod/2027/01/part-0.parquet, C:\\Users\\svcledger\\in.csv or jdbc:postgresql://pg1:5432/ledger on pg1",
        "Cannot run SELECT total FROM orders WHERE iban = 'DE44 5001' AND amount > 10450.25 or it''s \"Acme Ltd\"",
        "Unresolved Filter ((name#12 = Acme Ltd) AND (zip#13 IN (90210,10001))) at /opt/etl/ledger/load.py:41",
        "Key (name, ssn)=(Jane Doe, 078-05-1120) exists: [Jane Doe,4111111111111111] in /srv/Jane Doe payroll.csv",
        "Connection to pgprod07 refused for user jdoe after 120000 ms; inode=\"/x\":hr:staff:drwx; DBPROD01:1433",
        "Bad Filter (creditLimit#1 IN (4111111111111111,250000) AND (firm#2 = Globex(UK) Ltd))",
    ];
    let shown = messages.map(|message| {
        let paste = format!(
            "java.lang.IllegalStateException: {message}\n\tat com.example.Load.main(Load.java:9)\n"
        );
        let report = piped(&["-", "--anonymize", "--format", "json"], paste.as_bytes()).json();
        report["findings"][0]["error"].as_str().unwrap().to_owned()
    });
    insta::assert_snapshot!(shown.join("\n"));
}
