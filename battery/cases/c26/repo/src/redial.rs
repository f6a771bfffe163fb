use std::time::Duration;

const FIRST_WAIT_MS: u64 = 250;
const MAX_ATTEMPTS: u32 = 8;

/// The waits between attempts to rejoin a room.
#[derive(Default)]
pub struct Redial {
    attempt: u32,
}

impl Iterator for Redial {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        if self.attempt == MAX_ATTEMPTS {
            return None;
        }
        self.attempt += 1;
        Some(Duration::from_millis(FIRST_WAIT_MS << (self.attempt - 1)))
    }
}
