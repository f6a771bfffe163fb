use crate::Flow;
use std::time::Duration;

pub fn top_line(flow: Flow) -> String {
    format!("{}.{:03} mL/h", flow.0 / 1_000, flow.0 % 1_000)
}

pub fn bottom_line(left: Duration) -> String {
    let minutes = left.as_secs() / 60;
    format!("{}:{:02} left", minutes / 60, minutes % 60)
}
