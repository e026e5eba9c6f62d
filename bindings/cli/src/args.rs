//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use skill_orchestrator::Host;

use crate::hosts;

/// Search, load and organise Agent Skills, and cut tool output down to what a task needs.
#[derive(Parser)]
#[command(name = "skillctl", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) options: Options,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Options {
    /// A folder of skills; repeat it for more, first to last [default: those of Pi, .agents and .claude]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) skills: Vec<PathBuf>,
    /// See the skills as this host does: its folders and plugins, without those that it switches off
    #[arg(long, global = true, value_parser = hosts::parser(&hosts::ALL))]
    pub(crate) host: Option<Host>,
    /// The folder of settings, ledger and cache [default: Pi's agent folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) home: Option<PathBuf>,
    /// Read every skill afresh, and write no cache
    #[arg(long, global = true)]
    pub(crate) no_cache: bool,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Print each diagnostic and every row, not a count or the first screenful
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the skills
    List {
        /// Only those with these words in their name, pack or description, or that match a glob such as 'python-*'
        #[arg(value_name = "FILTER")]
        words: Vec<String>,
        /// Only the members of this group
        #[arg(long)]
        group: Option<String>,
        /// Only those that are in no group
        #[arg(long, conflicts_with = "group")]
        ungrouped: bool,
    },
    /// Rank the skills for a query
    Search {
        #[command(flatten)]
        text: Text,
        /// The most hits to show
        #[arg(long, short = 'n', default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
        /// Show what each score is made of
        #[arg(long)]
        explain: bool,
    },
    /// Show what the model would get after a prompt
    Route {
        #[command(flatten)]
        text: Text,
    },
    /// Print a skill with those it requires, as the model gets it
    Load {
        /// The skill
        name: String,
    },
    /// Draw what a skill requires and points at
    Deps {
        /// The skill; with --dot, leave it out for all of them
        #[arg(required_unless_present_any = ["batch", "dot"], conflicts_with = "batch")]
        name: Option<String>,
        /// Print a Graphviz graph
        #[arg(long, conflicts_with = "batch")]
        dot: bool,
        /// Answer one {"name"} a line from standard input
        #[arg(long)]
        batch: bool,
        #[command(flatten)]
        edits: DependencyEdits,
    },
    /// List or change the active profile's groups
    Group {
        #[command(subcommand)]
        action: Option<GroupAction>,
    },
    /// List, change or switch profiles
    Profile {
        #[command(subcommand)]
        action: Option<ProfileAction>,
    },
    /// List skills in the system prompt; with no names, show those that are
    Pin {
        /// The skills: names, globs such as 'python-*', or packs
        names: Vec<String>,
        /// Only in this working folder
        #[arg(long)]
        project: bool,
        /// Instead, hide them from the model, so that only you can load them
        #[arg(long)]
        manual: bool,
    },
    /// Make skills searchable again
    Unpin {
        /// The skills: names, globs such as 'python-*', or packs
        #[arg(required = true)]
        names: Vec<String>,
        /// Only in this working folder
        #[arg(long)]
        project: bool,
    },
    /// Try a prompt, or correct how a skill is cued
    Cue {
        #[command(subcommand)]
        action: CueAction,
    },
    /// Show how often each skill was cued, loaded and waited for
    Report {
        /// Delete the ledger
        #[arg(long)]
        purge: bool,
    },
    /// Find what keeps skills from being found, and show which hosts are connected
    Doctor {
        /// Examine only this skill, its wording included
        name: Option<String>,
        /// Also give advice on the wording of every description
        #[arg(long)]
        all: bool,
    },
    /// Score the cues on your own labelled prompts
    Eval {
        /// JSON Lines such as {"query": "why is CI red?", "relevant": ["ci-triage"]}
        file: PathBuf,
        /// Fail if a score is worse than in this file [default: FILE with the ending .baseline.json, if it exists]
        #[arg(long, value_name = "FILE")]
        baseline: Option<PathBuf>,
        /// Save the scores as the baseline
        #[arg(long)]
        save: bool,
    },
    /// Cut the tool output on standard input down to what a task needs
    Compress {
        /// What the output is wanted for
        #[arg(long, default_value = "", hide_default_value = true)]
        task: String,
        /// The command that printed it
        #[arg(long, default_value = "", hide_default_value = true)]
        command: String,
        /// The command failed
        #[arg(long)]
        failed: bool,
        /// Answer one {"tool", "input", "task", "is_error", "output"} a line
        #[arg(long, conflicts_with_all = ["task", "command", "failed"])]
        batch: bool,
    },
    /// Replay Pi's session files, and estimate what the token saver would have saved
    Savings {
        /// Files such as ~/.pi/agent/sessions/*/*.jsonl
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Hold conversations as JSON lines on standard input and output, for a host in any language
    Serve,
    /// Serve skill_search and skill over MCP on standard input and output
    Mcp,
    /// Answer one hook event from standard input; the hosts' plugins run this
    Hook {
        /// The host that sent the event
        #[arg(value_name = "HOST", value_parser = hosts::parser(&[Host::ClaudeCode, Host::Codex]))]
        sender: Host,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// What `search` and `route` are asked.
#[derive(Args)]
pub(crate) struct Text {
    /// The words; quotes are optional
    #[arg(required_unless_present = "batch", conflicts_with = "batch", value_name = "TEXT")]
    pub(crate) words: Vec<String>,
    /// Look in this group first
    #[arg(long)]
    pub(crate) group: Option<String>,
    /// Answer one {"query"} a line from standard input
    #[arg(long)]
    pub(crate) batch: bool,
}

#[derive(Args)]
#[group(multiple = true, requires = "name")]
pub(crate) struct DependencyEdits {
    /// From now on, always load SKILL with it
    #[arg(long, value_name = "SKILL")]
    pub(crate) add: Vec<String>,
    /// From now on, neither load nor name SKILL with it
    #[arg(long, value_name = "SKILL")]
    pub(crate) ignore: Vec<String>,
    /// Undo --add and --ignore
    #[arg(long, value_name = "SKILL")]
    pub(crate) reset: Vec<String>,
}

#[derive(Subcommand)]
pub(crate) enum GroupAction {
    /// List the groups and their members
    List,
    /// Sort the skills that are in no group into groups, by what they are about; saves nothing unless you --accept
    Suggest {
        /// How many groups [default: about 20 for 300 skills]
        #[arg(long, short = 'n', value_parser = clap::value_parser!(u8).range(1..=200))]
        count: Option<u8>,
        /// Save the groups with these names, or with no names all of them
        #[arg(long, num_args = 0.., value_name = "NAME")]
        accept: Option<Vec<String>>,
    },
    /// Create a group
    Create {
        /// Its name
        name: String,
        /// Its first members: names, globs such as 'python-*', or packs
        #[arg(value_name = "SKILL")]
        members: Vec<String>,
        /// One line about it
        #[arg(long, default_value = "", hide_default_value = true)]
        description: String,
        /// Whether /Name chooses it in a chat, as /skill:Name does
        #[arg(long, default_value = "on")]
        alias: Switch,
    },
    /// Put skills in a group
    Add {
        /// The group's name
        group: String,
        /// The skills: names, globs such as 'python-*', or packs
        #[arg(required = true, value_name = "SKILL")]
        members: Vec<String>,
    },
    /// Take skills out of a group
    Remove {
        /// The group's name
        group: String,
        /// The skills: names, globs such as 'python-*', or packs
        #[arg(required = true, value_name = "SKILL")]
        members: Vec<String>,
    },
    /// Change a group's name, description or alias
    Edit {
        /// The group's name
        group: String,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        /// A new line about it
        #[arg(long)]
        description: Option<String>,
        /// Whether /Name chooses it in a chat
        #[arg(long)]
        alias: Option<Switch>,
    },
    /// Delete a group; its skills stay installed
    Delete {
        /// The group's name
        group: String,
    },
}

#[derive(Subcommand)]
pub(crate) enum ProfileAction {
    /// List the profiles
    List,
    /// Create an empty profile and switch to it
    Create {
        /// Its name
        name: String,
        /// One line about it
        #[arg(long, default_value = "", hide_default_value = true)]
        description: String,
    },
    /// Copy a profile with its groups and settings, and switch to the copy
    Copy {
        /// The profile to copy
        profile: String,
        /// The name of the copy
        name: String,
    },
    /// Switch to a profile
    #[command(alias = "switch")]
    Use {
        /// The profile's name
        profile: String,
    },
    /// Change a profile, by default the active one
    Edit {
        /// The profile's name
        profile: Option<String>,
        /// A new name
        #[arg(long)]
        name: Option<String>,
        /// A new line about it
        #[arg(long)]
        description: Option<String>,
        /// Whether only the members of its groups are searched first while no group is active
        #[arg(long)]
        narrowed: Option<Switch>,
        /// Whether tool results are compacted
        #[arg(long)]
        saver: Option<Switch>,
        /// Whether the saver also lowers the reasoning effort after routine calls, at a cost to the prompt cache
        #[arg(long)]
        lower_effort: Option<Switch>,
        /// The most characters of a description in a search result, up to 240
        #[arg(long, value_name = "N")]
        description_limit: Option<usize>,
    },
    /// Delete a profile
    Delete {
        /// The profile's name
        profile: String,
    },
}

#[derive(Subcommand)]
pub(crate) enum CueAction {
    /// Show the skills that a prompt would be cued, and why
    Try {
        /// The prompt; quotes are optional
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
    },
    /// Never cue these skills
    Mute(Skills),
    /// Cue these skills again
    Unmute(Skills),
    /// Find a skill for prompts like this one
    Example {
        /// The skill
        skill: String,
        /// The prompt; quotes are optional
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
    },
    /// Cue a skill for every prompt that matches a pattern
    Trigger {
        /// The skill
        skill: String,
        /// A regular expression; case does not count
        #[arg(required = true, value_name = "REGEX")]
        words: Vec<String>,
    },
    /// Make calls wait until the model has read a skill
    Gate {
        /// The skill
        skill: String,
        /// The tools that wait, such as write
        #[arg(required_unless_present_any = ["path", "command"], value_delimiter = ',', value_name = "TOOL")]
        tools: Vec<String>,
        /// Only calls on files that match
        #[arg(long, num_args = 1.., value_name = "GLOB")]
        path: Vec<String>,
        /// Only this command, such as 'git commit'
        #[arg(long, value_name = "WORDS")]
        command: Vec<String>,
    },
    /// Remove the examples, triggers and gates of these skills
    Forget(Skills),
}

#[derive(Args)]
pub(crate) struct Skills {
    /// Names, globs such as 'python-*', or packs
    #[arg(required = true, value_name = "SKILL")]
    pub(crate) patterns: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Switch {
    On,
    Off,
}

impl From<Switch> for bool {
    fn from(switch: Switch) -> Self {
        switch == Switch::On
    }
}
