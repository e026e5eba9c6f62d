//! Makes tool results and tool lists smaller, and gets the original back.
