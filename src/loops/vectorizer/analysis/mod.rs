//! From an iteration to a [`Plan`]: its forms, its divergence, its dependences and its phases.

mod accesses;
mod alternatives;
mod bands;
mod covers;
mod dependences;
mod distances;
mod divergence;
mod extrema;
mod footprints;
pub mod forms;
mod hulls;
mod mirrors;
mod needs;
mod patterns;
mod phases;
mod plan;
mod privates;
mod ramps;
mod ranges;
mod recurrences;
mod retreats;
mod sinking;
mod sums;
mod trips;
mod watches;

pub use accesses::Access;
pub use extrema::Extremum;
pub use footprints::Footprint;
pub use patterns::{Pattern, Run, dense_factor, pieces, varies};
pub use phases::{Mode, mode};
pub use plan::Plan;
pub use privates::Private;
pub use ramps::Ramp;
pub use recurrences::Recurrence;
pub use sums::{Sum, adds_to, neutral};
pub use watches::Watch;
