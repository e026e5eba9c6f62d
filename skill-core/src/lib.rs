//! Skills, the traits and the hook context that the skill-orchestrator crates share.
