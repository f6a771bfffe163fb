pub mod log;
pub mod silo;
pub mod status;
