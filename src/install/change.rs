//! A change to one file, worked out in full before anything is written.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::file;

pub struct FileUpdate {
    pub file: PathBuf,
    before: Option<String>,
    /// Empty if the file is to go.
    after: String,
    /// Whether it is to be made executable.
    pub is_program: bool,
}

impl FileUpdate {
    /// `edit` gets the file's text, which is empty if there is no file.
    pub fn new(file: PathBuf, edit: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let refusal = || format!("nothing was written, because of {}", file.display());
        let bytes = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(refusal)?),
        };
        // The exact text where there is one, since all but our own lines must be written back as they are.
        let exact = bytes.as_deref().map(|bytes| str::from_utf8(bytes).map_err(|_| bytes));
        let before =
            exact.map(|text| text.map_or_else(|bytes| file::decode(bytes).into_owned(), String::from));
        let after = edit(before.as_deref().unwrap_or_default()).with_context(refusal)?;
        if exact.is_some_and(|text| text.is_err()) && before.as_ref() != Some(&after) {
            bail!("{}: it is not saved as UTF-8; save it so", refusal());
        }
        Ok(Self { file, before, after, is_program: false })
    }

    /// What the file will hold.
    pub fn text(&self) -> &str {
        &self.after
    }

    /// `create`, `update` or `remove`; none if the file is as it should be.
    pub fn action(&self) -> Option<&'static str> {
        match &self.before {
            before if before.as_deref().unwrap_or_default() == self.after => None,
            None => Some("create"),
            Some(_) if self.removes() => Some("remove"),
            Some(_) => Some("update"),
        }
    }

    pub fn apply(&self) -> Result<()> {
        self.write().with_context(|| format!("cannot write {}", self.file.display()))
    }

    fn removes(&self) -> bool {
        self.after.is_empty() && !self.file.is_symlink()
    }

    fn write(&self) -> Result<()> {
        if self.action().is_some() && self.removes() {
            fs::remove_file(&self.file)?;
            let made_for_it = self.file.ancestors().skip(1).take(2).take_while(|it| !it.ends_with("hooks"));
            made_for_it.map_while(|folder| fs::remove_dir(folder).ok()).for_each(drop);
            return Ok(());
        }
        if self.action().is_some() {
            file::write(&self.file, &self.after)?;
        }
        #[cfg(unix)]
        if self.is_program {
            fs::set_permissions(&self.file, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        Ok(())
    }
}
