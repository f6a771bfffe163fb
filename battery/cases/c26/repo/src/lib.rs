mod redial;
mod room;

pub use redial::Redial;
pub use room::RoomOptions;

pub const DEFAULT_ENDPOINT: &str = "https://huddle.example.com";
