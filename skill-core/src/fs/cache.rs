//! Files that spare a later process some work, and that can be lost without harm.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bytemuck::Pod;
use foldhash::HashSet;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::MIB;

/// Fewer items are worked out too quickly to be worth a file, even for a hook, which starts afresh at each prompt.
const MIN_ITEMS: usize = 5;
/// Of each kind, the files used last are kept while they fit both of these, and the very last always.
const MAX_FILES: usize = 4;
const MAX_BYTES: u64 = 256 * MIB;
/// Small enough to stay in the processor's cache from being read to being hashed.
const BUFFER_BYTES: usize = 128 << 10;

/// A number that changes whenever the calling crate could compute something else, so nobody has to remember to change it.
///
/// It covers the crate's own source, through the hash that its `build.rs` makes. It covers its dependencies and the
/// compiler through the id of a type: Cargo gives a crate a new identity when any of those changes.
#[doc(hidden)]
#[macro_export]
macro_rules! revision {
    () => {{
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        struct InThisCrate;
        BuildHasherDefault::<DefaultHasher>::new()
            .hash_one((env!("SOURCE_HASH"), std::any::TypeId::of::<InThisCrate>()))
    }};
}

/// A folder that keeps what was worked out from skills, so that only new and changed ones cost that work again.
///
/// A file holds the results for a list of items. Each item is known by a key, a hash of all that its result depends
/// on. No answer depends on a cache: a file that is missing, damaged or from other code is passed over, and so is a
/// failure to write one. Processes may share the folder. It keeps at most four files of each kind, and none for fewer
/// than five items.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: PathBuf,
}

/// One kind of file in a [`Cache`].
#[derive(Debug, Clone, Copy)]
pub struct CacheKind<'a> {
    folder: &'a Path,
    kind: &'static str,
    revision: u64,
}

impl Cache {
    /// A cache in `folder`, which should hold nothing else. Nothing is created before the first save.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The files of one `kind`, which is a word. `revision` must change with the code that fills them; see [`revision!`].
    ///
    /// [`revision!`]: crate::revision
    pub fn shelf(&self, kind: &'static str, revision: u64) -> CacheKind<'_> {
        // Arrays are saved as they lie in memory.
        let machine = [crate::revision!(), size_of::<usize>() as u64];
        CacheKind { folder: &self.folder, kind, revision: xxh3_64_with_seed(bytemuck::bytes_of(&machine), revision) }
    }
}

impl CacheKind<'_> {
    /// The file that has the most of `keys`: its own keys, and what `read` makes of the rest. A damaged file is found
    /// out only after `read` has run.
    pub fn load<T>(&self, keys: &[u64], read: impl FnOnce(&mut CacheReader) -> io::Result<T>) -> Option<(Vec<u64>, T)> {
        if keys.len() < MIN_ITEMS {
            return None;
        }
        let (its_keys, mut reader) = CacheReader::open(&self.path(keys)).or_else(|| self.nearest(keys))?;
        let loaded = read(&mut reader).ok()?;
        let checksum = reader.hasher.digest();
        reader.exactly::<u64, 1>().ok().filter(|&saved| saved == [checksum])?;
        // This marks the file as used. Windows sets a time only through a handle that may write.
        File::options().write(true).open(&reader.path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some((its_keys, loaded))
    }

    fn nearest(&self, keys: &[u64]) -> Option<(Vec<u64>, CacheReader)> {
        let wanted: HashSet<_> = keys.iter().collect();
        let files = self.latest_first(&self.prefix()).into_iter().filter_map(|(path, _)| CacheReader::open(&path));
        let counted = files.map(|file| (file.0.iter().filter(|key| wanted.contains(key)).count(), file));
        Some(counted.filter(|&(shared, _)| shared > 0).max_by_key(|&(shared, _)| shared)?.1)
    }

    /// Saves what `write` writes as the file for `keys`, and deletes those that were used longest ago.
    pub fn save(&self, keys: &[u64], write: impl FnOnce(&mut CacheWriter) -> io::Result<()>) {
        if keys.len() < MIN_ITEMS || self.write(keys, write).is_err() {
            return;
        }
        let mut bytes = 0;
        for (older, (path, size)) in self.latest_first(&format!("{}-", self.kind)).into_iter().enumerate() {
            bytes += size;
            if older > 0 && (older >= MAX_FILES || bytes > MAX_BYTES) {
                fs::remove_file(path).ok();
            }
        }
    }

    /// There is no wait for the disk: the checksum tells if a crash tore the file.
    fn write(&self, keys: &[u64], write: impl FnOnce(&mut CacheWriter) -> io::Result<()>) -> io::Result<()> {
        fs::create_dir_all(self.folder)?;
        // People keep their settings folders in git.
        let ignore = self.folder.join(".gitignore");
        if ignore.metadata().map_or(true, |metadata| metadata.len() == 0) {
            fs::write(ignore, "*\n")?;
        }
        // Named so that one left by a killed process is deleted in its turn.
        let partial = tempfile::Builder::new().prefix(&format!("{}-partial", self.kind)).tempfile_in(self.folder)?;
        let mut writer = CacheWriter { file: BufWriter::with_capacity(BUFFER_BYTES, partial), hasher: Xxh3::new() };
        writer.array(keys)?;
        write(&mut writer)?;
        writer.array(&[writer.hasher.digest()])?;
        writer.file.into_inner()?.persist(self.path(keys))?;
        Ok(())
    }

    fn prefix(&self) -> String {
        format!("{}-{:016x}", self.kind, self.revision)
    }

    fn path(&self, keys: &[u64]) -> PathBuf {
        self.folder.join(format!("{}-{:016x}", self.prefix(), xxh3_64_with_seed(bytemuck::cast_slice(keys), 0)))
    }

    /// The path and size of each file whose name starts with `prefix`, by when they were last saved or loaded.
    fn latest_first(&self, prefix: &str) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()));
        let mut files: Vec<_> = ours.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
        files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        files.into_iter().filter(|(_, it)| it.is_file()).map(|(path, metadata)| (path, metadata.len())).collect()
    }
}

