pub mod display;
pub mod motor;
pub mod programme;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Flow(pub u32);
