//! Telling without reading a file whether it has changed, and whether two paths may be one file.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

/// The coarsest file systems keep times to this, so a second write within it could leave a stamp as it was.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What the file system says of a file. It is the same by every path to that file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Unlike `modified`, this cannot be set back, as archives and `cp -p` do.
    changed: Option<SystemTime>,
    inode: u64,
}

impl Stamp {
    #[cfg(unix)]
    pub(super) fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let since_epoch = Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32);
        let changed = SystemTime::UNIX_EPOCH.checked_add(since_epoch);
        Self { size: metadata.len(), modified: metadata.modified().ok(), changed, inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok(), changed: metadata.created().ok(), inode: 0 }
    }

    /// Whether any write after `now` is sure to give the file another stamp.
    pub(super) fn is_settled(&self, now: SystemTime) -> bool {
        self.changed
            .max(self.modified)
            .and_then(|latest| now.duration_since(latest).ok())
            .is_some_and(|age| age > CLOCK_STEP)
    }
}
