//! What blocks a slot. Each reason is the name and the text of a remark.

use std::fmt;

use crate::llvm::Instruction;
use crate::{contraction, opt_out};

#[derive(Clone, Copy)]
pub enum Reason {
    OptedOut,
    Escapes,
    ReturnsTwice,
    /// With the number of loads that it blocks.
    Overwritten(usize),
    VolatileOrAtomic,
    Contraction,
    WorkLimit,
}

pub struct SlotRejection {
    pub slot: Instruction,
    pub reason: Reason,
    pub culprit: Instruction,
}

impl Reason {
    /// The remark's name, which is part of the public interface.
    pub fn name(self) -> &'static str {
        match self {
            Self::OptedOut => "OptedOut",
            Self::Escapes => "Escapes",
            Self::ReturnsTwice => "ReturnsTwice",
            Self::Overwritten(_) => "Overwritten",
            Self::VolatileOrAtomic => "VolatileOrAtomic",
            Self::Contraction => "Contraction",
            Self::WorkLimit => "WorkLimit",
        }
    }
}

impl fmt::Display for SlotRejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let culprit = self.culprit.description();
        match self.reason {
            Reason::OptedOut => f.write_str(opt_out::REASON),
            Reason::Escapes => write!(f, "its address escapes through {culprit}"),
            Reason::ReturnsTwice => write!(f, "{culprit} can return twice"),
            Reason::Overwritten(1) => write!(f, "{culprit} may overwrite what 1 load reads"),
            Reason::Overwritten(loads) => {
                write!(f, "{culprit} may overwrite what {loads} loads read")
            }
            Reason::VolatileOrAtomic => write!(f, "{culprit} is volatile or atomic"),
            Reason::Contraction => write!(f, "{}: {culprit}", contraction::REASON),
            Reason::WorkLimit => {
                f.write_str("the function needs more work than -ferrite-constants-limit allows")
            }
        }
    }
}
