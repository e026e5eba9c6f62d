//! The line that follows the first read or edit of a file that a skill is for.

use serde_json::{Value, json};
use skill_core::{CueReason, Event, Skill, ToolCall, ToolResult};
use skill_cue::{CueHooks, Cues};

use crate::host::{Chat, dictated, library, settings};

fn start(json: Value) -> (Chat, Cues) {
    let library = library([
        Skill::new("migrations", "Change a schema safely.").with_key("paths", "db/migrate/"),
        Skill::new("sql-style", "Format SQL.").with_key("paths", "*.sql"),
        Skill::new("secret", "Hidden.").with_key("paths", "*.sql").with_manual(true),
    ]);
    let cues = Cues::new(&settings(json), &library).working_folder("/work/shop");
    (Chat::new(dictated(&library), &cues), cues)
}

fn read(path: &str) -> ToolCall {
    ToolCall::new("read", json!({ "path": path }))
}

fn result(chat: &mut Chat, call: &ToolCall) -> Option<String> {
    chat.hooks.after_tool(call, &ToolResult::ok("text"), &mut chat.cx).unwrap()
}

#[test]
fn the_first_read_gets_one_line_and_later_ones_none_even_after_a_resume() {
    let (mut chat, cues) = start(json!({}));
    let first = result(&mut chat, &read("/work/shop/db/migrate/1.sql")).unwrap();
    insta::assert_snapshot!(first, @r"
    text

    [Skills for this kind of file (load with the `skill` tool if one fits): migrations: Change a schema safely. | sql-style: Format SQL.]
    ");
    let reason = CueReason::File("/work/shop/db/migrate/1.sql".into());
    assert!(matches!(&chat.cx.take_events()[0], Event::Cued { reason: given, .. } if *given == reason));
    chat.resume(&cues);
    chat.hooks.context_changed(&[(&first).into()], &mut chat.cx).unwrap();
    assert_eq!(result(&mut chat, &read("b.sql")), None);
    chat.hooks.context_changed(&["a summary".into()], &mut chat.cx).unwrap();
    assert!(result(&mut chat, &read("b.sql")).is_some());
}

#[test]
fn any_tool_that_reads_or_edits_the_file_counts() {
    for (call, is_reminded) in [
        (read("./db/migrate/1.rb"), true),
        (read(r"C:\shop\db\migrate\1.rb"), true),
        (ToolCall::new("Write", json!({ "file_path": "db/migrate/1.rb", "content": "" })), true),
        (ToolCall::new("bash", json!({ "command": "cat db/migrate/1.rb" })), true),
        (ToolCall::new("bash", json!({ "command": "ls db/migrate/" })), false),
        (read("/work/shop/vendor/db/migrate/1.rb"), false),
        (read("db/migrate/1.rb").nested(), false),
    ] {
        assert_eq!(result(&mut start(json!({})).0, &call).is_some(), is_reminded, "{call:?}");
    }
}

#[test]
fn nothing_is_said_of_a_loaded_or_muted_skill_or_with_cues_off() {
    let (mut loaded, mut off) = (start(json!({})).0, start(json!({})).0);
    loaded.load("sql-style");
    off.hooks::<CueHooks>().set_enabled(false);
    for mut chat in [loaded, off, start(json!({ "mute": ["sql-style"] })).0] {
        assert_eq!(result(&mut chat, &read("a.sql")), None);
    }
}
