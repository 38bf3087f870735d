//! What enters and leaves a subregion, which is copied whole as one statement.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::evolution::agreed;
use super::{Invariants, is_index};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Analyses, Block, Instruction, Loop, NOT_UNROLLED, Opcode, Type, Value};
use crate::loops::detect::{Subregion, is_hint};

pub struct Enclosed {
    pub subregion: Rc<Subregion>,
    /// The instructions to copy: all but hints, and invariants that raise no exception.
    pub copied: Vec<Instruction>,
    /// Those that may raise an exception, and that LLVM could take out of a test and a loop.
    pub hoistable: HashSet<Instruction>,
    /// The headers of its loops that the user keeps from being unrolled.
    pub rolled: HashSet<Block>,
    /// The other values that the copies use.
    pub inputs: Vec<Value>,
    /// Copied instructions that are used outside, and phis of the exit that tell its edges apart.
    pub outputs: Vec<Instruction>,
    /// A struct of the outputs, and of a dummy that keeps it from being empty.
    pub ty: Type,
}

impl PartialEq for Enclosed {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.subregion, &other.subregion)
    }
}

impl Eq for Enclosed {}

impl Hash for Enclosed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.subregion).hash(state);
    }
}

impl Enclosed {
    pub fn of(analyses: Analyses, invariants: &Invariants, subregion: Rc<Subregion>) -> Self {
        // As an input, such an invariant would be computed outside its tests.
        let mut raising = HashSet::new();
        let mut may_raise = |each: Instruction| {
            let follows = each.operands().iter().any(|operand| raising.contains(operand));
            (follows || raises(each) != Raises::Never)
                && !is_index(each.value())
                && !invariants.is_preloaded(each)
                && raising.insert(each.value())
        };
        let is_copied = |each: &Instruction| {
            !is_hint(*each) && (!invariants.is_invariant(each.value()) || may_raise(*each))
        };
        let copied: Vec<Instruction> = subregion.instructions().filter(is_copied).collect();
        let is_used_outside = |each: &&Instruction| {
            !invariants.is_invariant(each.value())
                && each.value().users().into_iter().any(|user| !subregion.contains(user))
                && always_runs(analyses, &subregion, each.block())
        };
        let mut outputs: Vec<Instruction> =
            copied.iter().filter(is_used_outside).copied().collect();
        let merged =
            subregion.exit.phis().filter(|&phi| common_value(phi, &subregion.exiting).is_none());
        let merged: Vec<Instruction> = merged.collect();

        let arriving = |phi: &Instruction| {
            subregion.exiting.iter().filter_map(|&from| phi.incoming_from(from)).collect::<Vec<_>>()
        };
        let mut inputs = Vec::new();
        for value in
            copied.iter().flat_map(|each| each.operands()).chain(merged.iter().flat_map(arriving))
        {
            let is_inside = value.as_instruction().is_some_and(|each| copied.contains(&each));
            if !(is_inside || value.is_literal() || value.is_block() || inputs.contains(&value)) {
                inputs.push(value);
            }
        }
        outputs.extend(merged);
        let module = invariants.module();
        let fields = outputs.iter().map(|output| output.ty()).chain([module.integer_type(1)]);
        let ty = module.struct_type(&fields.collect::<Vec<_>>());
        let is_rolled = |own: &&Loop| analyses.loop_has_property(**own, NOT_UNROLLED.0);
        Self {
            hoistable: hoistable(analyses, &subregion, &copied),
            rolled: subregion.loops.iter().filter(is_rolled).map(|own| own.header()).collect(),
            subregion,
            copied,
            inputs,
            outputs,
            ty,
        }
    }

    /// The phis that it writes: those of its exit, where its own edges decide their values.
    pub fn merged_phis(&self) -> impl Iterator<Item = Instruction> {
        self.outputs.iter().copied().filter(|&output| !self.subregion.contains(output))
    }
}

/// What depends on one of them stays with it, and is left out.
fn hoistable(
    analyses: Analyses,
    subregion: &Subregion,
    copied: &[Instruction],
) -> HashSet<Instruction> {
    let (forest, mut found) = (LazyCell::new(|| analyses.loops()), HashSet::new());
    for &own in &subregion.loops {
        let latches =
            own.header().predecessors().into_iter().filter(|&from| forest.contains(own, from));
        let ends = Vec::from_iter(latches.chain(forest.exits(own).map(|(from, _)| from)));
        let mut staying = HashSet::new();
        for &each in copied.iter().filter(|each| forest.contains(own, each.block())) {
            let stays = each.opcode() == Opcode::Phi
                || found.contains(&each)
                || each.operands().iter().any(|operand| staying.contains(operand));
            let is_optional =
                || !ends.iter().all(|&end| analyses.block_dominates(each.block(), end));
            if stays || raises(each) != Raises::Never && is_optional() && found.insert(each) {
                staying.insert(each.value());
            }
        }
    }
    found
}

/// Whether a block of a subregion dominates its exit.
pub fn always_runs(analyses: Analyses, subregion: &Subregion, block: Block) -> bool {
    subregion.exiting.iter().all(|&last| analyses.block_dominates(block, last))
}

/// The value that a phi gets from each of some blocks, if it is the same for all.
pub fn common_value(phi: Instruction, sources: &[Block]) -> Option<Value> {
    agreed(sources.iter().filter_map(|&from| phi.incoming_from(from)))
}
