//! Runs a process to its end, its time limit or Ctrl-C, and leaves none of its children behind.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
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
    let status = ProcessGroup::spawn(command)?.wait(timeout, &log)?;

    let mut bytes = Vec::new();
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(OUTPUT_READ)))?;
    log.take(OUTPUT_READ).read_to_end(&mut bytes)?;
    Ok(Finished { status, output: String::from_utf8_lossy(&bytes).into_owned() })
}

/// A process with all that it starts; dropping it ends them.
struct ProcessGroup {
    leader: Box<dyn ChildWrapper>,
    _watcher: Option<Watcher>,
}

impl ProcessGroup {
    fn spawn(command: Command) -> Result<Self> {
        let mut watcher = Watcher::start();
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let leader = command.spawn()?;
        if let Some(input) = watcher.as_mut().and_then(|watcher| watcher.0.stdin.as_mut()) {
            // A watcher that has gone only leaves us without this safeguard.
            let _ = writeln!(input, "{}", leader.id());
        }
        Ok(Self { leader, _watcher: watcher })
    }

    fn wait(mut self, timeout: Duration, log: &File) -> Result<Option<ExitStatus>> {
        let start = Instant::now();
        while start.elapsed() < timeout && log.metadata()?.len() < OUTPUT_LIMIT {
            check_interrupt()?;
            if let Some(status) = self.leader.inner_mut().try_wait()? {
                return Ok(Some(status));
            }
            sleep(POLL);
        }
        Ok(None)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // An error means that every process has ended already.
        let _ = self.leader.kill();
    }
}

/// Ends a group if we are killed outright, which runs no code of ours but does close its input.
struct Watcher(Child);

impl Watcher {
    #[cfg(unix)]
    fn start() -> Option<Self> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r group && { read -r _; kill -s KILL -- "-$group"; }"#]);
        // In a group of its own, so that it outlives a signal to ours.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().ok().map(Self)
    }

    #[cfg(not(unix))]
    fn start() -> Option<Self> {
        None
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
