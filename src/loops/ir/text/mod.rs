//! SCoPs, schedules and code as text. The first two parse back, so that tests can be written in it.

mod code;
#[cfg(test)]
mod parse;
mod print;
#[cfg(test)]
mod tests;

pub use code::Listing;
#[cfg(test)]
pub use parse::{parse_schedule, parse_scop};
pub use print::ScheduleText;
