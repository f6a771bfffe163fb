use crate::Flow;
use std::collections::HashMap;
use std::time::Duration;

const CEILING: Flow = Flow(200_000);

pub struct Programme {
    pub flow: Flow,
    pub length: Duration,
}

pub fn parse(form: &HashMap<String, String>) -> Result<Programme, String> {
    let number = |key: &str| -> Result<u32, String> {
        let text = form.get(key).ok_or(format!("{key} is missing"))?;
        text.parse().map_err(|_| format!("{key} must be a whole number"))
    };
    let flow = Flow(number("rate")?);
    if flow == Flow(0) || flow > CEILING {
        return Err("out of range".to_string());
    }
    let length = Duration::from_secs(u64::from(number("minutes")?) * 60);
    Ok(Programme { flow, length })
}
