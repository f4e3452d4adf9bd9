//! The user's command, and one attempt at it with some settings changed.

use std::env;
use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sparkwhy_engine::{CommandLine, Config, Examined, Launch, Settings};
use sparkwhy_report::{Attempt, Conf, Goal};

use crate::recording::{Recording, driver_is_remote};
use crate::{Echo, Error, process, signals};

pub struct Job<'a> {
    command: CommandLine,
    /// From the command, over those of Spark's defaults file.
    settings: Settings,
    config: &'a Config,
    echo: Echo,
    name: String,
    folder: PathBuf,
    attempts: u32,
    /// Takes a line of progress.
    pub(crate) tell: &'a dyn Fn(&str),
}

pub(crate) struct Ran {
    pub attempt: Attempt,
    pub examined: Examined,
    pub was_stopped: bool,
}

impl<'a> Job<'a> {
    /// To be called before any thread starts. Each attempt's logs go into a new folder under `logs`.
    pub fn new(
        words: Vec<String>,
        logs: &Path,
        echo: Echo,
        config: &'a Config,
        tell: &'a dyn Fn(&str),
    ) -> Result<Self, Error> {
        let command = CommandLine::new(words).map_err(Error::Refused)?;
        signals::listen();
        let submission = command.submission();
        let defaults = defaults_file(&command).and_then(|file| sparkwhy_engine::defaults_in(&file));
        let mut settings = Settings::default();
        settings.is_python = submission.is_python;
        settings.state(
            defaults
                .into_iter()
                .chain([submission])
                .flat_map(|written| written.stated)
                .map(|one| (one.key, one.value)),
        );
        let name =
            format!("{}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"), std::process::id());
        Ok(Self {
            command,
            settings,
            config,
            echo,
            folder: logs.join(&name),
            name,
            attempts: 0,
            tell,
        })
    }

    /// For people: with placeholders for secrets, and without the settings for recording.
    pub(crate) fn shown_with(&self, conf: &Conf) -> Option<String> {
        (!conf.is_empty()).then(|| self.command.with(conf).to_string())
    }

    pub(crate) fn is_remote(&self) -> bool {
        driver_is_remote(&self.settings)
    }

    pub(crate) fn attempt(
        &mut self,
        conf: &Conf,
        goal: Option<Goal>,
        most: Option<Duration>,
    ) -> Result<Ran, Error> {
        self.attempts += 1;
        let folder = self.folder.join(self.attempts.to_string());
        let (events, driver_log) = (folder.join("events"), folder.join("driver.log"));
        let prepare = || {
            let mut builder = DirBuilder::new();
            // Spark's own output can hold secrets.
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(&events)?;
            Ok((std::path::absolute(&events)?, File::create_new(&driver_log)?))
        };
        let (events, log) = prepare().map_err(|error| Error::Logs(folder.clone(), error))?;
        let settings = self.settings.with(conf);
        let recording =
            Recording::plan(&settings, &events, format!("{}-{}", self.name, self.attempts));
        let command = self.command.with(conf).with(&recording.conf);
        let ended = process::run(command.words(), log, self.echo, most)
            .map_err(|error| Error::Start(command.words()[0].clone(), error))?;

        // In cluster mode spark-submit can succeed where the driver fails.
        let exit_status = Some(ended.status).filter(|status| *status != 0 || !self.is_remote());
        let logs = [recording.event_logs(), vec![driver_log]].concat();
        let mut examined =
            sparkwhy_engine::examine(logs, Launch { exit_status, settings }, goal, self.config);
        let report = &mut examined.report;
        report.not_checked.extend(recording.is_out_of_reach().map(String::from));
        report.input_problems.extend(
            ended.log_error.map(|error| format!("The driver's log is incomplete: {error}.")),
        );
        let resources = report.account.as_ref().map(|account| &account.resources);
        let attempt = Attempt {
            conf: conf.clone(),
            exit_status: ended.status,
            failed_jobs: report.application.failed_jobs,
            wall_ms: ended.wall.as_millis() as i64,
            core_hours: resources.map(|held| held.core_hours_held),
            memory_hours: resources.and_then(|held| held.memory_hours_held),
            cost: resources.and_then(|held| held.cost),
            cause: report.verdict().map(|verdict| verdict.cause),
            summary: report.verdict().map(|verdict| verdict.summary.clone()),
            logs: folder.display().to_string(),
        };
        Ok(Ran { attempt, examined, was_stopped: ended.was_stopped })
    }
}

/// Where `spark-submit` looks.
fn defaults_file(command: &CommandLine) -> Option<PathBuf> {
    let beside_launcher = || {
        let program = Path::new(&command.words()[0]);
        let path =
            env::var_os("PATH").filter(|_| program.components().count() == 1).unwrap_or_default();
        let found =
            env::split_paths(&path).find_map(|folder| folder.join(program).canonicalize().ok())?;
        Some(found.ancestors().nth(2)?.to_owned())
    };
    let in_home = || {
        Some(env::var_os("SPARK_HOME").map(PathBuf::from).or_else(beside_launcher)?.join("conf"))
    };
    let usual = || {
        Some(
            env::var_os("SPARK_CONF_DIR")
                .map(PathBuf::from)
                .or_else(in_home)?
                .join("spark-defaults.conf"),
        )
    };
    command.properties_file().map(PathBuf::from).or_else(usual)
}
