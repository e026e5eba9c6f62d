//! Deciding which old results to retire.
//!
//! Retiring a result saves its tokens on every later request. It has two costs: all that follows it must be written to
//! the provider's cache again, and the model may have to retrieve it after all. The rewrite is shared by all the results
//! after the first one retired, so the question is how far back to go. One pass from the newest result to the oldest
//! finds the answer with the best expected gain. `docs/retiring.md` says how the constants were measured.

use skill_core::{Context, Event, Replacement, Request};

use super::SaverHooks;
use super::cost::{Rates, tokens};
use super::history::{Record, Stage};
use super::summary::Draft;

/// The longer a conversation has been, the longer it tends to go on, so we expect as many more requests as there have
/// been. These first few do not count, since many conversations end after one short task.
const FIRST_FEW_REQUESTS: usize = 6;
/// By then a host has usually compacted the context, which ends the saving.
const MAX_REQUESTS_AHEAD: usize = 100;

/// The chance that the model retrieves a file that it has only just read. An edit has to quote the file's exact text.
const FILE_RISK: f64 = 0.18;
/// The same for any other result.
const OTHER_RISK: f64 = 0.03;
/// After this many more results, those chances have halved.
const RISK_HALVES_AFTER: f64 = 20.0;

/// Retiring stands in for a compaction only if it leaves the context under this share of the limit. Otherwise the
/// compaction would come a few requests later all the same.
const SHARE_OF_LIMIT: f64 = 0.8;

/// A result that is worth retiring, if the cache is rewritten from there or earlier.
struct Candidate {
    index: usize,
    /// The cost of retrieving it, times the chance of that.
    risk: f64,
    /// How many tokens come before it in the context.
    position: f64,
}

impl SaverHooks {
    /// Retires the old results that are worth it, if `request` [allows it](Request::may_retire), and returns their
    /// summaries, oldest first. Unlike [`before_request`](skill_core::Hooks::before_request), it counts no request.
    #[doc(hidden)]
    pub fn retire(&mut self, request: &Request, cx: &mut Context) -> Vec<Replacement> {
        if !request.may_retire || self.facts.cannot_retrieve {
            return Vec::new();
        }
        let chosen = self.choose(request);
        let replacements: Vec<_> = chosen.iter().rev().filter_map(|candidate| self.carry_out(candidate, cx)).collect();
        self.facts.feedback.count_retired(replacements.len());
        replacements
    }

    /// The results to retire, newest first.
    fn choose(&self, request: &Request) -> Vec<Candidate> {
        let (records, rates) = (self.held.history.records(), Rates::of(request));
        let context = self.context_tokens(request);
        let requests =
            records.len().saturating_add(self.facts.results_gone).saturating_sub(self.facts.parallel_results);
        let ahead = requests.saturating_sub(FIRST_FEW_REQUESTS).min(MAX_REQUESTS_AHEAD) as f64;
        let own_risk = self.facts.feedback.share_recalled();

        // We do not see the model's own words, and take them to be spread evenly between the results.
        let unseen = context - self.facts.opening_tokens.unwrap_or(0) as f64 - tokens(self.held.history.bytes());
        let between = (unseen / records.len().max(1) as f64).max(0.0);

        let limit = request.context_limit.map(|limit| limit as f64).filter(|&limit| context > limit);
        // A compaction would rewrite the cache too.
        let is_rewrite_free = request.cache_is_cold || limit.is_some();
        let surcharge = rates.write - rates.read;

        let mut candidates = Vec::new();
        let (mut tail, mut freed, mut gain) = (0.0, 0.0, 0.0);
        let (mut best_gain, mut best_count) = (0.0, 0);
        for (age, (index, record)) in records.iter().enumerate().rev().enumerate() {
            tail += tokens(record.bytes()) + between;
            let is_latest = age <= self.facts.more_latest;
            let Some(draft) = (!is_latest).then(|| self.draft(record)).flatten() else { continue };
            let frees = tokens(record.shown.len().saturating_sub(draft.bytes(self.held.history.named())));
            let chance = if draft.is_file { FILE_RISK } else { OTHER_RISK } / (1.0 + age as f64 / RISK_HALVES_AFTER);
            let size = tokens(record.shown.len());
            let risk = (chance + own_risk) * rates.retrieval(size, context, ahead / 2.0);
            // What is freed is neither written to the cache again nor read from it later.
            let worth = frees * (surcharge + rates.read * (ahead + 1.0)) - risk;
            if worth <= 0.0 {
                continue;
            }
            candidates.push(Candidate { index, risk, position: context - tail });
            (freed, gain) = (freed + frees, gain + worth);
            let net = gain - if is_rewrite_free { 0.0 } else { tail * surcharge };
            if net > best_gain {
                (best_gain, best_count) = (net, candidates.len());
            }
        }
        // If the host will compact anyway, its summary is better made from whole results.
        let compacts_anyway = limit.is_some_and(|limit| context - freed > limit * SHARE_OF_LIMIT);
        candidates.truncate(if compacts_anyway { 0 } else { best_count });
        candidates
    }

    /// The draft of the summary of `record`, if it may be retired and could then be retrieved.
    fn draft<'a>(&'a self, record: &'a Record) -> Option<&'a Draft> {
        let original = match &record.original {
            _ if record.stage != Stage::Retirable => return None,
            Some(id) => self.held.store.get(id)?,
            None => &record.shown,
        };
        Some(record.draft.get_or_init(|| Draft::new(&record.call, &record.shown, original)))
    }

    fn carry_out(&mut self, candidate: &Candidate, cx: &mut Context) -> Option<Replacement> {
        let held = &mut self.held;
        let record = &held.history.records()[candidate.index];
        let (call, bytes_before) = (record.call.id.clone()?, record.shown.len());
        let id = record.original.clone().or_else(|| held.store.insert(&record.shown, held.history.offered_ids()))?;
        let text = record.draft.get()?.write(held.history.named(), &id);
        if text.len() >= bytes_before {
            return None;
        }
        held.history.retire(candidate.index, &text, id);
        held.meters.rewrite_from(candidate.position);
        held.stats.retired.add_one(bytes_before, text.len());
        held.stats.expected_retrieval_cost = held.stats.expected_retrieval_cost.saturating_add(candidate.risk as u64);
        cx.emit(Event::Retired { call: call.clone(), bytes_before, bytes_after: text.len() });
        Some(Replacement { id: call, text })
    }
}
