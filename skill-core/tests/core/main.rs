//! Tests of `skill-core` through its public API.
