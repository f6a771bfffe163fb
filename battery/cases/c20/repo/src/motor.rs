use crate::Flow;
use std::time::Duration;

const NANOLITRES_PER_STEP: u64 = 250;
const MICROSECONDS_PER_HOUR: u64 = 3_600_000_000;

/// The pause between two steps of the plunger.
pub fn step_interval(flow: Flow) -> Duration {
    let nanolitres_per_hour = u64::from(flow.0) * 1_000;
    Duration::from_micros(MICROSECONDS_PER_HOUR * NANOLITRES_PER_STEP / nanolitres_per_hour)
}
