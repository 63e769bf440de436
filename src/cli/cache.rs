//! The folder behind `--cache`: a file for each table, which is replaced whole and checked as it is read.
//!
//! A file is [`MAGIC`], an edition of 8 random bytes, and blocks, of which only the last is empty. A block is its
//! length in 8 bytes, its contents, and in 4 bytes the CRC-32 of the file's name and of all that is before, apart
//! from other checksums. Numbers have their lowest byte first.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crc32fast::Hasher;

use super::status;
use crate::engine::{Archive, Blocks, Digest, Edition};
use crate::error::{Error, ErrorKind, Result};

/// Each format has its own subfolder, so that several versions can share a cache.
const FORMAT: &str = "format-1";
const MAGIC: &[u8; 16] = b"grundy cache 1\r\n";
/// The subfolder in which files are written, before they are moved into place.
const DRAFTS: &str = "drafts";
/// A draft that has not been added to for this long was left by a run that was killed.
const ABANDONED: Duration = Duration::from_secs(600);

static IS_WRITING: AtomicBool = AtomicBool::new(false);

/// Whether to exit now would lose a save.
pub fn is_writing() -> bool {
    IS_WRITING.load(Ordering::Relaxed)
}

pub struct Folder {
    path: PathBuf,
    has_failed: Cell<bool>,
}

/// Why a file was not read to its end.
enum Trouble {
    Damaged,
    Unreadable(io::Error),
    Stopped(Error),
}

impl From<io::Error> for Trouble {
    fn from(cause: io::Error) -> Trouble {
        if cause.kind() == io::ErrorKind::UnexpectedEof {
            Trouble::Damaged
        } else {
            Trouble::Unreadable(cause)
        }
    }
}

impl Folder {
    /// Nothing is read or made until there is something worth saving or looking up.
    pub fn new(path: &Path) -> Folder {
        Folder { path: path.join(FORMAT), has_failed: Cell::new(false) }
    }

    fn file(&self, name: &Digest, extension: &str) -> PathBuf {
        let stem: String = name.iter().map(|byte| format!("{byte:02x}")).collect();
        self.path.join(stem).with_extension(extension)
    }

    fn report_failure(&self, verb: &str, cause: &dyn std::fmt::Display) {
        if !self.has_failed.replace(true) {
            warn(&format!("cannot {verb} the cache in {}: {cause}; the run goes on", self.path.display()));
        }
    }

    fn remove_abandoned_drafts(&self) {
        for draft in fs::read_dir(self.path.join(DRAFTS)).into_iter().flatten().flatten() {
            let age =
                draft.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(ABANDONED) {
                _ = fs::remove_file(draft.path());
            }
        }
    }
}

impl Archive for Folder {
    fn read(&self, name: &Digest, seen: Edition, visit: Blocks) -> Result<Edition> {
        let path = self.file(name, "table");
        match read_blocks(&path, name, seen, visit) {
            Ok(edition) => return Ok(Some(edition)),
            Err(Trouble::Stopped(error)) if error.kind != ErrorKind::Script => return Err(error),
            Err(Trouble::Unreadable(cause)) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(Trouble::Unreadable(cause)) => self.report_failure("read", &cause),
            Err(Trouble::Damaged | Trouble::Stopped(_)) => {
                warn(&format!("{} is damaged; what it lacks will be computed again", path.display()));
                self.remove(name);
            }
        }
        Ok(None)
    }

    fn write(&self, name: &Digest, produce: &mut dyn FnMut(Blocks) -> Result<()>) -> Edition {
        IS_WRITING.store(true, Ordering::Relaxed);
        self.remove_abandoned_drafts();
        let (edition, drafts) = (random_edition(), self.path.join(DRAFTS));
        let draft = drafts.join(format!("{edition:016x}"));
        let written = fs::create_dir_all(drafts)
            .and_then(|()| write_blocks(&draft, name, edition, produce))
            .and_then(|()| fs::rename(&draft, self.file(name, "table")));
        if let Err(cause) = &written {
            self.report_failure("write to", cause);
            _ = fs::remove_file(draft);
        }
        IS_WRITING.store(false, Ordering::Relaxed);
        written.is_ok().then_some(edition)
    }

