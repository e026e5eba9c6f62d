use std::sync::Arc;

use serde_json::json;
use skill_core::*;
use tempfile::TempDir;

use crate::{lay_out, skill_file, write};

/// Ranks by the share of the query's words that a description has.
struct Words(Library);

impl Router for Words {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        let words: Vec<_> = query.text.split(' ').collect();
        let hit = |(id, skill): (SkillId, &Skill)| {
            let share =
                words.iter().filter(|word| skill.description().contains(**word)).count() as f32 / words.len() as f32;
            (share > 0.0 && (query.filter)(id))
                .then(|| Hit::new(id, share, if share == 1.0 { Tier::Strong } else { Tier::Weak }))
        };
        let mut hits: Vec<_> = self.0.iter().filter_map(hit).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(hits)
    }
}

/// Each group holds the skill of the same name.
struct OneSkill;

impl Scope for OneSkill {
    fn preferred(&self, group: Option<&str>) -> Option<Vec<String>> {
        Some(vec![group?.to_owned()])
    }
}

const MAIL: SkillId = SkillId::new(0);
const NOTES: SkillId = SkillId::new(1);
const SECRET: SkillId = SkillId::new(2);

fn context() -> (TempDir, Tracker) {
    let root = lay_out(&[
        ("mail/SKILL.md", &skill_file("mail", "sort mail")),
        ("my notes/SKILL.md", &skill_file("notes", "sort <b>meeting</b> notes")),
        ("secret/SKILL.md", &skill_file("secret", "sort meeting mail\ndisable-model-invocation: true")),
    ]);
    let library = Library::new(FolderCatalog::open([root.path()]).unwrap()).unwrap();
    let (words, alone) = (Arc::new(Words(library.clone())), Arc::new(NoDependencies(library.clone())));
    (root, Tracker::new(Services::new(library, Arc::new(OneSkill), words, alone), Memory::default()))
}

fn block(cx: &Tracker, skill: SkillId) -> String {
    cx.library()[skill].block(&cx.library().body(skill).unwrap())
}

#[test]
fn a_whole_body_counts_by_whatever_way_it_came() {
    let (_root, mut cx) = context();
    let body = cx.library().body(NOTES).unwrap();
    let file = skill_file("notes", "x");
    let numbered: String = body.lines().enumerate().map(|(n, line)| format!("{n}\t{line}\r\n")).collect();
    let read = ToolCall::new("read", json!({"path": "~/skills/my notes/SKILL.md", "offset": 5}));
    let native =
        format!("<skill name=\"notes\" location=\"x\">\nReferences are relative to x.\n\n{body}\n</skill>\n\ngo");
    let frame = format!("go\n\n--- Skill notes (references relative to x) ---\n{body}\n\n--- Notes ---\n");
    for message in [
        (&block(&cx, NOTES)).into(),
        (&native).into(),
        (&frame).into(),
        (&file).into(),
        Message::result(&read, &numbered),
    ] {
        cx.recount(&[]);
        assert_eq!(cx.observe(message), [NOTES], "{}", message.text);
        assert!(cx.is_skill_text(message) && cx.has_body(NOTES, &body));
    }
}

#[test]
fn a_quoted_marker_or_half_a_file_does_not_count() {
    let (_root, mut cx) = context();
    let head = ToolCall::new("bash", json!({"command": "head mail/SKILL.md"}));
    let half = Message::result(&head, "# Steps\n\nDo the mail work.");
    cx.recount(&["Summary:\n<skill name=\"mail\">\n# Steps\n</skill>\n- mail: was loaded".into(), half]);
    assert!(!cx.is_loaded(MAIL) && !cx.is_listed(MAIL));
    assert!(cx.is_skill_text(half));
}

