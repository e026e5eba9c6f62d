//! For hosts that load skills by their own means, such as a tool of theirs or a plain read of the file.

use skill_core::text::path_in_prompt;
use skill_core::{Event, Loader, Message, SkillId, Visibility, block_names, find_references};

use crate::{Conversation, Orchestrator, Turn};

impl Orchestrator {
    /// Whether the host may leave the skill called exactly `name` out of its own list of skills.
    ///
    /// It may if our search finds the skill, or if the user has told us to hide it from the model. A pinned skill stays in
    /// the host's list, and so does one that is manual-only by its file or by the host's rules.
    #[doc(hidden)]
    pub fn stands_in_for(&self, name: &str) -> bool {
        let library = self.library();
        let listed = library.find(name).filter(|id| id.index() < library.len());
        listed.is_some_and(|id| !library[id].is_manual() && self.services().visibility(id) != Visibility::Pinned)
    }
}

impl Conversation {
    /// The host has given the model `message`, which we can no longer change. Each skill whose whole body is in it counts
    /// as loaded.
    #[doc(hidden)]
    pub fn sent_by_host(&mut self, message: Message<'_>) {
        self.observe(message);
    }

    /// Like [`sent_by_host`](Self::sent_by_host), for a host that says which skill it has loaded and does not show the text.
    #[doc(hidden)]
    pub fn loaded_by_host(&mut self, skill: SkillId) {
        let library = self.cx.library();
        let body = library.contains(skill).then(|| library.body(skill).ok()).flatten();
        if let Some(block) = body.map(|body| library[skill].block(&body)) {
            self.observe((&block).into());
        }
    }

    /// A line for the model, if the skills that `events` report as loaded require others that it does not have.
    ///
    /// Our own tool sends a skill with those it requires, and a host's does not. So after such a load, pass the
    /// [events](Self::take_events) here and put the answer after the tool's result.
    #[doc(hidden)]
    pub fn missing_requirements(&mut self, events: &[Event]) -> Option<String> {
        let find = |event: &Event| match event {
            Event::Loaded { skill, .. } => self.cx.library().find(skill),
            _ => None,
        };
        let loaded: Vec<_> = events.iter().filter_map(find).collect();
        let missing = self.guarded("missing_requirements", |cx| {
            let edges = loaded.iter().filter_map(|&skill| cx.services().resolver().edges(skill).ok());
            let mut missing: Vec<_> = edges.flat_map(|edges| edges.required).collect();
            missing.retain(|&skill| cx.is_visible(skill) && !cx.is_loaded(skill));
            missing.sort();
            missing.dedup();
            missing.iter().for_each(|&skill| cx.offer(skill));
            missing
        });
        let missing = missing.filter(|missing| !missing.is_empty())?;
        Some(format!("That skill requires others. Before you go on, {}", self.how_to_load(&missing)))
    }

    /// Like [`on_prompt`](Self::on_prompt), for a task that a model wrote, such as a subagent's. It gets a cue, but its
    /// references are plain text: only the user may load a manual-only skill.
    #[doc(hidden)]
    pub fn on_task(&mut self, task: &str) -> Turn {
        // Without the brackets no reference is left, not even one that the removal of another would form.
        let has_references = !find_references(task).is_empty();
        self.on_prompt(&if has_references { task.replace('[', " ") } else { task.to_owned() })
    }

    /// Like [`on_prompt`](Self::on_prompt), for a host that passes on at most `max_bytes` from a hook.
    ///
    /// If the skills that the user asked for do not fit, the attachment tells the model to load them itself, and they
    /// count as loaded only once it has.
    #[doc(hidden)]
    pub fn on_prompt_within(&mut self, prompt: &str, max_bytes: usize) -> Turn {
        let start = self.cx.checkpoint();
        let mut turn = self.on_prompt(prompt);
        let note = turn.note.as_deref().unwrap_or_default();
        let Some(attachment) = turn.attachment.as_ref().filter(|text| note.len() + text.len() > max_bytes) else {
            return turn;
        };
        let skills: Vec<_> = block_names(attachment).into_iter().filter_map(|it| self.cx.library().find(it)).collect();
        self.cx.roll_back(start);
        self.cx.observe(note.into());
        let how = self.how_to_load(&skills);
        turn.attachment = Some(format!("The user asked for these skills. Before you start, {how}"));
        turn
    }

    /// The end of a sentence that tells the model how to get `skills`. No tool loads a manual-only skill for the model, so
    /// it is told to read that one's file.
    fn how_to_load(&self, skills: &[SkillId]) -> String {
        let (mut names, mut files) = (Vec::new(), Vec::new());
        for &id in skills {
            let skill = &self.cx.library()[id];
            match skill.path().filter(|_| self.cx.tool_names().loader == Loader::File || !self.cx.is_visible(id)) {
                Some(file) => files.push(path_in_prompt(&file.to_string_lossy())),
                None => names.push(skill.name().to_owned()),
            }
        }
        let ways = [(format!("load with the `{}` tool", self.cx.tool_names().load), names), ("read".into(), files)];
        let ways =
            ways.iter().filter(|(_, list)| !list.is_empty()).map(|(way, list)| format!("{way}: {}", list.join(", ")));
        ways.collect::<Vec<_>>().join("; and ")
    }
}
