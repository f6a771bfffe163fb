pub struct Echo {
    /// From the gauge down to the surface of the feed.
    pub distance_mm: u32,
    pub strength: u8,
}

pub struct Silo {
    pub number: u8,
    /// What the gauge reads when the silo is empty.
    pub empty_mm: u32,
    /// What the gauge reads when the silo is full.
    pub full_mm: u32,
}

impl Silo {
    pub fn share(&self, echo: &Echo) -> u32 {
        let distance = echo.distance_mm.clamp(self.full_mm, self.empty_mm);
        (self.empty_mm - distance) * 100 / (self.empty_mm - self.full_mm)
    }
}