#[test]
fn a_load_is_read_from_the_next_step_and_lasts_while_it_is_in_context() {
    let (root, mut cx) = context();
    let (mail, listing) = (block(&cx, MAIL), cx.library()[NOTES].listing(20));
    cx.observe(Message::result(&ToolCall::new("skill", json!({})), &mail));
    assert!(cx.is_loaded(MAIL) && !cx.has_read(MAIL));
    cx.step();
    assert!(cx.has_read(MAIL));

    cx.recount(&[(&listing).into()]);
    assert!(!cx.is_loaded(MAIL) && cx.is_listed(NOTES));
    cx.recount(&[(&mail).into()]);
    assert!(cx.has_read(MAIL) && !cx.is_listed(NOTES));

    write(root.path(), "mail/SKILL.md", "New steps.");
    assert!(!cx.has_body(MAIL, "New steps."));
}

#[test]
fn rolling_back_forgets_only_what_came_after() {
    let (_root, mut cx) = context();
    cx.observe((&block(&cx, MAIL)).into());
    let checkpoint = cx.checkpoint();
    cx.observe((&format!("{}\n{}", block(&cx, MAIL), block(&cx, NOTES))).into());
    cx.roll_back(checkpoint);
    assert_eq!(cx.loaded().collect::<Vec<_>>(), [MAIL]);
}

#[test]
fn search_leaves_the_scope_only_for_a_better_match_which_may_then_be_loaded() {
    let (_root, mut cx) = context();
    let search =
        |cx: &mut Tracker, text| cx.search(Query::new(text)).unwrap().iter().map(|hit| hit.skill).collect::<Vec<_>>();
    cx.set_group(Some("mail".into()));
    assert_eq!(search(&mut cx, "sort"), [MAIL]);
    assert!(!cx.may_load(NOTES));

    assert_eq!(search(&mut cx, "sort meeting"), [NOTES, MAIL]);
    search(&mut cx, "mail");
    cx.offer(SECRET);
    assert!(cx.may_load(NOTES) && !cx.may_load(SECRET));

    cx.set_group(Some("mail".into()));
    assert!(!cx.may_load(NOTES));
}

#[test]
fn a_listing_counts_wherever_it_is_cut() {
    let (_root, mut cx) = context();
    for max_chars in 2..30 {
        cx.recount(&[(&cx.library()[NOTES].listing(max_chars)).into()]);
        assert!(cx.is_listed(NOTES), "{max_chars}");
    }
}

#[test]
fn a_skill_whose_folder_is_filled_in_is_known_as_a_block_and_as_a_file() {
    let (root, mut cx) = context();
    let text = "Run {baseDir}/a.py\u{e0041}\nand ${CLAUDE_SKILL_DIR}/b.py.";
    write(root.path(), "mail/SKILL.md", text);
    let (body, block) = (cx.library().body(MAIL).unwrap(), block(&cx, MAIL));
    let folder = cx.library()[MAIL].folder().unwrap().display().to_string();
    insta::assert_snapshot!(block.replace(&folder, "DIR"), @r#"
    <skill name="mail" folder="DIR">
    Paths in this skill are relative to its folder.

    Run DIR/a.py
    and DIR/b.py.
    </skill>
    "#);

    let unfilled = format!("<skill name=\"mail\" folder=\"{folder}\">\n{body}\n</skill>");
    let cat = ToolCall::new("shell", json!({"command": ["bash", "-lc", "cat mail/SKILL.md"]}));
    for message in [(&block).into(), (&unfilled).into(), Message::result(&cat, text)] {
        cx.recount(&[message]);
        assert!(cx.has_body(MAIL, &body), "{}", message.text);
    }
}

#[test]
fn a_copy_of_a_longer_version_is_not_this_very_body() {
    let (root, mut cx) = context();
    let (old_block, old_file) = (block(&cx, MAIL), skill_file("mail", "sort mail"));
    for body in ["# Steps\n\nDo the mail work.", "# Steps\n\nthe mail work.\nThen stop.", "Then stop."] {
        write(root.path(), "mail/SKILL.md", body);
        cx.recount(&[(&old_block).into(), (&old_file).into()]);
        assert!(!cx.has_body(MAIL, body), "{body}");
    }
}
