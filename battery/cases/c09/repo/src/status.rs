use crate::silo::{Echo, Silo};

pub fn json(silo: &Silo, echo: &Echo) -> String {
    let fields = [
        ("silo", u32::from(silo.number)),
        ("level", silo.share(echo)),
        ("signal", u32::from(echo.strength)),
    ];
    let pairs: Vec<String> = fields.iter().map(|(k, v)| format!("\"{k}\":{v}")).collect();
    format!("{{{}}}", pairs.join(","))
}
