//! Why a loop stays scalar.

use std::fmt::{self, Display, Formatter};

use crate::llvm::{Instruction, Place};
use crate::loops::detect::is_own_call;
use crate::loops::rejection::{Reason, Rejection};

pub enum Obstacle {
    /// What would stop the loop optimizer too.
    General(Reason, Option<Place>),
    Uncountable,
    EarlyExit(Place),
    /// One iteration may use what another has written.
    Dependence {
        variable: Option<String>,
        write: Place,
        other: Place,
    },
    EscapingLocal(Place),
    /// Two arrays that were taken to be apart cannot be checked to be.
    MayOverlap,
    /// With the gain that was modelled.
    Unprofitable(f64),
    LeftToLlvm,
    /// It has new code inside, or is about to vanish.
    AlreadyDone,
}

pub type Result<T> = std::result::Result<T, Obstacle>;

impl Obstacle {
    pub fn unsupported(instruction: Instruction) -> Self {
        let reason = match instruction.is_call() {
            true if is_own_call(instruction) => return Self::AlreadyDone,
            true => Reason::Call(instruction.callee_description()),
            false => Reason::UnsupportedInstruction(instruction.mnemonic()),
        };
        reason.at(instruction).into()
    }
}

impl From<Rejection> for Obstacle {
    fn from(why: Rejection) -> Self {
        Self::General(why.reason, why.at.map(Instruction::place))
    }
}

impl From<Reason> for Obstacle {
    fn from(reason: Reason) -> Self {
        Self::General(reason, None)
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::General(reason, at) => {
                write!(f, "{reason}{}", at.map(Place::suffix).unwrap_or_default())
            }
            Self::Uncountable => {
                f.write_str("its number of iterations is not known when it starts")
            }
            Self::EarlyExit(at) => write!(f, "it may end early, depending on data{}", at.suffix()),
            Self::Dependence { variable, write, other } => write!(
                f,
                "one iteration writes {}{}, and another may use that value{}",
                variable.as_ref().map_or("a variable".into(), |name| format!("'{name}'")),
                write.suffix(),
                other.suffix()
            ),
            Self::EscapingLocal(at) => {
                write!(f, "the address of one of its local variables is stored{}", at.suffix())
            }
            Self::MayOverlap => f.write_str("its arrays may overlap"),
            Self::Unprofitable(_) => f.write_str("the cost model found vectors not clearly faster"),
            Self::LeftToLlvm => f.write_str("it is already good: LLVM vectorizes it"),
            Self::AlreadyDone => f.write_str("it is optimized otherwise"),
        }
    }
}
