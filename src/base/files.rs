//! Writing a file so that its name never shows a part of it: first as a draft, which is then renamed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// A new file, which is removed unless it is [published](publish).
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened here so that the umask decides who may read it, as it does for any file.
    tempfile::Builder::new().prefix(".grundy-").make_in(folder, |path| File::create_new(path))
}

/// Renames a draft once all of it is on the disk.
pub fn publish(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    publish_after(close, draft, path)
}

fn publish_after(close: fn(File) -> io::Result<()>, draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let (file, name) = draft.into_parts();
    match file.sync_all() {
        // Some file systems cannot sync.
        Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {}
        synced => synced?,
    }
    close(file)?;
    Ok(name.persist(path)?)
}

/// NFS may report a full disk only here, and dropping a file ignores that.
#[cfg(unix)]
fn close(file: File) -> io::Result<()> {
    let descriptor = std::os::fd::IntoRawFd::into_raw_fd(file);
    // SAFETY: the descriptor is open, and nothing else owns it.
    if unsafe { libc::close(descriptor) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(unix))]
fn close(_: File) -> io::Result<()> {
    Ok(())
}

/// As `fs::write`, but a failure leaves the old file as it was.
pub fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let permissions = match fs::metadata(path) {
        // A pipe or a device must stay what it is.
        Ok(old) if !old.is_file() => return fs::write(path, contents),
        // A rename alone would replace a file that may not be written.
        Ok(old) => File::options().write(true).open(path).map(|_| Some(old.permissions()))?,
        Err(cause) if cause.kind() == ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let path = behind_links(path);
    let mut draft = draft_in(path.parent().unwrap_or(Path::new("")))?;
    // A file system that has no permissions may refuse them.
    _ = permissions.map(|permissions| draft.as_file().set_permissions(permissions));
    draft.as_file_mut().write_all(contents)?;
    publish(draft, &path)
}

/// Where symbolic links lead, be there a file or not.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS + 1).last().unwrap_or_default()
}

/// Tells one regular file from another, whatever their names. To open anything else might wait for ever.
pub fn identity(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_old_file_stays(publish: impl FnOnce(NamedTempFile, &Path) -> io::Result<()>) {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("table");
        replace(&path, b"good").unwrap();
        assert!(publish(draft_in(home.path()).unwrap(), &path).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"good");
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_draft_that_fails_at_close_replaces_nothing() {
        assert_old_file_stays(|draft, path| {
            publish_after(|_| Err(ErrorKind::StorageFull.into()), draft, path)
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_draft_that_fails_to_sync_replaces_nothing() {
        use std::os::unix::fs::OpenOptionsExt;
        assert_old_file_stays(|draft, path| {
            let name = draft.into_temp_path();
            // Such a descriptor can be closed, but not synced.
            let file = File::options().read(true).custom_flags(libc::O_PATH).open(&name).unwrap();
            publish(NamedTempFile::from_parts(file, name), path)
        });
    }
}
