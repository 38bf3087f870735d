//! A SCoP, with all that ties it to the IR.

use super::arrays::{Array, ScalarKind, Storage};
use super::assumptions::Assumptions;
use super::bindings::Bindings;
use super::evolution::Uniform;
use super::parameters::Parameter;
use super::preloads::Preload;
use super::results::LiveOut;
use super::uses::{Forwarded, OperandUse};
use crate::exceptions::{Raises, is_float, raises};
use crate::isl::Set;
use crate::llvm::{Instruction, Loop, Value};
use crate::loops::ir::expr::Interval;
use crate::loops::ir::{ArrayId, Scop, Statement};
use crate::loops::rejection::{Reason, Rejection, Result};

pub struct Model<'c> {
    pub scop: Scop<'c>,
    pub bindings: Bindings,
    /// What each `ParameterId`, `LoopId` and `ArrayId` stands for.
    pub parameters: Vec<Parameter>,
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    pub assumptions: Assumptions<'c>,
    /// Pairs of arrays, one of them written, that alias analysis cannot separate.
    pub may_overlap: Vec<[ArrayId; 2]>,
    /// The bytes that padding tests keep the accesses to some arrays within.
    pub padded: Vec<(ArrayId, Interval)>,
    /// What is loaded or computed once, before the SCoP. Each comes after those that it needs.
    pub preloads: Vec<Preload>,
    /// Each with the domain where it is used.
    pub uniforms: Vec<(Uniform, Set<'c>)>,
    pub results: Vec<LiveOut>,
    /// For each statement, how each of the source's stores in it got its operands.
    pub uses: Vec<Vec<(Vec<OperandUse>, Forwarded)>>,
    /// Whether it has a call or a loop that may never end.
    pub may_stall: bool,
    /// The first thing that the model only approximates.
    pub imprecision: Option<Rejection>,
}

impl Model<'_> {
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0]
    }

    /// The values from before the SCoP that statements use, other than as parameters and as bases.
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        let read_only = self.arrays.iter().filter_map(|array| match array.storage {
            Storage::Scalar { kind: ScalarKind::ReadOnly(value), .. } => Some(value),
            _ => None,
        });
        read_only.chain(self.bindings.values().filter(|value| !value.is_literal()))
    }

    /// Whether any operation may raise a floating-point exception.
    pub fn may_raise(&self) -> bool {
        let may_raise = |each: Instruction| {
            raises(each) != Raises::Never || each.is_call() && is_float(each.ty())
        };
        self.bindings.copied().any(may_raise)
    }

    /// Whether LLVM is likely to leave the original's loops scalar: it must load their bounds or
    /// their arrays anew after each store, or test for errors in them.
    pub fn is_obstructed(&self) -> bool {
        let mut overwritten = self.preloads.iter().flat_map(|preload| &preload.overwritten_by);
        overwritten.any(|&array| self.array(array).base().is_some())
            || self.assumptions.exclude_errors()
    }

    /// Fails if the checks could pass only where no statement in a loop runs.
    pub fn check_feasible(&self) -> Result<()> {
        let deepest = self.scop.statements.iter().map(Statement::depth).max();
        for statement in self.scop.statements.iter().filter(|each| Some(each.depth()) == deepest) {
            let runs = self.assumptions.assumed(statement.domain.clone().parameters());
            if !runs.intersect(self.assumptions.known.clone()).is_empty()? {
                return Ok(());
            }
        }
        let at = self.assumptions.invalid.last().map(|(_, at, _)| *at);
        Err(Rejection { reason: Reason::Infeasible, at })
    }
}
