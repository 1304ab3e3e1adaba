//! The exit status of a command that gave an answer. An error is status 2.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Answered = 0,
    /// The answer is that a check failed.
    Failed = 1,
}

impl Exit {
    pub fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Answered }
    }
}
