use intake::Row;

pub struct Bale {
    pub lot: String,
    pub kg: u32,
    pub grade: Option<u32>,
}

impl From<Row> for Bale {
    fn from(row: Row) -> Self {
        Bale { lot: row.lot, kg: row.kg, grade: row.rest.first().copied() }
    }
}

impl Bale {
    pub fn json(&self) -> String {
        let last = self.grade.map_or("null".to_string(), |n| n.to_string());
        format!("{{\"lot\":{:?},\"kg\":{},\"grade\":{}}}", self.lot, self.kg, last)
    }
}
