//! The values of a region that code after it uses.

use super::Invariants;
use super::subregions::common_value;
use crate::llvm::{Analyses, Block, Instruction, Opcode, Value};
use crate::loops::detect::Region;
use crate::loops::ir::ArrayId;

/// A value that code after the SCoP uses.
pub enum LiveOut {
    /// An instruction of the region, whose last value is left in a scalar.
    Value(Instruction, ArrayId),
    /// A phi of the exit block that tells the region's exiting edges apart.
    Phi(Instruction, ArrayId),
    /// An instruction of the region that can as well run before it.
    Hoisted(Instruction),
}

impl LiveOut {
    pub fn scalar(&self) -> Option<ArrayId> {
        match *self {
            Self::Value(_, scalar) | Self::Phi(_, scalar) => Some(scalar),
            Self::Hoisted(_) => None,
        }
    }
}

/// The phis of the exit block that tell the region's exiting edges apart.
pub fn exit_phis(region: &Region) -> Vec<Instruction> {
    let last = region.last();
    last.exit.phis().filter(|&phi| common_value(phi, &last.exiting).is_none()).collect()
}

/// The region's instructions that have a use after its exit, other than by the exit phis.
pub fn escaping(analyses: Analyses, invariants: &Invariants, region: &Region) -> Vec<Instruction> {
    let exit_phis = exit_phis(region);
    let is_private =
        |error: &&Block| error.predecessors().iter().all(|&from| invariants.contains(from));
    let errors: Vec<&Block> =
        region.nests().flat_map(|nest| nest.errors.iter()).filter(is_private).collect();
    let is_after = |block: Block| {
        !invariants.contains(block)
            && !errors.iter().any(|&&error| analyses.block_dominates(error, block))
    };
    // A phi uses its value in the block that the value comes from. Exit phis have their scalars.
    let is_outside = |user: Instruction, value: Value| {
        let comes_from_outside =
            |&(incoming, from): &(Value, Block)| incoming == value && is_after(from);
        match user.opcode() {
            Opcode::Phi => {
                user.block() == region.exit()
                    && !exit_phis.contains(&user)
                    && common_value(user, &region.last().exiting) == Some(value)
                    || user.incoming().iter().any(comes_from_outside)
            }
            _ => is_after(user.block()),
        }
    };
    let escapes = |instruction: &Instruction| {
        let (value, exiting) = (instruction.value(), &region.last().exiting);
        value.users().into_iter().any(|user| is_outside(user, value))
            && exiting.iter().all(|&last| analyses.block_dominates(instruction.block(), last))
    };
    region.instructions().filter(escapes).collect()
}
