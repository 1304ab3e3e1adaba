//! Writes a file whole or not at all.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Writes beside `path` and renames into place, so that neither a full disk nor a second run
/// leaves half a file. Folders are made, permissions are kept, and a link is followed.
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let (path, contents) = (path.as_ref(), contents.as_ref());
    match fs::metadata(path) {
        // A pipe or a terminal cannot be replaced, and has nothing to lose.
        Ok(old) if !old.is_file() => fs::write(path, contents),
        Ok(old) if old.permissions().readonly() => {
            Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Ok(old) => replace(&fs::canonicalize(path)?, contents, Some(old.permissions())),
        Err(_) => replace(&std::path::absolute(path)?, contents, None),
    }
}

fn replace(path: &Path, contents: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    // Made like any new file, since a temporary one would be readable by its owner alone.
    let mut draft =
        tempfile::Builder::new().prefix(".testfirst-").make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file_mut().write_all(contents)?;
    draft.as_file().sync_all()?;
    // Unlike `persist`, this also works on Windows while another run is reading the old file.
    fs::rename(draft.into_temp_path(), path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_never_sees_part_of_a_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/page.html");
        write(&path, [0; 1 << 16]).unwrap();
        std::thread::scope(|scope| {
            for byte in 1..4 {
                let path = &path;
                scope.spawn(move || (0..5).for_each(|_| write(path, [byte; 1 << 16]).unwrap()));
            }
            for _ in 0..200 {
                let seen = fs::read(&path).unwrap();
                assert!(seen == [seen[0]; 1 << 16]);
            }
        });
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("AGENTS.md"), folder.path().join("CLAUDE.md"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("AGENTS.md", &link).unwrap();
        write(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o440)).unwrap();
        assert_eq!(write(&file, "newer").unwrap_err().kind(), ErrorKind::PermissionDenied);
    }
}
