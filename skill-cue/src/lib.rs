//! Finds the Agent Skill that fits a prompt: search, cues and gates.
