//! Texts on their way to the model, for a host that decides for itself when, and whether, they get there.

use skill_core::{Digest, Library, Message};

use crate::{Conversation, Error, Turn};

/// Keeps a [`Conversation`] truthful in a host whose loop is not yours, as when you write an extension.
///
/// A conversation assumes that what it returns reaches the model with the next request. Such a host may compact the
/// context after it has taken a prompt, hold a prompt back while the model is working, or let another extension change
/// a text. The outbox knows which texts are on their way, and decides what to do when that happens. If you run the loop
/// yourself, you do not need one.
///
/// ```
/// use skill_orchestrator::{Orchestrator, Outbox};
///
/// let mut chat = Orchestrator::builder().skills_dir("examples/skills").build()?.conversation();
/// let mut outbox = Outbox::default();
/// let message = outbox.send(&mut chat, "follow [[skill:changelog]]")?;
/// assert!(chat.context().loaded().count() > 0);
///
/// // Before the next request, the transcript turns out to have gained something else.
/// outbox.settle();
/// if !outbox.confirm(&["another extension's text"]) {
///     outbox.recount(&mut chat, &["another extension's text".into()]);
/// }
/// assert_eq!(chat.context().loaded().count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Outbox {
    frame: Option<Frame>,
    /// The texts that the conversation counts on, and that the transcript is not yet known to have.
    expected: Vec<Digest>,
    /// The prompt that starts the next run.
    departure: Option<Departure>,
    /// What the user sent during a run. Each is routed only when it is delivered, as until then it can be withdrawn.
    queued: Vec<Queued>,
    /// A line about lost skills that waits for the next prompt.
    news: Option<String>,
}

/// Takes an attachment, its prompt and the library, and gives the attachment as the host wants it.
type Frame = fn(&str, &str, &Library) -> String;

#[derive(Debug)]
struct Departure {
    prompt: String,
    /// The message that the host was given, until it is delivered.
    given: Option<String>,
    /// The message that the model is to get. It differs from `given` once the prompt has been routed again.
    message: String,
    note: Option<String>,
}

impl Departure {
    fn texts(&self) -> impl Iterator<Item = &String> {
        [&self.message].into_iter().chain(&self.note)
    }
}

#[derive(Debug)]
struct Queued {
    prompt: String,
    steers: bool,
}

impl Outbox {
    /// An outbox that passes each attachment, with its prompt and the library, through `frame`.
    pub fn with_frame(frame: fn(&str, &str, &Library) -> String) -> Self {
        Self { frame: Some(frame), ..Self::default() }
    }

    /// The user wrote `prompt` while the model was idle. Returns the message to give the host.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] holds the reason not to send it.
    pub fn send(&mut self, chat: &mut Conversation, prompt: &str) -> Result<String, Error> {
        let Turn { note, attachment, .. } = self.route(chat, prompt)?;
        let message = paragraphs([Some(prompt), attachment.as_deref()]);
        let departure =
            Departure { prompt: prompt.into(), given: Some(message.clone()), message: message.clone(), note };
        self.expected.extend(departure.texts().map(|text| Digest::of(text)));
        self.departure = Some(departure);
        Ok(message)
    }

    /// The remark to send after the message that starts this run. Ask as late as you can: a compaction may change it.
    pub fn note(&self) -> Option<&str> {
        self.departure.as_ref()?.note.as_deref()
    }

    /// The prompt that was [sent](Self::send) is no longer on its way: the model has begun to answer, or the host has
    /// dropped it.
    pub fn settle(&mut self) {
        self.departure = None;
    }

    /// The user wrote `prompt` during a run. If it `steers`, the host delivers it before the next request, and otherwise
    /// when the run ends.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] holds the reason not to queue it.
    pub fn queue(&mut self, chat: &Conversation, prompt: &str, steers: bool) -> Result<(), Error> {
        chat.check_prompt(prompt).map_or(Ok(()), |reason| Err(Error::Refused(reason)))?;
        self.queued.push(Queued { prompt: prompt.into(), steers });
        Ok(())
    }

    /// The host's queue is empty, so what we still have in ours was withdrawn.
    pub fn clear_queue(&mut self) {
        self.queued.clear();
    }

