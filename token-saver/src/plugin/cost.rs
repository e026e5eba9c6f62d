//! The cost model, which the decision to retire and the statistics share.
//!
//! Every request sends the whole context again. A provider keeps a *prompt cache* of the previous request, and charges
//! little for the part up to the first byte that differs, and more for all that follows. Costs are counted in uncached
//! input tokens: a cost of 100 is the price of 100 such tokens.

use serde::{Deserialize, Serialize};
use skill_core::{Prices, Request};

/// A rough rule for English and code.
pub(super) const BYTES_PER_TOKEN: usize = 4;
/// The tokens that the model writes to call one of the saver's tools.
const CALL_TOKENS: f64 = 60.0;

pub(super) fn tokens(bytes: usize) -> f64 {
    bytes as f64 / BYTES_PER_TOKEN as f64
}

/// What one token of each kind costs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rates {
    pub read: f64,
    pub write: f64,
    output: f64,
}

impl Rates {
    pub(super) fn of(request: &Request) -> Self {
        let is_price = |price: f64| price.is_normal() && price > 0.0;
        let prices = if is_price(request.prices.input) { request.prices } else { Prices::default() };
        // A provider that names no price for its cache charges for those tokens as for any others.
        let rate = |price: f64| Some(price / prices.input).filter(|&rate| is_price(rate)).unwrap_or(1.0);
        let write = rate(prices.cache_write);
        Self { read: rate(prices.cache_read).min(write), write, output: rate(prices.output) }
    }

    /// What it costs the model to retrieve `original` tokens in a context of `context`, and to carry them for `requests`.
    pub(super) fn retrieval(self, original: f64, context: f64, requests: f64) -> f64 {
        CALL_TOKENS * self.output + context * self.read + original * (self.write + requests * self.read)
    }
}

/// The input cost of a series of requests.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Meter {
    /// How many tokens at the start of the context the provider has in its cache.
    cached: u64,
    cost: u64,
}

impl Meter {
    fn request(&mut self, size: f64, rates: Rates) {
        let cached = size.min(self.cached as f64);
        self.charge(cached * rates.read + (size - cached) * rates.write);
        self.cached = size as u64;
    }

    fn charge(&mut self, cost: f64) {
        self.cost = self.cost.saturating_add(cost.round() as u64);
    }
}

/// The conversation as it is, beside the same conversation with no saver.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Meters {
    with: Meter,
    without: Meter,
    /// The bytes that the saver's tools have answered and that are still in the context.
    pub answered_bytes: usize,
}

impl Meters {
    /// Counts a request of `size` tokens, which would have had `size_without` with no saver. That is `None` if the
    /// request is only made because the model called the saver's tools.
    pub(super) fn request(&mut self, size: f64, size_without: Option<f64>, request: &Request) {
        let rates = Rates::of(request);
        if request.cache_is_cold {
            (self.with.cached, self.without.cached) = (0, 0);
        }
        self.with.request(size, rates);
        match size_without {
            Some(size) => self.without.request(size, rates),
            None => self.with.charge(CALL_TOKENS * rates.output),
        }
    }

    /// The saver has changed the context after its first `tokens`.
    pub(super) fn rewrite_from(&mut self, tokens: f64) {
        self.with.cached = self.with.cached.min(tokens as u64);
    }

    /// The host has rewritten the context, as it would have with no saver.
    pub(super) fn compact(&mut self) {
        (self.with.cached, self.without.cached, self.answered_bytes) = (0, 0, 0);
    }

    /// The costs so far, with the saver and without it.
    pub(super) fn costs(&self) -> (u64, u64) {
        (self.with.cost, self.without.cost)
    }
}
