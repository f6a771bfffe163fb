#[derive(Debug, Default, Clone)]
pub struct RoomOptions {
    pub title: String,
    pub capacity: Option<u32>,
    pub linger: Option<u32>,
}

impl RoomOptions {
    pub fn form(&self) -> Vec<(&'static str, String)> {
        let mut pairs = vec![("title", self.title.clone())];
        if let Some(n) = self.capacity {
            pairs.push(("capacity", n.to_string()));
        }
        if let Some(n) = self.linger {
            pairs.push(("linger", n.to_string()));
        }
        pairs
    }
}
