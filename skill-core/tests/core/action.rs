//! What tool calls are recognised as doing.

use proptest::prelude::*;
use serde_json::{Value, json};
use skill_core::ActionKind::{self, Edit, Exact, List, Read, Run, Search, Unknown};
use skill_core::{Action, ToolCall};

fn assert_action(action: &Action, kind: ActionKind, paths: &[&str]) {
    assert_eq!((action.kind(), action.paths().collect::<Vec<_>>().as_slice()), (kind, paths), "{action:?}");
}

#[test]
fn the_tools_of_common_hosts_are_recognised() {
    let patch =
        "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y\n*** Add File: c.py\n*** End Patch";
    let cases: [(&str, Value, ActionKind, &[&str]); 16] = [
        ("Read", json!({"file_path": "a.py", "limit": 9}), Read, &["a.py"]),
        ("read_file", json!({"absolute_path": "/a.py"}), Read, &["/a.py"]),
        ("mcp__files__read_text_file", json!({"path": "a.py"}), Read, &["a.py"]),
        ("str_replace_based_edit_tool", json!({"command": "view", "path": "a.py"}), Read, &["a.py"]),
        ("str_replace_editor", json!({"command": "create", "path": "a.py"}), Edit, &["a.py"]),
        ("write", json!({"filePath": "a.py"}), Edit, &["a.py"]),
        ("apply_patch", json!({"patchText": patch}), Edit, &["a.py", "b.py", "c.py"]),
        ("apply_patch", json!({"command": patch}), Edit, &["a.py", "b.py", "c.py"]),
        ("shell", json!({"command": ["apply_patch", patch]}), Edit, &["a.py", "b.py", "c.py"]),
        ("shell", json!({"command": ["bash", "-lc", "cat 'my file.py'"]}), Read, &["my file.py"]),
        ("exec_command", json!({"cmd": "cargo test"}), Run, &[]),
        ("rg", json!({"pattern": "x", "paths": ["src", "lib"]}), Search, &["src", "lib"]),
        ("Glob", json!({"pattern": "*.rs"}), List, &[]),
        ("activate_skill", json!({"name": "notes"}), Exact, &[]),
        ("fetch_document", json!({"path": "a.py"}), Unknown, &["a.py"]),
        ("anything", json!(null), Unknown, &[]),
    ];
    for (tool, input, kind, paths) in cases {
        assert_action(&ToolCall::new(tool, input).action(), kind, paths);
    }
}

#[test]
fn a_file_is_read_behind_any_wrapper() {
    for line in [
        "cd app && sed -n '1,80p' a.py",
        "nl -ba a.py | sed -n '1,80p'",
        "head -n 20 a.py 2>/dev/null || echo missing",
        "LANG=C sudo -u app timeout 5 /bin/cat a.py",
        "docker exec -it -w /app web sh -c \"cat a.py\"",
        "kubectl exec web -n shop -- cat a.py",
        "ssh -p 22 web 'cat a.py'",
        "git -C app --no-pager show HEAD:a.py",
        "pwsh -Command gc a.py",
        "# Look first.\ncat < a.py",
    ] {
        assert_action(&Action::command(line), Read, &["a.py"]);
    }
    assert_action(&Action::command(r"type C:\work\a.py"), Read, &[r"C:\work\a.py"]);
}

#[test]
fn a_pipeline_does_what_its_end_shows() {
    let cases: [(&str, ActionKind, &[&str]); 10] = [
        ("cargo test 2>&1 | tee run.log | grep FAIL | tail -5", Run, &[]),
        ("cat a.log | grep ERROR", Search, &["a.log"]),
        ("cat a.json | jq .name", Run, &["a.json"]),
        ("rg -n -g '*.rs' 'a|b' src | head", Search, &["src"]),
        ("find src -name '*.rs' | sort", List, &["src"]),
        ("find src -name '*.rs' | xargs cat", Read, &["src"]),
        (r"find src -exec cat {} \;", Read, &[]),
        ("sed -i 's/a/b/' a.py", Edit, &["a.py"]),
        ("cat > a.sh <<'END'\ngit push\nEND", Edit, &["a.sh"]),
        ("apply_patch <<END\n*** Delete File: a.py\nEND\n", Edit, &["a.py"]),
    ];
    for (line, kind, paths) in cases {
        assert_action(&Action::command(line), kind, paths);
    }
}

#[test]
fn every_simple_command_is_listed_and_quoted_text_is_none() {
    let action = Action::command("echo 'git push' > a.txt; (cat b.txt && sudo git -C app tag \"v$(date +%F)\")");
    let commands: Vec<String> = action.commands().map(|words| words.join(" ")).collect();
    assert_eq!(commands, ["echo git push", "cat b.txt", "date +%F", "git tag v$"]);
    assert_eq!(action.kind(), Run);
    assert!(action.does(Read) && action.does(Edit) && !action.does(Search));
    assert_eq!(action.paths_of(Edit).collect::<Vec<_>>(), ["a.txt"]);
}

#[test]
fn a_declared_action_wins_and_is_plain_json() {
    let declared = json!({"name": "bash", "input": {"command": "make"}, "action": {"kind": "edit", "paths": ["a.py"]}});
    let call: ToolCall = serde_json::from_value(declared.clone()).unwrap();
    assert_eq!(
        call,
        ToolCall::new("bash", json!({"command": "make"})).with_action(Action::new(Edit).with_paths(["a.py"]))
    );
    assert_action(&call.action(), Edit, &["a.py"]);
    assert_eq!(serde_json::to_value(&call).unwrap()["action"], declared["action"]);

    assert_action(&serde_json::from_value(json!({"kind": "run", "command": "cat a.py"})).unwrap(), Read, &["a.py"]);
    assert!(serde_json::from_value::<Action>(json!({"kind": "edit", "path": "a.py"})).is_err());
}

#[test]
fn deep_nesting_ends() {
    for opening in ["$(", "eval ", "sudo ", "find -exec "] {
        assert!(Action::command(opening.repeat(20_000)).does(Run));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_command_line_gives_commands_that_name_a_program(
        line in r#"(cat|git|sh -c|docker exec|xargs|find|-exec|tee|a=|é|[ \n'"`$()<>|&;\\#2-]){0,24}"#,
    ) {
        prop_assert!(Action::command(line).commands().all(|words| !words.is_empty()));
    }

    #[test]
    fn an_array_of_words_comes_back_as_it_was(arguments in prop::collection::vec(r#"[a é'"$\\|;\n]{0,5}"#, 0..4)) {
        let words = [vec!["tool".to_owned()], arguments].concat();
        let call = ToolCall::new("shell", json!({"command": words}));
        prop_assert_eq!(call.action().commands().map(<[String]>::to_vec).collect::<Vec<_>>(), [words]);
    }
}
