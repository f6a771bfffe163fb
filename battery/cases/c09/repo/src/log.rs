/// How much is written to the journal.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Level {
    Debug,
    Info,
    Warn,
}

pub struct Logger {
    /// Messages below this level are dropped.
    pub level: Level,
}

impl Logger {
    pub fn write(&self, level: Level, message: &str) {
        if level >= self.level {
            eprintln!("{level:?}: {message}");
        }
    }
}
