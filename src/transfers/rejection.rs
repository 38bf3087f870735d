//! Why a transfer stays a plain call, and what ends a window. Each has its words in a remark.

use std::fmt;

use crate::llvm::Instruction;
use crate::{generated, opt_out};

#[derive(Clone)]
pub enum TransferRejection {
    UnsupportedTarget,
    OptedOut,
    Nowait,
    UnknownArrays(&'static str),
    Mapper,
    UnknownFlags(i64),
    NonContiguous,
    DevicePointer,
    Always,
    Descriptor,
    Small,
    NoWork { above: Stop, below: Option<Stop> },
}

impl TransferRejection {
    /// The remark's name, which is part of the public interface.
    pub fn name(&self) -> &'static str {
        match self {
            Self::UnsupportedTarget => "UnsupportedTarget",
            Self::OptedOut => "OptedOut",
            Self::Nowait => "Nowait",
            Self::UnknownArrays(_) => "UnknownArrays",
            Self::Mapper => "Mapper",
            Self::UnknownFlags(_) => "UnknownFlags",
            Self::NonContiguous => "NonContiguous",
            Self::DevicePointer => "DevicePointer",
            Self::Always => "Always",
            Self::Descriptor => "Descriptor",
            Self::Small => "Small",
            Self::NoWork { .. } => "NoWork",
        }
    }
}

impl fmt::Display for TransferRejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnsupportedTarget => f.write_str(
                "the host is freestanding, or not the system that the plugin was built for",
            ),
            Self::OptedOut => f.write_str(opt_out::REASON),
            Self::Nowait => f.write_str("it is asynchronous already"),
            Self::UnknownArrays(what) => write!(f, "its {what} could not be recovered"),
            Self::Mapper => f.write_str("it has a user-defined mapper"),
            Self::UnknownFlags(flags) => write!(f, "it has unknown map flags {flags:#x}"),
            Self::NonContiguous => f.write_str("a section is not contiguous"),
            Self::DevicePointer => f.write_str("the host needs its device address at once"),
            Self::Always => {
                f.write_str("a map clause says 'always', so the launch would copy again")
            }
            Self::Descriptor => f.write_str("the launch would copy an array's descriptor again"),
            Self::Small => f.write_str("it copies too little to pay for a thread"),
            Self::NoWork { above, below } => {
                write!(f, "there is no host work to overlap; the issue stops at {above}")?;
                below.iter().try_for_each(|stop| write!(f, "; the wait stops at {stop}"))
            }
        }
    }
}

/// The instruction that an issue or a wait cannot pass.
#[derive(Clone, PartialEq)]
pub struct Stop {
    pub at: Instruction,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    UnknownCall,
    Pool,
    Synchronization,
    Transfer,
    Launch,
    /// It touches this entry's bytes.
    Touches(usize),
    /// It may touch them, and no test at run time could tell, or would be worth it.
    MayTouch(usize),
    /// It computes an argument, of this entry if of any.
    Argument(Option<usize>),
    MayNotReach,
    MayThrow,
    TopOfLoop,
    Start,
    End,
    Limit,
}

impl Cause {
    pub fn at(self, at: Instruction) -> Stop {
        Stop { at, cause: self }
    }

    /// The entry that is in the way, where the others might pass.
    pub fn entry(self) -> Option<usize> {
        match self {
            Self::Touches(entry) | Self::MayTouch(entry) => Some(entry),
            Self::Argument(entry) => entry,
            _ => None,
        }
    }
}

/// Whether it calls one of Ferrite's own helpers.
fn is_residencys(call: Instruction) -> bool {
    call.callee().is_some_and(|callee| callee.name().starts_with("ferrite"))
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let what = self.at.description();
        let line = self.at.place().suffix();
        match self.cause {
            Cause::UnknownCall
                if self.at.callee().is_some_and(generated::is_generated)
                    && !is_residencys(self.at) =>
            {
                write!(f, "an optimized loop nest{line}, whose accesses have no known bounds")
            }
            Cause::UnknownCall if is_residencys(self.at) => {
                write!(f, "a use of arrays that stay on the device{line}")
            }
            Cause::UnknownCall => write!(f, "{what}, whose effects are unknown"),
            Cause::Pool => write!(f, "{what}, which may hand out memory that was in use"),
            Cause::Synchronization => write!(f, "a volatile or atomic access{line}"),
            Cause::Transfer => write!(f, "another transfer{line}"),
            Cause::Launch => write!(f, "a kernel launch{line}"),
            Cause::Touches(_) => write!(f, "{what}, which touches the mapped data"),
            Cause::MayTouch(_) => write!(f, "{what}, which may touch the mapped data"),
            Cause::Argument(_) => write!(f, "{what}, which gives it an argument"),
            Cause::MayNotReach => write!(f, "a branch{line} from which it is not sure to run"),
            Cause::MayThrow => write!(f, "{what}, which may throw"),
            Cause::TopOfLoop => write!(f, "the top of its loop{line}"),
            Cause::Start => f.write_str("the function's start"),
            Cause::End => write!(f, "the function's end{line}"),
            Cause::Limit => write!(f, "{what}, which is past a work limit"),
        }
    }
}