/// Writes the arrays of a [`Cache`]'s file.
pub struct CacheWriter {
    file: BufWriter<NamedTempFile>,
    hasher: Xxh3,
}

impl CacheWriter {
    /// Writes `items`, and how many they are.
    pub fn array<T: Pod>(&mut self, items: &[T]) -> io::Result<()> {
        for bytes in [&size_of_val(items).to_ne_bytes(), bytemuck::cast_slice(items)] {
            self.hasher.update(bytes);
            self.file.write_all(bytes)?;
        }
        Ok(())
    }
}

/// Reads back what a [`CacheWriter`] wrote, in the same order and with the same types.
pub struct CacheReader {
    path: PathBuf,
    file: BufReader<File>,
    /// No array is longer than this, whatever a damaged length says.
    left: u64,
    hasher: Xxh3,
}

impl CacheReader {
    /// The keys of the file at `path`, and a reader of the rest.
    fn open(path: &Path) -> Option<(Vec<u64>, Self)> {
        let left = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        let file = BufReader::with_capacity(BUFFER_BYTES, File::open(path).ok()?);
        let mut reader = Self { path: path.to_owned(), file, left, hasher: Xxh3::new() };
        Some((reader.array().ok()?, reader))
    }

    /// Reads the next array.
    pub fn array<T: Pod>(&mut self) -> io::Result<Vec<T>> {
        let mut size = 0_usize;
        self.fill(bytemuck::bytes_of_mut(&mut size))?;
        let left = self.left.checked_sub(size as u64).filter(|_| size.is_multiple_of(size_of::<T>()));
        self.left = left.ok_or(io::ErrorKind::InvalidData)?;
        let mut items = bytemuck::zeroed_vec(size / size_of::<T>().max(1));
        self.fill(bytemuck::cast_slice_mut(&mut items))?;
        Ok(items)
    }

    /// Reads an array that must have `N` items.
    pub fn exactly<T: Pod, const N: usize>(&mut self) -> io::Result<[T; N]> {
        self.array()?.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        for chunk in bytes.chunks_mut(BUFFER_BYTES) {
            self.file.read_exact(chunk)?;
            self.hasher.update(chunk);
        }
        Ok(())
    }
}
