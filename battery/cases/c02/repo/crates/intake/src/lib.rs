pub struct Row {
    pub lot: String,
    pub kg: u32,
    pub rest: Vec<u32>,
}

/// Reads one line of the mill's semicolon-separated file.
pub fn parse(line: &str) -> Option<Row> {
    let mut cells = line.trim().split(';');
    let lot = cells.next()?.to_string();
    let kg = cells.next()?.parse().ok()?;
    let rest = cells.map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
    Some(Row { lot, kg, rest })
}
