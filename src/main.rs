//! Runs the command line on a thread with a large stack.

use std::process::ExitCode;
use std::{panic, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Windows gives the main thread 1 MiB, which a SQL sum of 60 terms overflows.
const STACK_BYTES: usize = 16 << 20;

fn main() -> ExitCode {
    let work = thread::Builder::new().stack_size(STACK_BYTES).spawn(testfirst::cli::main);
    work.expect("a thread can start").join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}
