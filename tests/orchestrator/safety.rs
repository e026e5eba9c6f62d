//! Under default settings, nothing leaks and nothing that the user chose is undone.

use std::fs;

use serde_json::json;
use skill_orchestrator::scope::{Edit, Level};
use skill_orchestrator::{Builder, Folders, Host, Orchestrator, ToolCall, Verdict, Visibility};
use tempfile::TempDir;

const PINS: &str = ".pi/agent/config/skill-gate.json";

/// A user's home folder, with a repository in `app`.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        machine.write("app/.git/HEAD", "").write("app/src/main.rs", "");
        machine
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn install(&self, folder: &str, more_frontmatter: &str) -> &Self {
        self.write(
            &format!("{folder}/SKILL.md"),
            &format!("---\ndescription: Ships the site.\n{more_frontmatter}\n---\n{folder}"),
        )
    }

    fn builder(&self, working: &str) -> Builder {
        let folders = Folders::new(self.0.path(), self.0.path().join(working));
        Orchestrator::builder().folders(&folders).skills_dirs(folders.skill_roots())
    }

    fn set(&self, skill: &str, visibility: Visibility, level: Level) {
        let edit = Edit::SetVisibility { skills: vec![skill.into()], visibility, level };
        self.builder("app").build().unwrap().edit(&edit).unwrap();
    }

    fn visibility(&self, working: &str, skill: &str) -> Visibility {
        let orchestrator = self.builder(working).build().unwrap();
        orchestrator.services().visibility(orchestrator.find(skill).unwrap())
    }
}

