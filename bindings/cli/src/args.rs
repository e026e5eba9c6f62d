//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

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
    List,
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
        /// The skills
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
        /// The skills
        #[arg(required = true)]
        names: Vec<String>,
        /// Only in this working folder
        #[arg(long)]
        project: bool,
    },
    /// Show how often each skill was cued, loaded and waited for
    Report {
        /// Delete the ledger
        #[arg(long)]
        purge: bool,
    },
    /// Find what keeps skills from being found
    Doctor,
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
    /// Create a group
    Create {
        /// Its name
        name: String,
        /// Its first members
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
        /// The skills
        #[arg(required = true, value_name = "SKILL")]
        members: Vec<String>,
    },
    /// Take skills out of a group
    Remove {
        /// The group's name
        group: String,
        /// The skills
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
