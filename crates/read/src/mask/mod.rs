//! Masks secrets, including those that Spark's own redaction lets through.

mod known;

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::Regex;

pub use known::KnownSecrets;

pub(crate) const MASK: &str = "*****";

/// Words that, in a name, say that its value is a secret.
const SECRET_WORDS: &[&str] =
    &["passw", "pwd", "passphrase", "secret", "token", "credential", "key", "pass", "auth", "sas"];
/// The end of such a name. It stands for `NAME` in the patterns.
const SECRET_NAME: &str = r"(?i-u:passw(?:or)?d|pwd|passphrase|secret|token|credentials?|(?:\b|_)pass|auth\.user\.info|(?:api|access|account|private|secret|shared|encryption|client|license|subscription|app)[_.-]?key(?:[_.-]?id)?|account\.key\.[\w.-]+)";

/// A way in which secrets appear in text. Each capture group is one secret. `hints` let nearly
/// all text pass without any regular expression being run, or even compiled.
struct Form {
    hints: &'static [&'static str],
    pattern: &'static str,
    is_secret: fn(&str) -> bool,
}

const fn form(hints: &'static [&'static str], pattern: &'static str) -> Form {
    Form {
        hints,
        pattern,
        is_secret: |value| !["YES", "NO", "null", "None", "true", "false"].contains(&value),
    }
}

const FORMS: &[Form] = &[
    // scheme://user:password@host, but not scheme://host:port/path@x
    form(
        &["://"],
        r#"://[^/ \t\n:@]*:([^/ \t\n"']+|[0-9]*[^0-9/ \t\n][^ \t\n@"',]*)@|https?://([A-Za-z0-9_-]{16,})@"#,
    ),
    form(&["jdbc:oracle:"], r"jdbc:oracle:[a-z]+:[^/@ \n]+/([^@ \n]+)@"),
    // A literal compared with, or named as, a secret column in a plan.
    form(
        SECRET_WORDS,
        r"NAME#[0-9]+L?(?: as string\))?(?: (?:=|<=>|LIKE|IN|INSET) |, )\(?([^#\n)]+)(?:\)|$)|(?:EqualTo|EqualNullSafe|In|String[A-Za-z]+)\([A-Za-z0-9_.]*NAME, ?([^)\n]+)|([^ \[(,#]+) AS [A-Za-z0-9_]*NAME#",
    ),
    // name="value", "name": "value", option("name", "value"), PASSWORD 'value'
    form(
        SECRET_WORDS,
        r#"(?:NAME(?:\\?["'`])?[ \t]*(?:=>|->|==?|:)|\(["'][A-Za-z0-9_.-]*NAME["'],|(?i-u:password|secret) )[ \t]*(?:[bru]?\\?(?:'([^'\n]+)'|"([^"\n]+)")|\{([^}\n]+)\})"#,
    ),
    // name=value, name -> value, and (name,value) as Scala prints settings
    form(
        SECRET_WORDS,
        r#"(?:NAME[ \t]*(?:=>|->|==?)[ \t]*["']?|\([A-Za-z0-9_.-]+\.[A-Za-z0-9_.-]*NAME,)([^ \t\n;"']+?)(?:[&,][A-Za-z0-9_.-]+=|[,)\]]*(?:[ \t\n;"']|$))"#,
    ),
    // After a colon, prose is as likely as a secret: "ExpiredToken: The token has expired".
    form(
        SECRET_WORDS,
        r#"(?i-u:passw(?:or)?d|pwd)["']?: ?([^ \t\n,;)"']+)|NAME["']?: ?([^ \t\n,;)"']{24,}|[^ \t\n,;)"']*[0-9_][^ \t\n,;)"']*)|(?:--| -)[A-Za-z-]*NAME(?: +([^ \t\n-][^ \t\n]*)|["'], ?["']([^"'\n]+))"#,
    ),
    form(&["</"], r"<[A-Za-z_-]*NAME>([^<]+)</|NAME</name>[ \t\n]*<value>([^<]+)<"),
    form(
        &["auth=", "curl ", "mysql"],
        r#"auth=[A-Za-z]*\([^,)]*, ?([^)]+)\)|curl .*?(?:-u|--user) [^ :]+:([^ \n]+)|mysql[a-z]*["' ].*?[ "']-p([^ "'\n]+)"#,
    ),
    form(&["aes_"], r"aes_(?:en|de)crypt\([^,]+, ([^,#)]+)[,)]"),
    form(&["hooks."], r#"hooks\.slack\.com/[a-z]+/([^ \n"')]+)"#),
    form(&["identified by"], r"(?i-u:identified by) +([^ \n;]+)"),
    form(
        &["bearer ", "authorization"],
        r"(?:(?i-u:bearer)|(?i-u:authorization).{1,4}(?i-u:basic|token|api-?key|negotiate)) ([A-Za-z0-9._~+/=-]{8,})",
    ),
    form(
        &["sig=", "signature=", "?key=", "&key="],
        r#"[?&;](?i-u:sig|key|[a-z-]*signature)=([^& \t\n"',)]+)"#,
    ),
    // Credentials that their issuers make recognisable.
    form(
        &[
            "AKIA",
            "ASIA",
            "eyJ",
            "dapi",
            "ghp_",
            "xox",
            "AIza",
            "sk-",
            "github_pat_",
            "glpat-",
            "hf_",
        ],
        r"(?-u:\b)((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]+|dapi[0-9a-f]{32}|ghp_[A-Za-z0-9]+|xox[a-z]-[A-Za-z0-9-]+|(?:AIza|sk-|github_pat_|glpat-|hf_)[A-Za-z0-9_-]{20,})",
    ),
    form(&["PRIVATE KEY-----"], r"BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)"),
    // The optimizer inlines aliases, so a literal can lose the name that marked it as a secret.
    Form {
        hints: &[" = ", " IN (", "EqualTo("],
        pattern: r"(?: = | IN \(|EqualTo\([^,)]*,)([^#()\n]{8,})\)",
        is_secret: |literals| literals.split(',').any(looks_generated),
    },
];

/// One long word of mixed characters that is no date and no name in camel or snake case.
fn looks_generated(word: &str) -> bool {
    let kinds: [fn(&u8) -> bool; 3] =
        [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let present = kinds.iter().filter(|kind| word.bytes().skip(1).any(|byte| kind(&byte))).count();
    let is_name = word.bytes().all(|byte| byte.is_ascii_alphabetic())
        || word.contains('_') && (word == word.to_lowercase() || word == word.to_uppercase());
    let is_date = word.get(..5).is_some_and(|start| {
        start.ends_with('-') && start[..4].bytes().all(|byte| byte.is_ascii_digit())
    });
    word.len() >= 8 && !word.contains([' ', '/']) && present >= 2 && !is_name && !is_date
}

/// Finds hints, and gives for each the set of forms that it points to.
static HINTS: LazyLock<(AhoCorasick, Vec<u32>)> = LazyLock::new(|| {
    let hints = || {
        FORMS
            .iter()
            .enumerate()
            .flat_map(|(form, Form { hints, .. })| hints.iter().map(move |hint| (*hint, 1 << form)))
    };
    let finder =
        AhoCorasick::builder().ascii_case_insensitive(true).build(hints().map(|(hint, _)| hint));
    (finder.expect("the hints are few and short"), hints().map(|(_, form)| form).collect())
});

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(SECRET_NAME).expect("tests compile it"));

fn pattern(form: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; FORMS.len()] = [const { OnceLock::new() }; FORMS.len()];
    COMPILED[form].get_or_init(|| {
        Regex::new(&FORMS[form].pattern.replace("NAME", SECRET_NAME))
            .expect("tests compile every form")
    })
}

