//! The `skillctl` command.

fn main() {}
