//! What the front end is asked for.

use crate::llvm::{Analyses, LoopForest};
use crate::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Optimize,
    /// The same, but a branch on data may be presumed to lead to its loops.
    Presume,
    /// Keeps the statements that forwarding has left without a reader.
    ShowForwarding,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub analyses: Analyses,
    pub forest: &'a LoopForest,
    pub options: &'a Options,
    pub purpose: Purpose,
}
