//! Each host's view of the skills. `bindings/host-tests` and `pi-view.test.mjs` compare these with the hosts' own.

use serde_json::json;
use skill_orchestrator::{Folders, Host, Orchestrator, Root};

use crate::{User, json_lines, run};

impl User {
    fn install(&self, folders: &[&str]) -> &Self {
        for folder in folders {
            self.write(&format!("{folder}/SKILL.md"), "---\ndescription: Predicts the tides.\n---\nSteps.");
        }
        self
    }

    /// The skills of `host`, with a `*` after each that is manual-only.
    fn view(&self, host: &str, variables: &[(&str, &str)]) -> String {
        let ran = run(self.bare(&["--host", host, "list", "--json"]).envs(variables.iter().copied()), "");
        let name = |skill: &serde_json::Value| {
            skill["name"].as_str().unwrap().to_owned() + if skill["manual"] == true { "*" } else { "" }
        };
        json_lines(&ran.out).iter().map(name).collect::<Vec<_>>().join(" ")
    }

    fn folders(&self) -> Folders {
        Folders::new(self.0.path(), self.0.path().join("project"))
    }
}

#[test]
fn each_host_has_its_own_folders_and_a_refused_project_gives_none() {
    let user = User::new();
    for folder in [".pi/agent", ".agents", ".claude", ".codex", ".config/opencode"] {
        user.install(&[&format!("{folder}/skills/{}", folder.replace(['.', '/'], ""))]);
    }
    for folder in ["pi", "agents", "claude", "codex", "opencode"] {
        user.install(&[&format!("project/.{folder}/skills/p-{folder}")]);
    }
    let views = || ["pi", "claude-code", "codex", "opencode"].map(|host| user.view(host, &[]));
    assert_eq!(
        views(),
        [
            "agents p-agents p-pi piagent",
            "claude p-claude",
            "agents codex p-agents p-codex",
            "agents claude configopencode p-agents p-claude p-opencode"
        ]
    );
    user.write(".pi/agent/trust.json", &json!({ user.0.path().join("project").to_str().unwrap(): false }).to_string());
    assert_eq!(views(), ["agents piagent", "claude", "agents codex", "agents claude configopencode"]);
}

#[test]
fn the_hosts_variables_move_and_switch_off_skills() {
    let user = User::new();
    user.install(&["moved/skills/moved", ".claude/skills/usual", ".agents/skills/shared"]);
    assert_eq!(user.view("claude-code", &[("CLAUDE_CONFIG_DIR", "~/moved")]), "moved");
    assert_eq!(user.view("codex", &[("CODEX_HOME", "../moved")]), "moved shared");
    assert_eq!(user.view("pi", &[("PI_CODING_AGENT_DIR", "~/moved")]), "moved shared");
    assert_eq!(user.view("opencode", &[("OPENCODE_DISABLE_CLAUDE_CODE", "1")]), "shared");
    assert_eq!(
        user.view("opencode", &[("OPENCODE_PERMISSION", r#"{"*": "deny", "skill": {"u*": "ask"}}"#)]),
        "shared* usual"
    );
}

#[test]
fn settings_that_could_switch_skills_off_and_cannot_be_read_keep_all_from_the_model() {
    for (host, file) in [
        ("claude-code", ".claude/settings.json"),
        ("codex", ".codex/config.toml"),
        ("opencode", ".config/opencode/opencode.json"),
    ] {
        let user = User::new();
        user.install(&[if host == "codex" { ".codex/skills/tides" } else { ".claude/skills/tides" }]);
        user.write(file, "\u{feff}\r\n");
        assert_eq!(user.view(host, &[]), "tides");
        user.write(file, "{\"skills\": [");
        assert_eq!(user.view(host, &[]), "tides*");
        let message = run(&mut user.bare(&["--host", host, "search", "tides"]), "").err;
        assert!(message.contains(file) && message.contains("no skill is offered to the model"), "{message}");
    }
}

#[test]
fn claude_codes_plugins_count_where_they_are_enabled() {
    let user = User::new();
    user.install(&["on/skills/a", "off/skills/b", "other/skills/c", "shared/skills/d", "shared/skills/not-listed"]);
    let at = |folder: &str| user.0.path().join(folder);
    let plugins = json!({
        "on@m": [{ "installPath": at("on") }],
        "off@m": [{ "installPath": at("off") }],
        "other@m": [{ "installPath": at("other"), "projectPath": at("another-project") }],
        "shared@m": [{ "installPath": at("shared"), "entryDeclarations": { "skills": ["./skills/d"] } }],
    });
    user.write(".claude/plugins/installed_plugins.json", &json!({ "plugins": plugins }).to_string());
    user.write(
        ".claude/settings.json",
        r#"{"enabledPlugins": {"on@m": true, "off@m": true, "other@m": true, "shared@m": true}}"#,
    );
    let before = Orchestrator::builder().folders(&user.folders()).skills_of(Host::ClaudeCode).build().unwrap();
    assert!(!before.has_changed());

    user.write(
        "project/.claude/settings.json",
        r#"{"enabledPlugins": {"off@m": false}, "permissions": {"deny": ["Skill(shared:*)"]}}"#,
    );
    assert_eq!(user.view("claude-code", &[]), "on:a shared:d*");
    assert!(before.has_changed() && before.find("off:b").is_ok() && before.reload().unwrap().find("off:b").is_err());
}

#[test]
fn a_namesake_that_pi_passed_over_can_be_loaded_unless_its_settings_exclude_it() {
    let user = User::new();
    user.install(&[".pi/agent/skills/tides", ".agents/skills/tides"]);
    let can_load = || {
        let (folders, chosen) = (user.folders(), user.0.path().join(".pi/agent/skills/tides/SKILL.md"));
        let builder = Orchestrator::builder().folders(&folders).host(Host::Pi).skills_dir(Root::registered(chosen));
        let orchestrator = builder.skills_dirs(folders.reserves()).build().unwrap();
        ["tides", "agents:tides"].map(|name| orchestrator.conversation().load(name).is_ok())
    };
    assert_eq!(can_load(), [true, true]);
    // What Pi has registered stays, whatever its settings say: the user may have named it with `--skill`.
    user.write(".pi/agent/settings.json", r#"{"skills": ["!tides"]}"#);
    assert_eq!(can_load(), [true, false]);
}

#[test]
fn the_doctor_says_which_hosts_are_connected() {
    let user = User::new();
    user.write(".codex/config.toml", "[plugins.\"skill-orchestrator@any\"]\nenabled = true");
    user.write(".claude/settings.json", r#"{"enabledPlugins": {"skill-orchestrator@any": false}}"#);
    user.write(".pi/agent/settings.json", r#"{"packages": ["../../clone"]}"#);
    user.write("clone/package.json", r#"{"name": "skill-orchestrator"}"#);
    let report = user.ok(&["doctor"]);
    insta::assert_snapshot!(report[report.find("Hosts").unwrap()..]);
}