    fn remove(&self, name: &Digest) {
        // Another run may have been first.
        _ = fs::remove_file(self.file(name, "table"));
    }

    fn refute(&self, text: &Digest) {
        if let Err(cause) =
            fs::create_dir_all(&self.path).and_then(|()| File::create(self.file(text, "refuted")))
        {
            warn(&format!(
                "cannot record the false claim in {}: {cause}; delete that folder",
                self.path.display()
            ));
        }
    }

    fn is_refuted(&self, text: &Digest) -> bool {
        self.file(text, "refuted").exists()
    }
}

/// Seeded by the system, so that runs which start together on several machines still differ.
fn random_edition() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}

fn checksum_of_header(name: &Digest, edition: u64) -> Hasher {
    let mut checksum = Hasher::new();
    [&name[..], MAGIC, &edition.to_le_bytes()].into_iter().for_each(|bytes| checksum.update(bytes));
    checksum
}

fn add_to_checksum(checksum: &mut Hasher, block: &[u8]) -> [u8; 4] {
    checksum.update(&(block.len() as u64).to_le_bytes());
    checksum.update(block);
    checksum.clone().finalize().to_le_bytes()
}

fn read_blocks(path: &Path, name: &Digest, seen: Edition, visit: Blocks) -> Result<u64, Trouble> {
    let mut file = BufReader::new(File::open(path)?);
    let size = file.get_ref().metadata()?.len();
    if read_bytes(&mut file)? != *MAGIC {
        return Err(Trouble::Damaged);
    }
    let edition = u64::from_le_bytes(read_bytes(&mut file)?);
    let (mut checksum, mut block) = (checksum_of_header(name, edition), Vec::new());
    while seen != Some(edition) {
        let len = u64::from_le_bytes(read_bytes(&mut file)?);
        if len > size {
            return Err(Trouble::Damaged);
        }
        block.resize(len as usize, 0);
        file.read_exact(&mut block)?;
        if read_bytes(&mut file)? != add_to_checksum(&mut checksum, &block) {
            return Err(Trouble::Damaged);
        }
        if block.is_empty() {
            break;
        }
        visit(&block).map_err(Trouble::Stopped)?;
    }
    Ok(edition)
}

fn read_bytes<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn write_blocks(
    path: &Path,
    name: &Digest,
    edition: u64,
    produce: &mut dyn FnMut(Blocks) -> Result<()>,
) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 18, File::create_new(path)?);
    file.write_all(&[&MAGIC[..], &edition.to_le_bytes()].concat())?;
    let mut checksum = checksum_of_header(name, edition);
    let mut write = |block: &[u8]| {
        let (len, sum) = ((block.len() as u64).to_le_bytes(), add_to_checksum(&mut checksum, block));
        [&len, block, &sum].into_iter().try_for_each(|bytes| file.write_all(bytes))
    };
    produce(&mut |block| write(block).map_err(|cause| Error::new(cause.to_string())))
        .map_err(|error| io::Error::other(error.to_string()))?;
    write(&[])?;
    file.flush()
}

fn warn(message: &str) {
    status::erase();
    _ = writeln!(io::stderr(), "grundy: {message}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_damage_goes_unnoticed_and_no_damaged_block_is_visited() {
        let (home, name, blocks) = (tempfile::tempdir().unwrap(), [7; 32], [&b"first"[..], b"second"]);
        let folder = Folder::new(home.path());
        folder.write(&name, &mut |write| blocks.into_iter().try_for_each(write)).unwrap();
        let path = folder.file(&name, "table");
        let is_intact = |bytes: &[u8], name| {
            fs::write(&path, bytes).unwrap();
            let mut expected = blocks.into_iter();
            let mut visit = |block: &[u8]| {
                assert_eq!(Some(block), expected.next());
                Ok(())
            };
            read_blocks(&path, name, None, &mut visit).is_ok()
        };
        let whole = fs::read(&path).unwrap();
        assert!(is_intact(&whole, &name) && !is_intact(&whole, &[8; 32]));
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(!is_intact(&flipped, &name) && !is_intact(&whole[..at], &name), "byte {at}");
        }
    }
}
