//! Stack frames, and whose code each is.

use sparkwhy_report::Location;

const JVM_STANDARD_LIBRARY: &[&str] =
    &["java.", "javax.", "jdk.", "sun.", "com.sun.", "scala.", "kotlin."];
/// Spark, what it ships with, the platforms that host it, and common connectors.
#[rustfmt::skip]
const JVM_LIBRARIES: &[&str] = &[
    "org.apache.", "org.sparkproject.", "org.spark_project.", "org.spark-project.", "py4j.", "io.netty.", "akka.",
    "com.esotericsoftware.", "com.twitter.", "com.fasterxml.", "com.google.", "com.univocity.", "com.github.", "org.codehaus.",
    "org.json4s.", "org.xerial.", "org.datanucleus.", "org.rocksdb.", "org.antlr.", "org.eclipse.", "org.glassfish.", "net.jpountz.",
    "net.razorvine.", "io.airlift.", "io.fabric8.", "io.grpc.", "io.vertx.", "okhttp3.", "okio.", "breeze.", "parquet.", "shaded.",
    "com.databricks.", "com.amazon.", "com.amazonaws.", "software.amazon.", "com.microsoft.", "com.azure.", "com.cloudera.",
    "com.nvidia.", "ai.rapids.", "io.delta.", "io.glutenproject.", "io.openlineage.", "ml.dmlc.", "com.johnsnowlabs.", "ai.h2o.",
    "org.postgresql.", "com.mysql.", "org.mariadb.", "oracle.", "com.ibm.", "com.teradata.", "com.simba.", "com.clickhouse.",
    "com.mongodb.", "org.bson.", "com.datastax.", "org.elasticsearch.", "org.opensearch.", "net.snowflake.", "redis.clients.",
    "io.confluent.", "org.neo4j.", "org.locationtech.", "org.graphframes.", "com.crealytics.", "com.typesafe.", "sparklyr.",
    "org.junit.", "org.scalatest.", "org.springframework.", "org.gradle.", "com.intellij.", "sbt.", "org.slf4j.",
    "org.jvnet.", "jakarta.", "javassist.", "com.codahale.",
];
const PYTHON_SPARK: &[&str] = &[
    "/pyspark/",
    "pyspark.zip",
    "/py4j",
    "/databricks/python_shell/",
    "/awsglue/",
    "/airflow/",
    "/delta/",
];
const PYTHON_LIBRARIES: &[&str] = &[
    "site-packages",
    "dist-packages",
    "/lib/python",
    "/lib64/python",
    "/Lib/",
    "<frozen",
    ".pyx",
    ".pxi",
];

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    /// Class and method. Empty in Python.
    pub method: &'a str,
    pub file: &'a str,
    pub line: Option<u32>,
}

impl<'a> Frame<'a> {
    /// `at java.base/java.lang.Long.parseLong(Long.java:711)`
    pub fn java(line: &'a str) -> Option<Self> {
        Self::call(line.strip_prefix("at ")?.trim_start())
    }

    fn call(text: &'a str) -> Option<Self> {
        let (method, place) = text.split_once('(').unwrap_or((text, ""));
        let method = method.trim_end();
        if method.contains(' ') || !method.contains('.') {
            return None;
        }
        // A module or class loader comes before a slash, but a lambda's address comes after one.
        let method = method.split("/0x").next()?.rsplit('/').next()?;
        let place = place.split(')').next()?;
        let (file, line) = place.rsplit_once(':').unwrap_or((place, ""));
        Some(Self { method, file, line: line.parse().ok() })
    }

    /// `File "job.py", line 8, in f`, or one of IPython's forms.
    pub fn python(line: &'a str) -> Option<Self> {
        let (file, number) = if let Some(place) =
            line.strip_prefix("File ").or_else(|| line.strip_prefix("Cell "))
        {
            let place = place.split(", in ").next()?;
            place.rsplit_once(", line ").or_else(|| place.rsplit_once(':'))?
        } else {
            let (file, _) = line.split_once(" in ").filter(|(file, _)| {
                file.ends_with(".py")
                    || file.ends_with(".pyc")
                    || file.starts_with("<ipython")
                    || file.starts_with("<command")
            })?;
            return (!file.contains(' ')).then_some(Self { method: "", file, line: None });
        };
        Some(Self {
            method: "",
            file: file.trim_matches(['"', '\\']),
            line: Some(number.trim().parse().ok()?),
        })
    }

    fn in_python_path(&self, parts: &[&str]) -> bool {
        let path = self.file.replace('\\', "/");
        parts.iter().any(|part| path.contains(part))
    }

    /// In Python, any library but Spark's counts: when pandas throws, the user's call is at fault.
    pub fn is_standard_library(&self) -> bool {
        match self.method {
            "" => self.in_python_path(PYTHON_LIBRARIES) && !self.in_python_path(PYTHON_SPARK),
            method => JVM_STANDARD_LIBRARY.iter().any(|prefix| method.starts_with(prefix)),
        }
    }

    pub fn is_users(&self) -> bool {
        let in_library = match self.method {
            "" => self.in_python_path(PYTHON_SPARK) || self.file == "<string>",
            method if method.starts_with("org.apache.spark.examples.") => false,
            method => {
                JVM_LIBRARIES.iter().any(|prefix| method.starts_with(prefix))
                    || method.contains("shaded.")
            }
        };
        !in_library && !self.is_standard_library()
    }

    /// The first two parts of its package, such as `com.shop`.
    pub fn project(&self) -> &'a str {
        let package_end = self.method.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at);
        let package = &self.method[..package_end];
        package.match_indices('.').nth(1).map_or(package, |(at, _)| &package[..at])
    }

    pub fn location(&self) -> Option<Location> {
        let file = self.file.rsplit(['/', '\\']).next()?;
        Some(Location { file: file.to_owned(), line: self.line.filter(|line| *line > 0)? })
    }
}

/// `/jobs/orders.py:41`, or a Java frame.
pub(super) fn locate_site(site: &str) -> Option<Location> {
    let of_script = || {
        // A folder's name can have spaces.
        let place = if site.starts_with('/') { site } else { site.split_whitespace().next()? };
        let (file, line) = place.rsplit_once(':')?;
        Some(Frame { method: "", file, line: line.split_whitespace().next()?.parse().ok() })
    };
    Frame::call(site)
        .filter(|_| site.contains('('))
        .or_else(of_script)
        .filter(Frame::is_users)?
        .location()
}

/// The user's line behind a stage or query. For PySpark only the call site (`collect at job.py:10`)
/// can have it; for the JVM, the stack says whether the call site is the user's or Spark's own.
pub(crate) fn locate_call(call_site: &str, call_stack: &str) -> Option<Location> {
    let site = call_site.rsplit_once(" at ").map(|(_, site)| site);
    let in_script = site
        .filter(|site| !site.contains(".java:") && !site.contains(".scala:"))
        .and_then(locate_site);
    in_script.or_else(|| {
        call_stack
            .lines()
            .filter_map(Frame::call)
            .filter(Frame::is_users)
            .find_map(|frame| frame.location())
    })
}
