//! `kubectl describe pod`. Only the lines about its state are kept; its environment is not.

use sparkwhy_model::{LogRecord, Mark, Process, RecordKind, TextLog};

const STATUS_BYTES: usize = 8 << 10;
/// Kubernetes files these as normal.
const TROUBLE_EVENTS: &[&str] = &["Preempted", "ScaleDown", "NotTriggerScaleUp"];
/// They show that an earlier warning has passed.
const RECOVERY_EVENTS: &[&str] = &["Scheduled", "Started"];

pub(super) struct Pod {
    line: u64,
    status: String,
    troubled: bool,
}

impl Pod {
    pub fn starting_at(text: &str, line: u64) -> Option<Self> {
        let name = text.strip_prefix("Name:  ")?.trim();
        (!name.contains(' ')).then(|| Self { line, status: format!("Pod {name}"), troubled: false })
    }

    pub fn add(&mut self, line: &str, number: u64, log: &mut TextLog) {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        let label = |name| line.split_once(name).map(|(_, value): (_, &str)| value.to_owned());
        if let Some(id) = label("spark-exec-id=") {
            log.process = Process::Executor(Some(id));
        } else if line.ends_with("spark-role=driver") {
            log.process = Process::Driver;
        }
        log.application = log.application.take().or_else(|| label("spark-app-selector="));
        log.recognised |= line.starts_with("Namespace:");
        if log.process == Process::Driver
            && let Some(phase @ ("Succeeded" | "Failed")) = line.strip_prefix("Status: ")
        {
            log.milestones.final_status =
                Some((phase == "Succeeded", Mark { line: number, at: None }));
        }
        let is_reason = line.starts_with("Reason:")
            && !["Completed", "ContainerCreating", "PodInitializing"]
                .iter()
                .any(|usual| line.ends_with(usual));
        let is_event = |reasons: &[&str]| {
            line.strip_prefix("Normal ")
                .is_some_and(|event| reasons.iter().any(|reason| event.starts_with(reason)))
        };
        let is_trouble = is_reason || line.starts_with("Warning ") || is_event(TROUBLE_EVENTS);
        if is_trouble && !std::mem::replace(&mut self.troubled, true) {
            self.line = number;
        }
        if (is_trouble
            || is_event(RECOVERY_EVENTS)
            || ["Status:", "Message:", "Exit Code:"].iter().any(|key| line.starts_with(key)))
            && self.status.len() < STATUS_BYTES
        {
            self.status.extend(["\n", &line[..line.floor_char_boundary(STATUS_BYTES)]]);
        }
    }

    pub fn finish(self) -> Option<LogRecord> {
        let mark = Mark { line: self.line, at: None };
        self.troubled.then_some(LogRecord {
            kind: RecordKind::PodStatus,
            text: self.status,
            first: mark,
            last: mark,
            count: 1,
        })
    }
}
