//! The settings with which an application is to be submitted, and where each was written.

use crate::{Settings, Version};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Submission {
    /// In rising order of precedence.
    pub stated: Vec<Stated>,
    /// Options after the application's file, which go to the application and not to Spark.
    pub misplaced: Vec<Stated>,
    /// Options that `spark-submit` refuses, each with the reason as its value.
    pub refused: Vec<Stated>,
    /// The application's file, where the input names one.
    pub application: Option<String>,
    pub is_python: bool,
    pub spark_version: Option<String>,
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stated {
    pub key: String,
    pub value: String,
    pub source: String,
    pub line: Option<u32>,
}

impl Submission {
    pub fn settings(&self, version: Version) -> Settings {
        let mut settings = Settings { version: Some(version), ..Settings::default() };
        settings.state(self.stated.iter().map(|one| (one.key.clone(), one.value.clone())));
        settings
    }
}

impl Stated {
    /// A shell or a template has yet to fill in its value.
    pub fn is_variable(&self) -> bool {
        self.value.contains('$') || self.value.contains("{{")
    }
}
