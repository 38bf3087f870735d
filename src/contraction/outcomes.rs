//! The machine instructions that each floating-point operation becomes without the plugin.
//!
//! They are observed, once for a module, in a rehearsal of the rest of its compilation. Each
//! operation keeps its outcome as a label, which follows it into the functions that inline it.

use super::unfused;
use crate::generated::is_generated;
use crate::llvm::{Analyses, Function, Instruction, Module, Opcode, Rehearsal};

/// On each function of a module whose outcomes are known.
const REHEARSED: &str = "ferrite-rehearsed";

/// What any copy of an operation became, as a set of the constants below.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Outcome(u32);

/// It is still a product when instructions are selected.
const PRODUCT: u32 = 1;
const MULTIPLY_ADD: u32 = 2;
const ADD: u32 = 4;
const MULTIPLY: u32 = 8;
const UNVECTORIZED: u32 = 16;
/// It is then an operand of an addition.
const TERM: u32 = 64;
/// That addition can fuse no other product.
const SOLE: u32 = 128;

impl Outcome {
    /// LLVM has no choice left.
    pub const PINNED: Self = Self(32);

    pub fn of(operation: Instruction) -> Self {
        Self(operation.label().unwrap_or(0))
    }

    /// The machine instructions that some operations become, if no other pass runs.
    pub fn selected(analyses: Analyses, operations: &[Instruction]) -> Vec<Self> {
        forget(analyses.function.module());
        let all = observe(analyses, operations, Rehearsal::SelectionOnly).into_iter();
        all.map(|own| Self(own.0 & (MULTIPLY_ADD | ADD | MULTIPLY))).collect()
    }

    pub fn set(self, operation: Instruction) {
        operation.set_label(Some(self.0));
    }

    pub fn is_pinned(self) -> bool {
        self.0 == Self::PINNED.0
    }

    /// Whether an addition is fused, if all its copies agree.
    pub fn fuses(self) -> Option<bool> {
        match self.0 & (MULTIPLY_ADD | ADD) {
            MULTIPLY_ADD => Some(true),
            ADD => Some(false),
            _ => None,
        }
    }

    pub fn ever_fuses(self) -> bool {
        self.0 & MULTIPLY_ADD != 0
    }

    /// The same, unless it is sure not to: the rehearsal may have lost sight of it.
    pub fn may_fuse(self) -> bool {
        self.fuses() != Some(false)
    }

    /// Whether a product is never computed by itself. A doubling would be an addition.
    pub fn is_absorbed(self) -> bool {
        self.0 & (PRODUCT | MULTIPLY | ADD) == PRODUCT
    }

    pub fn ever_stands_alone(self) -> bool {
        self.0 & MULTIPLY != 0
    }

    pub fn is_ever_sole(self) -> bool {
        self.0 & SOLE != 0
    }

    pub fn is_term(self) -> bool {
        self.0 & TERM != 0
    }

    /// Whether this is the outcome of the unvectorized build, since the vectorized one has two.
    pub fn is_unvectorized(self) -> bool {
        self.0 & UNVECTORIZED != 0
    }

    fn is_mixed(self) -> bool {
        self.ever_fuses() && self.fuses().is_none()
    }
}

pub fn are_recorded(function: Function) -> bool {
    function.setting(REHEARSED).is_some()
}

/// Labels all operations of the module with their outcomes, unless they have them.
pub fn record(analyses: Analyses) {
    if are_recorded(analyses.function) {
        return;
    }
    forget(analyses.function.module());
    let functions = sources(analyses.function.module());
    functions.iter().for_each(|function| function.set_setting(REHEARSED, ""));
    let instructions = functions.into_iter().flat_map(Function::instructions);
    let operations: Vec<Instruction> = instructions.filter(|&each| is_arithmetic(each)).collect();
    let rehearse = |kind| observe(analyses, &operations, kind);
    let mut outcomes = rehearse(Rehearsal::Whole);
    // Elsewhere than on x86-64, the vectorizer splits the multiply-adds of most ordered sums.
    if analyses.target().architecture() != "x86_64" && outcomes.iter().any(|each| each.is_mixed()) {
        for (outcome, scalar) in outcomes.iter_mut().zip(rehearse(Rehearsal::Unvectorized)) {
            *outcome = Outcome(scalar.0 | if outcome.0 == scalar.0 { 0 } else { UNVECTORIZED });
        }
    }
    for (outcome, operation) in outcomes.into_iter().zip(operations) {
        if unfused::is_noted(operation) { Outcome::PINNED } else { outcome }.set(operation);
    }
}

/// No other instruction of the module may have a label.
fn observe(analyses: Analyses, operations: &[Instruction], kind: Rehearsal) -> Vec<Outcome> {
    (1..).zip(operations).for_each(|(label, operation)| operation.set_label(Some(label)));
    let mut outcomes = vec![Outcome::default(); operations.len()];
    for (label, opcode) in analyses.rehearse(kind) {
        outcomes[label as usize - 1].0 |= kind_of(&opcode);
    }
    operations.iter().for_each(|operation| operation.set_label(None));
    outcomes
}

/// Removes the labels, also from the copies in new code.
pub fn forget(module: Module) {
    for function in module.functions() {
        if are_recorded(function) {
            // A pinned sum may have lost its label.
            unfused::note(function, |sum| sum.label().is_none() || Outcome::of(sum).is_pinned());
        }
        function.remove_setting(REHEARSED);
        let labelled = function.instructions().filter(|each| each.label().is_some());
        labelled.for_each(|each| each.set_label(None));
    }
}

fn sources(module: Module) -> Vec<Function> {
    let mut functions = module.functions();
    functions.retain(|&each| !each.is_declaration() && !is_generated(each));
    functions
}

/// LLVM may turn a choice or a negation into an addition, which then has its label.
fn is_arithmetic(instruction: Instruction) -> bool {
    use Opcode::*;
    instruction.ty().scalar().is_floating_point()
        && (matches!(instruction.opcode(), FAdd | FSub | FMul | FDiv | FNeg | Select | Phi)
            || instruction.calls_intrinsic("llvm.fmuladd"))
}

/// By the name of a machine instruction. An addition of an unknown name is never pinned.
fn kind_of(opcode: &str) -> u32 {
    let kinds = [
        (&["MADD", "MSUB", "MLA", "MLS", "MAD_", "MSB_"][..], MULTIPLY_ADD),
        (&["ADD", "SUB", "FABD"], ADD),
        (&["MUL"], MULTIPLY),
        (&["fmul"], PRODUCT),
        (&["term"], PRODUCT | TERM),
        (&["sole"], PRODUCT | TERM | SOLE),
    ];
    let found = kinds.iter().find(|(parts, _)| parts.iter().any(|part| opcode.contains(part)));
    found.map_or(0, |&(_, kind)| kind)
}