pub fn masked(text: &str) -> String {
    let mut text = text.to_owned();
    mask_forms(&mut text, &mut |_| {});
    text
}

/// Masks whatever has the form of a secret, and tells `found` each one.
pub(crate) fn mask_forms(text: &mut String, found: &mut impl FnMut(&str)) {
    let (finder, forms_of_hint) = &*HINTS;
    let forms = finder
        .find_overlapping_iter(text.as_str())
        .fold(0, |forms, hint| forms | forms_of_hint[hint.pattern()]);
    // "key" is in most plans, and one search for a whole name spares one for each such form.
    let mut has_name = None;
    for form in (0..FORMS.len()).filter(|form| forms & (1 << form) != 0) {
        if FORMS[form].hints == SECRET_WORDS
            && !*has_name.get_or_insert_with(|| NAME.is_match(text))
        {
            continue;
        }
        let (mut masked, mut copied, mut from) = (String::new(), 0, 0);
        // The search resumes after the secret, since what ends one can be the next one's name.
        while let Some(secret) = pattern(form)
            .captures_at(text, from)
            .and_then(|captures| captures.iter().skip(1).flatten().next())
        {
            if (FORMS[form].is_secret)(secret.as_str()) {
                found(secret.as_str());
                masked.extend([&text[copied..secret.start()], MASK]);
                copied = secret.end();
            }
            from = secret.end();
        }
        if copied > 0 {
            *text = masked + &text[copied..];
        }
    }
}

