//! Runs a process to its end, its time limit or Ctrl-C, and leaves none of its children behind.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};

/// Only the end of a longer output is read.
const OUTPUT_READ: u64 = 32 << 20;
/// A process that prints more than this is looping, and is ended before it fills the disk.
const OUTPUT_LIMIT: u64 = 1 << 30;
const POLL: Duration = Duration::from_millis(3);

/// Set inside git hooks, these would point a test's own git commands at the user's repository.
const GIT_VARIABLES: [&str; 15] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Finished {
    /// `None` when it was ended for taking too long.
    pub status: Option<ExitStatus>,
    /// Both streams, in the order written.
    pub output: String,
}

/// Fails once Ctrl-C was pressed. From the first call on, the signal no longer ends the program
/// by itself, so that processes and scratch folders are cleaned up as the error passes.
pub fn check_interrupt() -> Result<()> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Refused only if the program that embeds this library handles the signal itself.
        let _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
    });
    ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
    Ok(())
}

pub fn run(mut command: Command, timeout: Duration) -> Result<Finished> {
    check_interrupt()?;
    // A file, unlike a pipe, cannot be held open by a process that a test left running.
    let mut log = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    for name in GIT_VARIABLES {
        command.env_remove(name);
    }
    let status = Group::spawn(command)?.wait(timeout, &log)?;

    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_READ)))?;
    log.take(OUTPUT_READ).read_to_end(&mut bytes)?;
    Ok(Finished { status, output: String::from_utf8_lossy(&bytes).into_owned() })
}

/// A process with all that it starts; dropping it ends them.
struct Group(Box<dyn ChildWrapper>);

impl Group {
    fn spawn(command: Command) -> Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        Ok(Self(command.spawn()?))
    }

    fn wait(mut self, timeout: Duration, log: &File) -> Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < timeout && log.metadata()?.len() < OUTPUT_LIMIT {
            check_interrupt()?;
            if let Some(status) = self.0.inner_mut().try_wait()? {
                return Ok(Some(status));
            }
            sleep(POLL);
        }
        Ok(None)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // An error means that every process has ended already.
        let _ = self.0.kill();
    }
}
