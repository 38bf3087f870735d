//! One transfer that is split into an issue and a wait.

use super::offload::Offload;
use super::rejection::Stop;
use super::rise::Attempt;
use super::sink::Window;

pub struct Split {
    pub offload: Offload,
    /// From the latest to the earliest. Without any, the issue stays where the call was.
    pub attempts: Vec<Attempt>,
    pub above: Stop,
    pub window: Window,
    /// Whether it is issued where the call was, if no attempt has passed.
    pub sinks: bool,
}