/// Whether a setting's or property's name says that its value is a secret.
pub(crate) fn is_secret_setting(key: &str, value: impl FnOnce() -> Option<String>) -> bool {
    if !HINTS.0.is_match(key) {
        return false;
    }
    let key = key.to_ascii_lowercase();
    let joined = key.replace(['.', '_', '-'], "");
    let anywhere = [
        "passw",
        "passphrase",
        "secret",
        "token",
        "credential",
        "apikey",
        "accesskey",
        "accountkey",
        "privatekey",
    ];
    anywhere.iter().any(|word| joined.contains(word))
        || joined.ends_with("pwd")
        || key.split(['.', '_', '-']).any(|word| word == "sas")
        || key
            .rsplit(['.', '_', '-'])
            .next()
            .is_some_and(|last| ["pass", "auth", "authorization"].contains(&last))
        || key.ends_with("encryption.key")
        || key.ends_with("auth.user.info")
        // A bare "key" is as often a column's name.
        || (key.ends_with("_key") || key.ends_with(".key")) && value().is_some_and(|value| looks_generated(&value) || value.len() >= 32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        let mut text = text.to_owned();
        mask_forms(&mut text, &mut |_| {});
        text
    }

    #[test]
    fn every_form_is_masked() {
        for text in [
            "jdbc:postgresql://etl:hush1@db:5432/sales",
            "https://etl:hu@hush1@db/x",
            "s3n://ID:ab/hush1+c@bucket/path",
            "jdbc:oracle:thin:etl/hush1@db:1521:x",
            "jdbc:mysql://db/x?user=etl&password=hush1&ssl=true",
            "jdbc:sqlserver://db;user=etl;PWD={a;hush1};x=1",
            "Map(user -> etl, password -> hush1)",
            r#"{"api_key": "a hush1"}"#,
            r#"{\"clientSecret\":\"hush1\"}"#,
            "OPTIONS (user 'etl', password 'hush1')",
            r#".option("password", "hush1")"#,
            "PlainLoginModule required username=\"u\" password=\"hush1\";",
            "Filter (isnotnull(password#12) AND (password#12 = two hush1))",
            "Filter api_token#3 IN (abc,hush1)",
            "PushedFilters: [IsNotNull(password), EqualTo(password,hush1)]",
            "Project [id#1L, hush1 AS db_password#7]",
            "Filter (md5(cast(id#0L as string)) = xyz-hush1)",
            "connect(password=b'hush1')",
            "pass='hush1'",
            "['spark-submit', '--db-password', 'hush1', '--token', 'hush1']",
            "get(url, auth=('etl', 'hush1'))",
            "Authorization: Token abcdhush1",
            "https://maps.example.com/x?key=hush1&q=1",
            "https://0123456789abcdefhush1@git.example.com/x",
            "https://hooks.slack.com/services/T0/B0/hush1",
            "curl -s -u etl:hush1 https://example.com",
            "['mysql', '-uetl', '-phush1']",
            "(spark.db.password,hush1)",
            "<password>hush1</password>",
            "<name>fs.s3a.secret.key</name><value>hush1</value>",
            "basic.auth.user.info=K:hush1",
            "token github_pat_0123456789abcdefghhush1",
            "url?password=a,b)c&hush1&token=hush1",
            "Project [aes_decrypt(ssn#1, 0x48hush1, GCM) AS ssn#2]",
            "login failed, password: hush1",
            "X-Api-Key: hush1",
            "-Dfs.azure.account.key.acct.dfs.core.windows.net=hush1==",
            "job.py --db-password hush1 --date today",
            "CREATE USER etl IDENTIFIED BY hush1",
            "Authorization: Bearer abc.hush1.def",
            "Authorization: Basic dXNlhush1cjpw",
            "https://acct.blob.core.windows.net/c?sv=2020&sig=hush1%3D",
            "bad id eyJhbGciOiJIUzI1NiJ9.hush1.abc",
            "-----BEGIN RSA PRIVATE KEY-----\nhush1\n-----END RSA PRIVATE KEY-----",
        ] {
            let masked = masked(text);
            assert!(!masked.contains("hush1") && masked.contains(MASK), "{text} became {masked}");
        }
    }

    #[test]
    fn evidence_that_only_looks_secret_stays() {
        for text in [
            "spark://CoarseGrainedScheduler@10.0.0.1:7077",
            "abfss://data@acct.dfs.core.windows.net/x",
            "http://host:8042/node/logs/etl@CORP",
            "ExpiredToken: The provided token has expired.",
            "SortMergeJoin [token#1], [token#2], Inner, (token#1 = token#2)",
            "HashAggregate(keys=[key#1L], functions=[count(1)])",
            "Project [password#1, name#2]",
            "KeyError: 'region'",
            "Column 'token' does not exist. Did you mean 'tokens'?",
            "Unrecognized token 'NaN': was expecting a number",
            "Access denied for user 'etl' (using password: YES)",
            "Filter (((c#1 = UnitedStates) AND (e#2 = page_view_v2)) AND (t#3 = 2027-01-01T00:00:00))",
            "Filter (((status#1 = PAYMENT_DUE) AND (day#2 = 2027-01-02)) AND (name#3 = Electronics))",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    #[test]
    fn keys_that_spark_misses_are_secret() {
        for key in [
            "spark.executorEnv.API_KEY",
            "spark.db.pwd",
            "fs.azure.account.key.a.blob.core.windows.net",
            "DB_PASS",
        ] {
            assert!(is_secret_setting(key, || Some("customer_id".into())), "{key}");
        }
        for key in [
            "spark.shuffle.sort.bypassMergeThreshold",
            "spark.authenticate",
            "spark.kerberos.keytab",
            "PARTITION_KEY",
        ] {
            assert!(!is_secret_setting(key, || Some("customer_id".into())), "{key}");
        }
    }
}
