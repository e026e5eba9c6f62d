//! Searching the scope first, and outside it when that is not enough.

use super::Context;
use crate::{Error, Hit, Query, Router, SkillId, Tier};

type Method = fn(&(dyn Router + 'static), &Query<'_>) -> Result<Vec<Hit>, Error>;

/// The most hits that a fallback brings from outside the scope, so that the scope keeps its say.
const MAX_FALLBACK_HITS: usize = 3;

/// Finding skills for the model. No hit is manual-only, and every hit [may be loaded](Context::may_load). Each method
/// fails if the router does.
impl Context {
    /// [Searches](Router::search) the scope. Unless that finds a strong match, skills from outside the scope that
    /// score higher than any inside it come first.
    pub fn search(&mut self, query: Query<'_>) -> Result<Vec<Hit>, Error> {
        self.scope_first(query, Router::search).inspect(|_| self.report_warning(query))
    }

    /// [Routes](Router::route) a prompt, with the same fallback as [`search`](Self::search).
    pub fn route(&mut self, query: Query<'_>) -> Result<Vec<Hit>, Error> {
        self.scope_first(query, Router::route).inspect(|_| self.report_warning(query))
    }

    /// Searches all skills alike, whatever the scope.
    #[doc(hidden)]
    pub fn search_everywhere(&mut self, query: Query<'_>) -> Result<Vec<Hit>, Error> {
        let hits = self.rank(query, |_| true, Router::search)?;
        self.report_warning(query);
        Ok(self.offer_all(hits))
    }

    /// The visible hits that `admits` lets through. They are checked again, in case the router ignores its filter.
    fn rank(&self, query: Query<'_>, admits: impl Fn(SkillId) -> bool, method: Method) -> Result<Vec<Hit>, Error> {
        let allowed = |skill| self.is_visible(skill) && admits(skill) && (query.filter)(skill);
        let mut hits = method(&*self.services.router, &query.filter(&allowed))?;
        hits.retain(|hit| hit.skill.index() < self.library().len() && allowed(hit.skill));
        hits.truncate(query.limit);
        Ok(hits)
    }

    fn scope_first(&mut self, query: Query<'_>, method: Method) -> Result<Vec<Hit>, Error> {
        let rank_side = |inside, limit| self.rank(query.limit(limit), |skill| self.in_scope(skill) == inside, method);
        let inside = rank_side(true, query.limit)?;
        if self.preferred().is_none() || inside.first().is_some_and(|best| best.tier == Tier::Strong) {
            return Ok(inside);
        }
        let mut hits = rank_side(false, query.limit.min(MAX_FALLBACK_HITS))?;
        hits.retain(|hit| inside.first().is_none_or(|best| hit.score > best.score));
        hits.extend(inside);
        hits.truncate(query.limit);
        Ok(self.offer_all(hits))
    }

    fn report_warning(&mut self, query: Query<'_>) {
        if let Some(warning) = self.services.router.warning(&query.filter(&|skill| self.is_visible(skill))) {
            self.warn(warning);
        }
    }

    fn offer_all(&mut self, hits: Vec<Hit>) -> Vec<Hit> {
        hits.iter().for_each(|hit| self.offer(hit.skill));
        hits
    }
}
