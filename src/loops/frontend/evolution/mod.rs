//! Describes integers, conditions and addresses of the IR as index expressions.
//!
//! An integer of `w` bits is *congruent* to its expression, modulo 2^w. Sums, products and
//! truncations keep that for free. Only an operation that reads the bits as a number, such as a
//! comparison or an extension, needs the two to be *equal*. `nsw` flags often prove it: the value is
//! then equal or poison. Otherwise it becomes an obligation, that the expression stays in range.
//!
//! ScalarEvolution is not used for this. It has no products of counters and parameters to recover
//! shapes from, once a cast stands between them.

mod addresses;
mod cells;
mod closed_ranges;
mod conditions;
mod exits;
mod inductions;
mod integers;

pub use addresses::{Address, Row, Uniform};
pub use cells::{Bytes, Rotation};

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use itertools::Itertools;

use super::{Given, Invariants, Parameter};
use crate::llvm::{Analyses, Block, Instruction, Loop, LoopForest, Type, Value};
use crate::loops::descriptors::Descriptors;
use crate::loops::detect::Region;
use crate::loops::ir::expr::{Atom, Expr, ParameterId};
use crate::loops::limits;

#[derive(Clone)]
struct Integer {
    expr: Given<Expr>,
    bits: u32,
    /// The signed value equals the expression, or is poison.
    is_exact: bool,
}

pub struct Evolution<'a> {
    forest: &'a LoopForest,
    pub invariants: &'a Invariants,
    /// The number of loops around the region.
    outer_loops: usize,
    parameters: RefCell<Vec<Parameter>>,
    uniforms: RefCell<Vec<Uniform>>,
    integers: RefCell<HashMap<Value, Option<Integer>>>,
    first_counters: RefCell<HashMap<Loop, Expr>>,
    last_counters: RefCell<HashMap<Loop, Option<Expr>>>,
    /// The one edge that leaves a loop, for those that have one and are in no subregion.
    exits: HashMap<Loop, (Block, Block)>,
    /// One invariant load for each place in memory.
    loads: RefCell<HashMap<(Value, Expr, Type), Value>>,
    recursion: Cell<usize>,
    descriptors: Descriptors,
    rotations: Vec<Rotation>,
    /// The outcomes of the branches that are presumed.
    presumed: HashMap<Instruction, bool>,
}

impl<'a> Evolution<'a> {
    pub fn new(
        analyses: Analyses,
        forest: &'a LoopForest,
        region: &Region,
        invariants: &'a Invariants,
        finds_descriptors: bool,
    ) -> Self {
        let blank = |rotations| Self {
            rotations,
            presumed: region.presumptions.iter().map(|own| (own.branch, own.outcome)).collect(),
            forest,
            invariants,
            outer_loops: forest.around(region.entry()).count() - 1,
            parameters: RefCell::default(),
            integers: RefCell::default(),
            first_counters: RefCell::default(),
            last_counters: RefCell::default(),
            uniforms: RefCell::default(),
            exits: region
                .all_nests()
                .filter(|nest| nest.exiting.len() == 1)
                .map(|nest| (nest.source, (nest.exiting[0], nest.exit)))
                .collect(),
            loads: RefCell::default(),
            recursion: Cell::new(0),
            descriptors: match finds_descriptors {
                true => Descriptors::of(invariants.module(), region.instructions()),
                false => Descriptors::default(),
            },
        };
        // The search must leave no parameters behind.
        blank(blank(Vec::new()).find_rotations(analyses, region))
    }

    pub fn uniforms(&self) -> Vec<Uniform> {
        self.uniforms.borrow().clone()
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        self.parameters.borrow().clone()
    }

    /// The number of the region's loops that contain both blocks.
    fn common_depth(&self, a: Block, b: Block) -> usize {
        let shared = self.forest.around(a).filter(|&outer| self.forest.contains(outer, b));
        shared.count().saturating_sub(self.outer_loops)
    }

    /// Runs `work` one level deeper, unless that is too deep.
    fn deeper<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let depth = self.recursion.get();
        (depth < limits::EXPRESSION_DEPTH).then(|| {
            self.recursion.set(depth + 1);
            let result = work();
            self.recursion.set(depth);
            result
        })
    }

    fn parameter(&self, value: Value) -> Expr {
        self.register(Parameter::Value(self.representative(value)))
    }

    /// The dimension of a descriptor whose stride this is.
    pub fn dimension_of(&self, stride: &Expr) -> Option<i64> {
        let id = stride.parameters().into_iter().exactly_one().ok()?;
        let Parameter::Value(value) = self.parameters.borrow()[id.0] else { return None };
        Some(self.descriptors.stride(value)?.dimension)
    }

    /// A parameter for the quotient of two invariants, rounded down.
    pub fn quotient(&self, dividend: Expr, divisor: Expr) -> Expr {
        let (used, all) = (&dividend.parameters() | &divisor.parameters(), self.parameters());
        let sources = used.into_iter().flat_map(|id| all[id.0].sources()).collect();
        self.register(Parameter::Quotient { dividend, divisor, sources })
    }

    fn register(&self, parameter: Parameter) -> Expr {
        let mut parameters = self.parameters.borrow_mut();
        let index = parameters.iter().position(|known| *known == parameter).unwrap_or_else(|| {
            parameters.push(parameter);
            parameters.len() - 1
        });
        Atom::Parameter(ParameterId(index)).into()
    }
}

/// The one value that a phi merges, if it merges no others.
pub fn sole_incoming(phi: Instruction) -> Option<Value> {
    agreed(phi.incoming().into_iter().map(|(value, _)| value))
}

/// The value, if there is one and all are the same.
pub fn agreed<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// Whether later products of this expression stay small, in size and in their coefficients.
fn is_manageable(expr: &Expr) -> bool {
    expr.size() <= limits::EXPRESSION_SIZE
        && expr.degree() <= limits::DEGREE
        && !expr.any(&|atom| matches!(atom, Atom::Floor(_, divisor) if *divisor > limits::DIVISOR))
        && expr.terms().all(|(_, coefficient)| coefficient.abs() <= limits::COEFFICIENT)
}