    /// Whether [delivering](Self::deliver) `message` will route a queued prompt, so that the context must be up to date.
    pub fn will_route(&self, message: &str) -> bool {
        self.departure.as_ref().is_none_or(|it| it.given.is_none()) && self.position_in_queue(message).is_some()
    }

    /// The host is about to put a user's `message` in its transcript. Returns the text to put there instead.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] if a queued prompt can no longer be served. It is too late to stop, so tell the user why.
    pub fn deliver(&mut self, chat: &mut Conversation, message: &str) -> Result<String, Error> {
        if let Some(departure) = &mut self.departure
            && let Some(given) = departure.given.take()
        {
            return Ok(message.replacen(&given, &departure.message, 1));
        }
        let Some(at) = self.position_in_queue(message) else { return Ok(message.to_owned()) };
        let prompt = self.queued.remove(at).prompt;
        let Turn { note, attachment, .. } = self.route(chat, &prompt)?;
        let text = paragraphs([Some(message), note.as_deref(), attachment.as_deref()]);
        self.expect(&text);
        Ok(text)
    }

    /// The conversation has seen or given `text`, such as a tool's result, and the transcript should gain it.
    pub fn expect(&mut self, text: &str) {
        self.expected.push(Digest::of(text));
    }

    /// Whether `added`, the texts that the transcript has gained since the last check, are exactly those expected. If
    /// not, [`recount`](Self::recount). A recount reads the whole context, and this check spares it for most requests.
    pub fn confirm(&mut self, added: &[&str]) -> bool {
        let mut added: Vec<_> = added.iter().map(|text| Digest::of(text)).collect();
        let mut expected = std::mem::take(&mut self.expected);
        added.sort_unstable();
        expected.sort_unstable();
        added == expected
    }

    /// Like [`Conversation::context_changed`], but a prompt that is on its way counts as part of the context.
    pub fn recount(&mut self, chat: &mut Conversation, messages: &[Message<'_>]) -> Option<String> {
        let on_its_way = || self.departure.iter().flat_map(Departure::texts);
        self.expected = on_its_way().map(|text| Digest::of(text)).collect();
        chat.context_changed(messages.iter().copied().chain(on_its_way().map(Message::from)))
    }

    /// The host has compacted the context to `messages`. Returns a line about lost skills, if one should be sent now.
    ///
    /// `delivers_next` says that the host will deliver queued messages and then make a request. If one of them steers,
    /// the line goes with it, because behind it the line would come a request late, when it may have become false.
    pub fn compacted(
        &mut self,
        chat: &mut Conversation,
        messages: &[Message<'_>],
        delivers_next: bool,
    ) -> Option<String> {
        let news = self.recount(chat, messages)?;
        // An attachment may say that the model already has a skill, which it has just lost.
        if let Some(stale) = self.departure.take_if(|it| it.given.is_some() && it.message != it.prompt) {
            self.recount(chat, messages);
            let _ = self.send(chat, &stale.prompt);
            self.departure.iter_mut().for_each(|fresh| fresh.given.clone_from(&stale.given));
        }
        if delivers_next && self.queued.iter().any(|queued| queued.steers) {
            self.news = Some(news);
            return None;
        }
        Some(news)
    }

    fn route(&mut self, chat: &mut Conversation, prompt: &str) -> Result<Turn, Error> {
        let mut turn = chat.on_prompt(prompt);
        if let Some(reason) = turn.refusal {
            return Err(Error::Refused(reason));
        }
        if let Some(news) = self.news.take() {
            turn.note = Some(paragraphs([Some(&news), turn.note.as_deref()]));
        }
        if let (Some(frame), Some(attachment)) = (self.frame, &mut turn.attachment) {
            *attachment = frame(attachment, prompt, chat.context().library());
        }
        Ok(turn)
    }

    /// Where the user's own words in `message` are queued. The host or another extension may have added to them.
    fn position_in_queue(&self, message: &str) -> Option<usize> {
        let exact = self.queued.iter().position(|queued| queued.prompt == message);
        exact.or_else(|| self.queued.iter().position(|queued| message.contains(&queued.prompt)))
    }
}

fn paragraphs<const N: usize>(parts: [Option<&str>; N]) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
