//! Where a log may be fetched from, when whoever wrote the event log is not who runs the program.

use std::net::IpAddr;

use reqwest::Url;
use wildmatch::WildMatch;

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Anywhere,
    /// Hosts, with or without a port, in which `*` stands for any text; and commands, by name.
    Only(&'a [String]),
}

const COMMANDS: [&str; 2] = ["kubectl", "yarn"];

impl Reach<'_> {
    pub(crate) fn admits_command(self, program: &str) -> Result<(), String> {
        self.admits(program, |allowed| allowed == program)
    }

    pub(crate) fn admits_host(self, url: &Url) -> Result<(), String> {
        let host = url.host_str().unwrap_or_default();
        let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        self.admits(host, |allowed| {
            let with_port =
                allowed.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
            let (name, port) = with_port.map_or((allowed, None), |(name, port)| (name, Some(port)));
            // Anyone can have the name 10.0.example.com, or node-1.example.com.
            let is_open_ended =
                name != "*" && name.rsplit('.').next().is_some_and(|last| last.contains('*'));
            !COMMANDS.contains(&allowed)
                && WildMatch::new_case_insensitive(name).matches(host)
                && (!is_open_ended || is_address || !host.contains('.'))
                && (port.is_none() || port == url.port_or_known_default())
        })
    }

    fn admits(self, what: &str, matches: impl Fn(&str) -> bool) -> Result<(), String> {
        match self {
            Self::Only(allowed) if !allowed.iter().any(|one| matches(one)) => {
                Err(format!("--fetch-logs-from does not allow {what}"))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_admits_what_it_names_and_no_lookalike() {
        let allowed =
            ["*.nodes.test", "10.0.*", "worker-*", "gateway.test:8042", "yarn"].map(String::from);
        let admits = |host: &&str| {
            Reach::Only(&allowed).admits_host(&format!("http://{host}/").parse().unwrap()).is_ok()
        };
        let good =
            ["a.nodes.test:8081", "A.Nodes.test", "10.0.3.4", "worker-7", "gateway.test:8042"];
        let bad = [
            "nodes.test.other.test",
            "10.0.other.test",
            "10.1.0.1",
            "worker-7.other.test",
            "gateway.test",
            "a.nodes.test@other.test",
            "yarn",
        ];
        assert_eq!(good.into_iter().chain(bad).filter(admits).collect::<Vec<_>>(), good);
        assert!(Reach::Only(&allowed).admits_command("yarn").is_ok());
        assert!(Reach::Only(&allowed).admits_command("kubectl").is_err());
    }
}
