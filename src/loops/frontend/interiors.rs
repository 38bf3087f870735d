//! Finds where padding tests are sure to pass, if a stride or a dilation keeps them from being affine.
//!
//! ```text
//! 0 <= x * stride + k - pad < n, for 0 <= k < size
//!
//! holds if   x + floor(-pad / stride) >= 0   and   floor((n + pad - size) / stride) - x >= 0
//! ```
//!
//! Each bound is solved for one counter, with all the others at their worst. The quotient becomes a
//! parameter, so the result is affine. It is only sufficient: elsewhere, the program makes its tests.

use super::LoopId;
use super::domains::{BlockDomains, Guard};
use super::evolution::Evolution;
use super::memory::Memory;
use crate::isl::{Result, Set};
use crate::llvm::Instruction;
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::ir::polyhedra::Polyhedra;

pub struct Interiors<'a, 'c> {
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    pub domains: &'a BlockDomains<'c>,
    pub memory: &'a Memory,
}

/// Expressions such that a test has the expected value where none is negative, and nowhere else.
#[derive(Default)]
pub struct Bounds {
    pub all: Vec<Expr>,
    /// What the description relies on, which is about parameters alone.
    pub provisos: Vec<Expr>,
}

impl Bounds {
    pub fn of_test(evolution: &Evolution, test: Instruction, expected: bool) -> Option<Self> {
        let given = evolution
            .scaled_condition(test.value(), test.block())
            .filter(|given| given.obliged_depth() == 0)?;
        let mut bounds = Self::default();
        for each in given.obligations {
            bounds.provisos.extend(each.min.map(|min| each.expr.clone() - min));
            bounds.provisos.extend(each.max.map(|max| -each.expr + max));
        }
        let mut pending = vec![if expected { given.value } else { given.value.negated() }];
        while let Some(part) = pending.pop() {
            match part {
                Condition::NonNegative(bound) => bounds.all.push(bound),
                Condition::All(parts) => pending.extend(parts),
                _ => return None,
            }
        }
        bounds.provisos.iter().all(Expr::is_affine).then_some(bounds)
    }

    pub fn of_guard(evolution: &Evolution, guard: &Guard) -> Option<Self> {
        match guard {
            Guard::Test { branch, expected } => {
                Self::of_test(evolution, branch.branch_condition()?.as_instruction()?, *expected)
            }
            Guard::And(a, b) => {
                Some(Self::of_guard(evolution, a)?.and(Self::of_guard(evolution, b)?))
            }
            Guard::Or(..) => None,
        }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.all.extend(other.all);
        self.provisos.extend(other.provisos);
        self
    }

    /// The invariant factors of the counters: the strides and the dilations.
    pub fn scales(&self) -> Vec<Atom> {
        self.all.iter().flat_map(|bound| bound.split().1.into_keys().flatten()).collect()
    }
}

impl<'c> Interiors<'_, 'c> {
    /// The instances of a guarded instruction that are sure to run.
    pub fn of_instruction(&self, instruction: Instruction) -> Result<Option<Set<'c>>> {
        let place = self.domains.of(instruction);
        let guard =
            place.guard.as_ref().filter(|_| self.domains.subregion_of(instruction).is_none());
        let Some(bounds) = guard.and_then(|guard| Bounds::of_guard(self.evolution, guard)) else {
            return Ok(None);
        };
        let holds = self.sufficient(&bounds, &place.loops, &place.domain)?;
        Ok(holds.map(|holds| {
            place.domain.clone().intersect(self.polyhedra.set(&holds, place.loops.len()))
        }))
    }

    /// An affine condition under which all bounds hold, for the points of a domain.
    pub fn sufficient(
        &self,
        bounds: &Bounds,
        loops: &[LoopId],
        domain: &Set<'c>,
    ) -> Result<Option<Condition>> {
        if bounds.all.iter().all(Expr::is_affine) {
            return Ok(None);
        }
        let mut affine = bounds.provisos.clone();
        for bound in &bounds.all {
            let Some(solved) = self.solve(bound, loops, domain)? else { return Ok(None) };
            affine.push(solved);
        }
        Ok(Some(Condition::all(affine.into_iter().map(|bound| bound.at_least(0)))))
    }

    fn solve(&self, bound: &Expr, loops: &[LoopId], domain: &Set<'c>) -> Result<Option<Expr>> {
        if bound.is_affine() {
            return Ok(Some(bound.clone()));
        }
        let is_free = |&dim: &usize| {
            bound.mentions(&Atom::Counter(dim)) && self.moves_output(loops[dim], dim)
        };
        let Some(dim) = (0..loops.len()).find(is_free) else { return Ok(None) };
        let slope = bound.slope(&Atom::Counter(dim)).filter(|slope| slope.depth() == 0);
        let Some(slope) = slope.filter(|slope| slope.terms().count() == 1) else { return Ok(None) };
        let sign: i128 = slope.terms().map(|(_, factor)| factor.signum()).sum();
        let rest = bound.clone() - slope.clone() * Expr::counter(dim);
        let least = self.polyhedra.range(&rest, domain)?.first;
        Ok(Some(Expr::counter(dim) * sign + self.evolution.quotient(least, slope * sign)))
    }

    /// Whether some write follows a loop. The other loops are likely to be a window's, and short.
    fn moves_output(&self, id: LoopId, dim: usize) -> bool {
        self.memory.writes().any(|(writer, write)| {
            self.domains.of(writer).loops.get(dim) == Some(&id)
                && write.value.subscripts.iter().any(|each| each.mentions(&Atom::Counter(dim)))
        })
    }
}
