//! Why a nest stays as it was. Each reason is the name and the text of a remark.

use std::fmt;

use crate::isl::Exhausted;
use crate::llvm::Instruction;
use crate::{contraction, opt_out};

#[derive(Clone, PartialEq, Debug)]
pub enum Reason {
    UnsupportedTarget,
    RestrictedRegisters,
    Sanitizer(&'static str),
    StrictFloatingPoint,
    Contraction,
    ConstantPower,
    VectorLibrary(String),
    OptedOut,
    Pragma(&'static str),
    SingleLoop,
    SeveralExits,
    ErrorOnData,
    UnsplittableEdge,
    Irreducible,
    Call(String),
    VolatileOrAtomic,
    UnsupportedInstruction(String),
    TooLarge(&'static str),
    ConflictingStride,
    NonAffineBound,
    NonAffineBranch,
    NonAffineSubscript,
    VariantBase,
    MixedElements(String),
    NoEffect,
    Infeasible,
    QuotaExhausted,
    AlreadyGood,
    Blocked(Blocker),
    Unprofitable,
    TooSmall,
    Overflow,
    IllegalSchedule(String),
}

/// What makes an innermost loop slow. The strings name arrays.
#[derive(Clone, PartialEq, Debug)]
pub enum Blocker {
    OrderedSum(Option<String>),
    Recurrence(Option<String>),
    Stride(String),
    OpaqueAccess,
    ScalarOperation,
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = |array: &Option<String>| {
            array.as_ref().map_or("a scalar".into(), |name| format!("'{name}'"))
        };
        f.write_str("the innermost loop ")?;
        match self {
            Self::OrderedSum(array) => {
                write!(f, "accumulates in {} in a fixed order", named(array))
            }
            Self::Recurrence(array) => write!(f, "has a recurrence through {}", named(array)),
            Self::Stride(array) => write!(f, "has a large stride in '{array}'"),
            Self::OpaqueAccess => f.write_str("has an access that is not affine"),
            Self::ScalarOperation => f.write_str("has a call or an operation with no vector form"),
        }
    }
}

pub const TOO_MUCH_CODE: Reason = Reason::TooLarge("instructions in its new version");

impl Reason {
    /// The remark's name, which is part of the public interface.
    pub fn name(&self) -> &'static str {
        match self {
            Self::UnsupportedTarget => "UnsupportedTarget",
            Self::RestrictedRegisters => "RestrictedRegisters",
            Self::Sanitizer(_) => "Sanitizer",
            Self::StrictFloatingPoint => "StrictFloatingPoint",
            Self::Contraction => "Contraction",
            Self::ConstantPower => "ConstantPower",
            Self::VectorLibrary(_) => "VectorLibrary",
            Self::OptedOut => "OptedOut",
            Self::Pragma(_) => "Pragma",
            Self::SingleLoop => "SingleLoop",
            Self::SeveralExits => "SeveralExits",
            Self::ErrorOnData => "ErrorOnData",
            Self::UnsplittableEdge => "UnsplittableEdge",
            Self::Irreducible => "Irreducible",
            Self::Call(_) => "Call",
            Self::VolatileOrAtomic => "VolatileOrAtomic",
            Self::UnsupportedInstruction(_) => "UnsupportedInstruction",
            Self::TooLarge(_) => "TooLarge",
            Self::ConflictingStride => "ConflictingStride",
            Self::NonAffineBound => "NonAffineBound",
            Self::NonAffineBranch => "NonAffineBranch",
            Self::NonAffineSubscript => "NonAffineSubscript",
            Self::VariantBase => "VariantBase",
            Self::MixedElements(_) => "MixedElements",
            Self::NoEffect => "NoEffect",
            Self::Infeasible => "Infeasible",
            Self::QuotaExhausted => "QuotaExhausted",
            Self::AlreadyGood => "AlreadyGood",
            Self::Blocked(_) | Self::Unprofitable => "Unprofitable",
            Self::TooSmall => "TooSmall",
            Self::Overflow => "Overflow",
            Self::IllegalSchedule(_) => "IllegalSchedule",
        }
    }

    pub fn at(self, instruction: Instruction) -> Rejection {
        Rejection { reason: self, at: Some(instruction) }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let fixed = match self {
            Self::UnsupportedTarget => "the target is not a 64-bit CPU that Ferrite knows",
            Self::RestrictedRegisters => {
                "the function may not use the vector registers: it is built without them, for SME, \
                 or with -fsplit-stack"
            }
            Self::StrictFloatingPoint => "the function uses the floating-point environment",
            Self::Contraction => contraction::REASON,
            Self::ConstantPower => {
                "an operand of pow may yet become a constant, and LLVM then rounds it otherwise"
            }
            Self::OptedOut => opt_out::REASON,
            Self::SingleLoop => "a single loop has nothing to reorder",
            Self::SeveralExits => "a loop has no single exit, as with a break, a return or a goto",
            Self::UnsplittableEdge => "it is entered by an asm goto or a computed goto",
            Self::ErrorOnData => {
                "an assertion or a throw depends on data, so no check can rule it out"
            }
            Self::Irreducible => "a jump leads into the middle of a cycle",
            Self::VolatileOrAtomic => "it has a volatile or atomic access",
            Self::NonAffineBound => {
                "a loop's end is not an affine function of the counters and of invariant values"
            }
            Self::NonAffineBranch => {
                "a branch on data controls a loop, is a switch, or mixes with other tests"
            }
            Self::NonAffineSubscript => {
                "a subscript is not an affine function of the counters and of invariant values"
            }
            Self::VariantBase => "an array's address is loaded or chosen inside the nest",
            Self::NoEffect => "it stores nothing",
            Self::Infeasible => "the run-time checks that it needs could never pass",
            Self::QuotaExhausted => "it needs more than the work quota for one nest",
            Self::Unprofitable => "another order would gain too little to pay for its checks",
            Self::AlreadyGood => {
                "it is already good: its innermost loops are contiguous and free to run in vectors"
            }
            Self::Blocked(why) => return write!(f, "{why}, and no other order is clearly faster"),
            Self::TooSmall => "its loops are too short to gain",
            Self::Overflow => "the new loop bounds could overflow",
            Self::Call(name) => {
                return write!(f, "it calls {name}, whose effects are not modelled");
            }
            Self::VectorLibrary(name) => {
                return write!(f, "it calls {name}, whose vector version gives other bits");
            }
            Self::UnsupportedInstruction(name) => {
                return write!(f, "it has an instruction that is not modelled: {name}");
            }
            Self::Sanitizer(name) => {
                return write!(f, "-fsanitize={name} needs the original's own accesses");
            }
            Self::Pragma(kind) => return write!(f, "a loop has its own '{kind}' pragma"),
            Self::TooLarge(what) => return write!(f, "it has too many {what}"),
            Self::ConflictingStride => "their stride is a multiple of 256 bytes",
            Self::MixedElements(array) => {
                return write!(
                    f,
                    "'{array}' is written, and accessed with mixed sizes or alignments"
                );
            }
            Self::IllegalSchedule(why) => return write!(f, "its new schedule is illegal: {why}"),
        };
        f.write_str(fixed)
    }
}

#[derive(Clone, Debug)]
pub struct Rejection {
    pub reason: Reason,
    /// The instruction to blame, if it is not the nest as a whole.
    pub at: Option<Instruction>,
}

pub type Result<T> = std::result::Result<T, Rejection>;

impl From<Reason> for Rejection {
    fn from(reason: Reason) -> Self {
        Self { reason, at: None }
    }
}

impl From<Exhausted> for Rejection {
    fn from(_: Exhausted) -> Self {
        Reason::QuotaExhausted.into()
    }
}
