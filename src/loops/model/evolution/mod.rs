//! Describes integers, conditions and addresses of the IR as index expressions.
//!
//! An integer of `w` bits is *congruent* to its expression, modulo 2^w. Sums, products and
//! truncations keep that for free. Only an operation that reads the bits as a number, such as a
//! comparison or an extension, needs the two to be *equal*. `nsw` flags often prove it: the value is
//! then equal or poison. Otherwise it becomes an obligation, that the expression stays in range.
//!
//! ScalarEvolution is not used for this. It has no products of counters and parameters to recover
//! shapes from, once a cast stands between them.

mod conditions;
mod descriptors;
mod inductions;
mod integers;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};

use super::{Invariants, Obligation};
use crate::llvm::{Block, Instruction, Loop, LoopForest, Opcode, Type, Value};
use crate::loops::detect::Region;
use crate::loops::expr::{Atom, Expr, ParameterId};
use crate::loops::limits;

/// Something that is true of the IR wherever its obligations hold.
#[derive(Clone)]
pub struct Given<T> {
    pub value: T,
    pub obligations: BTreeSet<Obligation>,
}

impl<T> Given<T> {
    pub fn plainly(value: T) -> Self {
        Self { value, obligations: BTreeSet::new() }
    }

    pub fn obliged_depth(&self) -> usize {
        self.obligations.iter().map(|obligation| obligation.expr.depth()).max().unwrap_or(0)
    }

    /// Whether a check can decide its obligations.
    pub fn is_checkable(&self) -> bool {
        self.obligations.iter().all(|obligation| obligation.expr.has_affine_parts())
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Given<U> {
        Given { value: change(self.value), obligations: self.obligations }
    }

    pub fn zip<U, V>(mut self, other: Given<U>, join: impl FnOnce(T, U) -> V) -> Given<V> {
        self.obligations.extend(other.obligations);
        self.map(|value| join(value, other.value))
    }
}

impl Given<Expr> {
    /// The number of outer loops whose counters it needs.
    pub fn depth(&self) -> usize {
        self.value.depth().max(self.obliged_depth())
    }
}

#[derive(Clone)]
struct Integer {
    expr: Given<Expr>,
    bits: u32,
    /// The signed value equals the expression, or is poison.
    is_exact: bool,
}

/// An invariant pointer, and a distance from it in bytes.
#[derive(Clone)]
pub struct Address {
    pub base: Value,
    pub offset: Given<Expr>,
}

#[derive(Clone, Copy)]
pub enum BadAddress {
    Base,
    Offset,
}

pub struct Evolution<'a> {
    forest: &'a LoopForest,
    pub invariants: &'a Invariants,
    /// The number of loops around the region.
    outer_loops: usize,
    parameters: RefCell<Vec<Value>>,
    integers: RefCell<HashMap<Value, Option<Integer>>>,
    first_counters: RefCell<HashMap<Loop, Expr>>,
    /// One invariant load for each place in memory.
    loads: RefCell<HashMap<(Value, Expr, Type), Value>>,
    recursion: Cell<usize>,
    descriptors: descriptors::Descriptors,
}

impl<'a> Evolution<'a> {
    pub fn new(
        forest: &'a LoopForest,
        region: &Region,
        invariants: &'a Invariants,
        finds_descriptors: bool,
    ) -> Self {
        Self {
            forest,
            invariants,
            outer_loops: forest.around(region.entry()).count() - 1,
            parameters: RefCell::default(),
            integers: RefCell::default(),
            first_counters: RefCell::default(),
            loads: RefCell::default(),
            recursion: Cell::new(0),
            descriptors: match finds_descriptors {
                true => descriptors::Descriptors::of(invariants.module(), region),
                false => descriptors::Descriptors::default(),
            },
        }
    }

    pub fn parameters(&self) -> Vec<Value> {
        self.parameters.borrow().clone()
    }

    /// The number of the region's loops that contain both blocks.
    fn common_depth(&self, a: Block, b: Block) -> usize {
        let shared = self.forest.around(a).filter(|&outer| self.forest.contains(outer, b));
        shared.count().saturating_sub(self.outer_loops)
    }

    /// Whether the counters in a value's description are those of loops around its use.
    fn is_visible(&self, value: Value, described: &Given<Expr>, user: Block) -> bool {
        self.invariants.definition(value).is_none_or(|definition| {
            described.depth() <= self.common_depth(definition.block(), user)
        })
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
        let value = self.representative(value);
        let mut parameters = self.parameters.borrow_mut();
        let index = parameters.iter().position(|&known| known == value).unwrap_or_else(|| {
            parameters.push(value);
            parameters.len() - 1
        });
        Atom::Parameter(ParameterId(index)).into()
    }