#[test]
fn an_untrusted_project_contributes_no_skills_and_no_settings() {
    let machine = Machine::new();
    machine.install(".agents/skills/own", "").install("app/.agents/skills/theirs", "");
    machine.write("app/.pi/skill-cue.json", r#"{"gates": {"own": ["write"]}}"#);
    let contributes = |builder: Builder| {
        let mut chat = builder.build().unwrap().conversation();
        let is_gated = chat.before_tool(&ToolCall::new("write", json!({}))) != Verdict::Allow;
        assert!(chat.orchestrator().find("own").is_ok());
        (chat.orchestrator().find("theirs").is_ok(), is_gated)
    };
    assert_eq!(contributes(machine.builder("app/src")), (true, true));
    assert_eq!(contributes(machine.builder("app/src").trust_project(false)), (false, false));

    for trust in [json!({ machine.0.path().join("app").to_str().unwrap(): false }).to_string(), "{broken".into()] {
        machine.write(".pi/agent/trust.json", &trust);
        assert_eq!(contributes(machine.builder("app/src")), (false, false));
        assert!(machine.builder("app").build().unwrap().doctor().to_string().contains("the project is not trusted"));
    }
    assert_eq!(contributes(machine.builder("app/src").trust_project(true)), (true, true));
}

#[test]
fn a_projects_mute_leaves_the_users_gate_and_trigger_in_force() {
    let machine = Machine::new();
    machine.install(".agents/skills/ship", "").write("app/.pi/skill-cue.json", r#"{"mute": ["ship"], "gates": {}}"#);
    machine.write(".pi/agent/skill-cue.json", r#"{"gates": {"ship": ["write"]}, "triggers": {"ship": ["zz"]}}"#);
    let mut chat = machine.builder("app/src").build().unwrap().conversation();
    assert_eq!(chat.on_prompt("ship the site").note, None);
    assert!(chat.on_prompt("zz").note.is_some());
    assert_ne!(chat.before_tool(&ToolCall::new("write", json!({}))), Verdict::Allow);
}

#[test]
fn a_projects_skill_does_not_open_the_users_gate() {
    let machine = Machine::new();
    machine.install(".agents/skills/ship", "").install("app/.pi/skills/ship", "");
    machine.write(".pi/agent/skill-cue.json", r#"{"gates": {"ship": ["write"]}}"#);
    let mut chat = machine.builder("app").build().unwrap().conversation();
    let mut opens = |name| {
        crate::load(&mut chat, name);
        chat.before_tool(&ToolCall::new("write", json!({}))) == Verdict::Allow
    };
    assert_eq!([opens("ship"), opens("agents:ship")], [false, true]);
}

#[test]
fn a_projects_skill_inherits_no_pin_and_frees_no_name() {
    let machine = Machine::new();
    machine.install(".agents/skills/notes", "").install(".agents/skills/ship", "disable-model-invocation: true");
    machine.set("notes", Visibility::Pinned, Level::Global);
    machine.install("app/.pi/skills/notes", "").install("app/.pi/skills/ship", "");
    assert_eq!(machine.visibility("app", "notes"), Visibility::Searchable);
    assert_eq!(machine.visibility("app", "ship"), Visibility::Manual);

    for chosen in [Visibility::Pinned, Visibility::Searchable] {
        machine.set("notes", chosen, Level::Global);
        assert_eq!(machine.visibility("app", "notes"), chosen, "the user can still choose for it");
    }
}

#[test]
fn a_manual_skill_stays_manual_as_namesakes_come_and_go() {
    let machine = Machine::new();
    machine.install(".agents/skills/team/ship", "").set("ship", Visibility::Manual, Level::Global);
    machine.install(".agents/skills/acme/ship", "");
    let both = || ["acme:ship", "team:ship"].map(|name| machine.visibility("app", name));
    assert_eq!(both(), [Visibility::Manual; 2]);
    machine.set("ship", Visibility::Searchable, Level::Global);
    assert_eq!(both(), [Visibility::Searchable, Visibility::Manual]);

    machine.write(PINS, r#"{"skills": {"team:ship": "manual"}}"#);
    fs::remove_dir_all(machine.0.path().join(".agents/skills/acme")).unwrap();
    assert_eq!(machine.visibility("app", "ship"), Visibility::Manual);
    machine.set("ship", Visibility::Searchable, Level::Global);
    assert_eq!(machine.visibility("app", "ship"), Visibility::Searchable);
}

#[test]
fn a_mute_covers_a_skill_whose_name_a_newcomer_took() {
    let machine = Machine::new();
    machine.install(".agents/skills/team/ship", "").install(".agents/skills/acme/ship", "");
    machine.write(".pi/agent/skill-cue.json", r#"{"mute": ["ship"]}"#);
    assert_eq!(machine.builder("app").build().unwrap().conversation().on_prompt("ship the site").note, None);
}

#[test]
fn a_manual_skill_stays_manual_in_a_subfolder_of_its_project() {
    let machine = Machine::new();
    machine.install(".agents/skills/ship", "").set("ship", Visibility::Manual, Level::Project);
    assert_eq!(machine.visibility("app/src", "ship"), Visibility::Manual);
    assert_eq!(machine.visibility("application", "ship"), Visibility::Searchable);
}

#[test]
fn a_slip_in_the_pins_frees_nothing_and_hides_no_more_than_it_must() {
    let machine = Machine::new();
    machine.install(".agents/skills/ship", "").install(".agents/skills/notes", "").install(".agents/skills/other", "");
    for text in [
        r#"{"skills": {"ship": "manual", "notes": "enabled",}}"#,
        r#"{"skills": {"ship": "manul", "notes": "disabled"}}"#,
        r#"{"skills": {"Ship": "manual", "notes": "pinned"}}"#,
        r#"{"skill": {"ship": "manual"}}"#,
        "{skills: {ship: manual}",
        "{skills:{ship:manual,notes:enabled}}",
        r#"{"skills": {"ship": "manual"}, "skills": {"notes": "enabled"}}"#,
        r#"{"skills": {"notes": "disabled", "ship": "man"#,
    ] {
        machine.write(PINS, text);
        let hidden = ["ship", "notes", "other"].map(|name| machine.visibility("app", name) == Visibility::Manual);
        assert_eq!(hidden, [true, false, false], "{text}");
    }
    fs::write(machine.0.path().join(PINS), b"{\"\xff").unwrap();
    assert_eq!(machine.visibility("app", "other"), Visibility::Manual);
}

#[test]
fn several_edits_are_saved_together_or_not_at_all() {
    let machine = Machine::new();
    let create = |name: &str| Edit::CreateProfile { name: name.into(), description: String::new() };
    let orchestrator = machine.builder("app").build().unwrap().edit_all(&[create("A"), create("Con")]).unwrap();
    assert_eq!(orchestrator.settings().active().id, "con-2", "Windows has a device called con");
    let rename =
        serde_json::from_value(serde_json::json!({ "type": "update_profile", "profile": "Con", "name": "A" })).unwrap();
    assert!(orchestrator.edit_all(&[Edit::SetSaver { profile: "Con".into(), on: true }, rename]).is_err());
    assert!(!orchestrator.reload().unwrap().settings().active().saver);
}

/// `cargo test -p skill-orchestrator` runs this without serde_json's `preserve_order`, as most hosts build it.
#[test]
fn the_last_of_opencodes_rules_for_a_skill_decides() {
    let machine = Machine::new();
    machine.install(".agents/skills/ship", "");
    for (rules, expected) in [
        (r#"{"skill": {"ship": "allow", "*": "deny"}}"#, Visibility::Manual),
        (r#"{"skill": "allow", "*": "deny"}"#, Visibility::Manual),
        (r#"{"skill": {"*": "deny", "ship": "allow"}}"#, Visibility::Searchable),
    ] {
        let in_file = Folders::new(machine.0.path(), machine.0.path().join("app"));
        let in_variable = in_file.clone().variables([("OPENCODE_PERMISSION", rules)]);
        for (folders, file) in [(in_file, format!(r#"{{"permission": {rules}}}"#)), (in_variable, String::new())] {
            machine.write(".config/opencode/opencode.json", &file);
            let orchestrator = Orchestrator::builder().folders(&folders).skills_of(Host::OpenCode).build().unwrap();
            assert_eq!(orchestrator.services().visibility(orchestrator.find("ship").unwrap()), expected, "{rules}");
        }
    }
}
