//! The hosts' names on the command line, and the doctor's part on which of them are connected.

use std::fmt::{self, Display};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use skill_orchestrator::{Folders, Host};

pub(crate) const ALL: [Host; 4] = [Host::Pi, Host::ClaudeCode, Host::Codex, Host::OpenCode];

/// How to put our plugin into a host and take it out. We print these and never run them: the settings are the host's.
#[derive(Clone, Copy, Serialize)]
struct Setup {
    host: &'static str,
    connect: &'static str,
    disconnect: &'static str,
}

fn setup(host: Host) -> Setup {
    let (host, connect, disconnect) = match host {
        Host::ClaudeCode => (
            "claude-code",
            "claude plugin install skill-orchestrator --marketplace REPO",
            "claude plugin uninstall skill-orchestrator",
        ),
        Host::Codex => (
            "codex",
            "codex plugin marketplace add REPO && codex plugin add skill-orchestrator@skill-orchestrator \
             # then start codex and accept its hooks",
            "codex plugin remove skill-orchestrator@skill-orchestrator",
        ),
        Host::OpenCode => (
            "opencode",
            "opencode plugin REPO/bindings/opencode --global",
            "remove it from \"plugin\" in ~/.config/opencode/opencode.json",
        ),
        _ => ("pi", "npm --prefix REPO run build && pi install REPO", "pi remove REPO"),
    };
    Setup { host, connect, disconnect }
}

/// Reads the name of one of `hosts`.
pub(crate) fn parser(hosts: &'static [Host]) -> impl TypedValueParser<Value = Host> {
    let names = PossibleValuesParser::new(hosts.iter().map(|&host| setup(host).host));
    names.try_map(|name| hosts.iter().copied().find(|&host| setup(host).host == name).ok_or("no such host"))
}

#[derive(Serialize)]
struct Connection {
    #[serde(flatten)]
    setup: Setup,
    connected: bool,
}

/// Whether each host has our plugin.
#[derive(Serialize)]
pub(crate) struct Connections([Connection; 4]);

impl Connections {
    pub(crate) fn find(folders: &Folders) -> Self {
        Self(ALL.map(|host| Connection { setup: setup(host), connected: host.is_connected(folders) }))
    }
}

impl Display for Connections {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Hosts (REPO is the folder of your clone of skill-orchestrator):")?;
        self.0.iter().try_for_each(|Connection { setup, connected }| match connected {
            true => writeln!(f, "  {:<12} connected; to disconnect: {}", setup.host, setup.disconnect),
            false => writeln!(f, "  {:<12} not connected; to connect: {}", setup.host, setup.connect),
        })
    }
}