    /// The first invariant load of the region that reads the same place, or else the value itself.
    pub fn representative(&self, value: Value) -> Value {
        let load = self.invariants.definition(value).filter(|i| i.opcode() == Opcode::Load);
        match load {
            Some(load) => {
                let (base, offset) = self.place_of(load);
                *self.loads.borrow_mut().entry((base, offset, value.ty())).or_insert(value)
            }
            None => value,
        }
    }

    /// The exact address of an invariant load: a pointer, and the bytes to add to it.
    pub fn place_of(&self, load: Instruction) -> (Value, Expr) {
        match self.address(load.operand(0), load.block()) {
            Ok(Address { base, offset }) if offset.obligations.is_empty() => (base, offset.value),
            _ => (load.operand(0), 0.into()),
        }
    }

    /// The one invariant pointer that another is made from, whatever the distance between them.
    pub fn base(&self, pointer: Value) -> Option<Value> {
        let (mut reached, mut next, mut bases) = (vec![pointer], 0, Vec::new());
        while let Some(&value) = reached.get(next) {
            next += 1;
            let variant = value.as_instruction().filter(|_| !self.invariants.is_invariant(value));
            let sources =
                match variant.map(|instruction| (instruction.opcode(), instruction.operands())) {
                    _ if next > limits::EXPRESSION_DEPTH => return None,
                    Some((Opcode::GetElementPtr, operands)) => operands[..1].to_vec(),
                    Some((Opcode::Select, operands)) => operands[1..].to_vec(),
                    Some((Opcode::Phi, operands)) => operands,
                    Some(_) => return None,
                    None => {
                        bases.push(self.address(value, self.invariants.entry).ok()?.base);
                        continue;
                    }
                };
            for source in sources {
                if !reached.contains(&source) {
                    reached.push(source);
                }
            }
        }
        agreed(bases.into_iter())
    }

    /// Describes a pointer that `user` uses.
    pub fn address(&self, pointer: Value, user: Block) -> Result<Address, BadAddress> {
        let described =
            self.deeper(|| self.describe_address(pointer)).unwrap_or(Err(BadAddress::Offset));
        match described {
            Ok(address) if self.is_visible(pointer, &address.offset, user) => Ok(address),
            Ok(_) => Err(BadAddress::Offset),
            Err(_)
                if self.invariants.is_invariant(pointer)
                    && pointer.ty().address_space() == Some(0) =>
            {
                Ok(Address { base: self.representative(pointer), offset: Given::plainly(0.into()) })
            }
            Err(problem) => Err(problem),
        }
    }

    fn describe_address(&self, pointer: Value) -> Result<Address, BadAddress> {
        if let Some(phi) = self.invariants.definition(pointer).filter(|i| i.opcode() == Opcode::Phi)
        {
            return match sole_incoming(phi) {
                Some(only) => self.address(only, phi.block()),
                None => self.pointer_induction(phi),
            };
        }
        let (inner, step) = self.pointer_step(pointer)?;
        let Address { base, offset } = self.address(inner, self.block_of(pointer))?;
        let offset = offset.zip(step, |a, b| a + b);
        is_manageable(&offset.value).then_some(Address { base, offset }).ok_or(BadAddress::Offset)
    }

    /// Splits a `getelementptr` into its pointer and the bytes that it adds.
    fn pointer_step(&self, pointer: Value) -> Result<(Value, Given<Expr>), BadAddress> {
        let gep = pointer
            .as_offset(self.invariants.module())
            .filter(|gep| gep.bits == 64)
            .ok_or(BadAddress::Base)?;
        let mut step = Given::plainly(Expr::from(i128::from(gep.constant)));
        for (index, scale) in gep.indices {
            let index = self.integer(index, self.block_of(pointer)).ok_or(BadAddress::Offset)?;
            let index = if index.bits == 64 { index.expr } else { index.signed() };
            step = step.zip(index, |sum, index| sum + index * i128::from(scale));
        }
        Ok((gep.pointer, step))
    }

    /// Where a value's operands are used. A constant's are visible everywhere.
    fn block_of(&self, value: Value) -> Block {
        value.as_instruction().map_or(self.invariants.entry, Instruction::block)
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
