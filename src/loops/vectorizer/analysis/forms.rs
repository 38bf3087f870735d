//! Integers and addresses as polynomials in invariant values, counters and opaque values.
//!
//! A form is exact in each iteration that computes its value. Where no flag says that an operation
//! does not wrap, that is assumed of its range, and the program checks it.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::ir::expr::{Atom, Condition, Expr, ParameterId, VariableId};
use crate::loops::limits;
use crate::loops::vectorizer::flow::Flow;
use crate::loops::vectorizer::iteration::{Iteration, Outputs};

/// Atoms in the form of an invariant value. A larger one is a parameter by itself.
const INVARIANT_SIZE: usize = 24;

/// Additions between a counter's phi and its next value.
const STEPS: usize = 16;

/// The number of the iteration of the loop that is vectorized, from zero.
pub const ITERATION: VariableId = VariableId(0);

/// The iterations that run at once.
pub const LANES: ParameterId = ParameterId(0);

/// How the bits of an integer are taken as a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    Signed,
    Unsigned,
    /// As any number with those low bits.
    Wrapping,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Variable {
    Iteration,
    /// The same for an inner loop, by the position of its header.
    Counter(usize),
    Value(Value, Reading),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Parameter {
    Value(Value, Reading),
    Lanes,
    /// The address of `errno`.
    Errno,
    Named(Expr),
    /// From zero up, if the divisor is positive.
    Remainder(Expr, Expr),
}

impl Parameter {
    /// What it is computed from.
    pub fn parts(&self) -> Vec<&Expr> {
        match self {
            Self::Named(expr) => vec![expr],
            Self::Remainder(number, modulus) => vec![number, modulus],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub offset: Expr,
}

/// What a counter gains in each iteration: `constant + Σ value × scale`.
struct Increment {
    terms: Vec<(Value, i64)>,
    constant: i64,
    is_exact: bool,
}

/// A form, with the bits in which it is computed.
type Narrow = (Expr, u32, Reading);

pub struct Forms<'i> {
    pub(super) iteration: &'i Iteration<'i>,
    pub(super) flow: &'i Flow,
    pub(super) outputs: &'i Outputs,
    pub parameters: IndexSet<Parameter>,
    pub variables: IndexSet<Variable>,
    pub assumptions: IndexSet<Condition>,
    pub(super) known: IndexMap<(Value, Reading), Expr>,
    pub(super) joins: IndexMap<Value, Option<Address>>,
    /// The least and the greatest value of a variable, in terms of earlier ones.
    pub(super) ranges: IndexMap<VariableId, [Option<Expr>; 2]>,
    /// The counters whose bounds are being found, each with the forms that must then not wrap.
    pub(super) unbounded: Vec<(VariableId, Vec<Narrow>)>,
    pub(super) order: FxHashMap<Instruction, usize>,
    depth: usize,
}

impl<'i> Forms<'i> {
    pub fn new(iteration: &'i Iteration, flow: &'i Flow, outputs: &'i Outputs) -> Self {
        Self {
            iteration,
            flow,
            outputs,
            parameters: IndexSet::from([Parameter::Lanes]),
            variables: IndexSet::from([Variable::Iteration]),
            assumptions: IndexSet::new(),
            known: IndexMap::new(),
            joins: IndexMap::new(),
            ranges: IndexMap::new(),
            unbounded: Vec::new(),
            order: flow.instructions().zip(0..).collect(),
            depth: 0,
        }
    }

    pub fn parameter(&mut self, parameter: Parameter) -> Expr {
        Atom::Parameter(ParameterId(self.parameters.insert_full(parameter).0)).into()
    }

    /// An invariant expression, to be computed once.
    pub fn name(&mut self, expr: Expr) -> Expr {
        if expr.size() <= 1 { expr } else { self.parameter(Parameter::Named(expr)) }
    }

    pub fn variable(&mut self, variable: Variable) -> VariableId {
        VariableId(self.variables.insert_full(variable).0)
    }

    pub fn value_of(&self, id: VariableId) -> Option<Value> {
        if let Variable::Value(value, _) = self.variables[id.0] { Some(value) } else { None }
    }

    /// Returns false if it is known not to hold.
    pub fn assume(&mut self, condition: Condition) -> bool {
        condition.as_constant().unwrap_or_else(|| {
            self.assumptions.insert(condition);
            true
        })
    }

    fn opaque(&mut self, value: Value, reading: Reading) -> Expr {
        let is_narrow = value.ty().integer_bits().is_some_and(|bits| bits < 64);
        let reading =
            if is_narrow && reading == Reading::Unsigned { reading } else { Reading::Signed };
        match self.iteration.is_invariant(value) {
            true => self.parameter(Parameter::Value(value, reading)),
            false => self.variable(Variable::Value(value, reading)).into(),
        }
    }

    /// Of a pointer, or of an integer of at most 64 bits.
    pub fn number(&mut self, value: Value, reading: Reading) -> Expr {
        let Some(bits) = value.ty().integer_bits() else {
            let address = self.address(value);
            return self.whole(&address);
        };
        let reading = if bits == 64 { Reading::Signed } else { reading };
        if let Some(constant) = value.as_integer().map(i128::from) {
            return if reading == Reading::Unsigned {
                constant.rem_euclid(1 << bits)
            } else {
                constant
            }
            .into();
        } else if let Some(known) = self.known.get(&(value, reading)) {
            return known.clone();
        }
        let most = if self.iteration.is_invariant(value) {
            INVARIANT_SIZE
        } else {
            limits::EXPRESSION_SIZE
        };
        let is_small = |form: &Expr| {
            form.size() <= most
                && form.degree() <= limits::DEGREE
                && form.terms().all(|(_, coefficient)| coefficient.abs() <= limits::COEFFICIENT)
        };
        self.depth += 1;
        let derived =
            (self.depth < limits::EXPRESSION_DEPTH).then(|| self.derive(value, bits, reading));
        self.depth -= 1;
        let form =
            derived.flatten().filter(is_small).unwrap_or_else(|| self.opaque(value, reading));
        self.known.insert((value, reading), form.clone());
        form
    }

    fn derive(&mut self, value: Value, bits: u32, reading: Reading) -> Option<Expr> {
        use Opcode::*;
        if let Some((counter, initial, increment)) = self.induction(value, reading) {
            let inner = if increment.is_exact { reading } else { Reading::Wrapping };
            let form = self.number(initial, inner) + self.step(&increment, inner) * counter;
            return (increment.is_exact || self.fits(&form, bits, reading)).then_some(form);
        }
        let operation = value.as_instruction()?;
        let operands = operation.operands();
        if operands.iter().any(|each| each.ty().integer_bits() > Some(64)) {
            return None;
        }
        if operation.opcode() == Phi {
            let arms = operands.iter().filter(|_| self.is_plain_join(operation)).collect_vec();
            return arms.into_iter().map(|&each| self.number(each, reading)).all_equal_value().ok();
        }
        let mut is_exact = never_wraps(operation, reading);
        let inner = if is_exact { reading } else { Reading::Wrapping };
        let second = operands.get(1).and_then(|each| each.as_integer());
        let shift = second.filter(|by| (0..i64::from(bits)).contains(by)).map(|by| 1_i128 << by);
        let mut operand = |index: usize| self.number(operands[index], inner);
        let form = match operation.opcode() {
            Add => operand(0) + operand(1),
            Or if operation.is_disjoint_or() => operand(0) + operand(1),
            Sub => operand(0) - operand(1),
            Mul => operand(0) * operand(1),
            Shl => operand(0) * shift?,
            Xor if second == Some(-1) && bits > 1 => {
                is_exact = reading != Reading::Unsigned;
                -self.number(operands[0], if is_exact { reading } else { Reading::Wrapping }) - 1
            }
            Trunc if inner == Reading::Wrapping => wrapped(operand(0), bits),
            Trunc | PtrToInt => operand(0),
            SExt => {
                is_exact = reading != Reading::Unsigned;
                self.number(operands[0], Reading::Signed)
            }
            ZExt if operation.extends_non_negative() => {
                return Some(self.number(operands[0], Reading::Signed));
            }
            ZExt => return Some(self.number(operands[0], Reading::Unsigned)),
            // These two are how LLVM writes an extension of the low half.
            And if bits == 64 => {
                let zeros = second?.trailing_zeros().min(31);
                let form =
                    Some(operand(0)).filter(|_| second == Some((u32::MAX << zeros).into()))?;
                let form = wrapped(form.divided(1 << zeros)? * (1 << zeros), 32);
                return self.fits(&form, 32, Reading::Unsigned).then_some(form);
            }
            AShr if bits == 64 => {
                let (form, left) = (operand(0).divided(shift?)?, 64 - second? as u32);
                let form = wrapped(form, left);
                return self.fits(&form, left, Reading::Signed).then_some(form);
            }
            _ => return None,
        };
        (is_exact || self.fits(&form, bits, reading)).then_some(form)
    }

    pub fn address(&mut self, pointer: Value) -> Address {
        let (module, mut address) = (
            self.iteration.analyses.function.module(),
            Address { base: pointer, offset: 0.into() },
        );
        for _ in 0..limits::EXPRESSION_DEPTH {
            let (base, more) = if let Some(step) = address.base.as_offset(module) {
                if step.indices.iter().any(|(index, _)| index.ty().integer_bits() > Some(64)) {
                    break;
                }
                let increment =
                    Increment { terms: step.indices, constant: step.constant, is_exact: true };
                (step.pointer, self.step(&increment, Reading::Signed))
            } else if let Some((counter, initial, increment)) =
                self.induction(address.base, Reading::Signed)
            {
                (initial, self.step(&increment, Reading::Signed) * counter)
            } else if let Some(Address { base, offset }) = self.common_address(address.base) {
                (base, offset)
            } else {
                break;
            };
            address = Address { base, offset: address.offset + more };
        }
        address
    }

    /// Whether a phi joins branches, and neither starts nor ends a loop.
    fn is_plain_join(&self, phi: Instruction) -> bool {
        let (flow, at) = (self.flow, self.flow.position(phi.block()));
        !flow.is_header(at)
            && flow.predecessors[at].iter().all(|&from| flow.loops[from] == flow.loops[at])
    }

    /// LLVM may have copied the computation of an address into each branch.
    fn common_address(&mut self, pointer: Value) -> Option<Address> {
        let phi = pointer.as_instruction().filter(|each| each.opcode() == Opcode::Phi)?;
        if !self.joins.contains_key(&pointer)
            && self.is_plain_join(phi)
            && self.depth < limits::EXPRESSION_DEPTH
        {
            self.depth += 1;
            let common =
                phi.operands().into_iter().map(|each| self.address(each)).all_equal_value().ok();
            self.depth -= 1;
            self.joins.insert(pointer, common);
        }
        self.joins.get(&pointer)?.clone()
    }

    /// An address as a number.
    pub fn whole(&mut self, address: &Address) -> Expr {
        self.opaque(address.base, Reading::Signed) + address.offset.clone()
    }

    /// What one of the loop's own phis gains in each iteration, if that is invariant.
    pub fn step_of(&mut self, phi: Value) -> Option<Expr> {
        let reading =
            if phi.ty().address_space().is_some() { Reading::Signed } else { Reading::Wrapping };
        self.induction(phi, reading).map(|(_, _, increment)| self.step(&increment, reading))
    }

    fn step(&mut self, increment: &Increment, reading: Reading) -> Expr {
        let terms = increment
            .terms
            .iter()
            .map(|&(value, scale)| self.number(value, reading) * i128::from(scale));
        terms.sum::<Expr>() + i128::from(increment.constant)
    }

    /// For a phi that counts: the counter of its loop, its first value, and its increment.
    fn induction(
        &mut self,
        phi: Value,
        reading: Reading,
    ) -> Option<(VariableId, Value, Increment)> {
        let (iteration, flow) = (self.iteration, self.flow);
        let (variable, [initial, mut next], inside) = match iteration.phi_number(phi) {
            Some(number) => {
                let values = [self.outputs.initial[number], self.outputs.next[number]];
                (Variable::Iteration, values, 1..flow.blocks.len())
            }
            None => {
                let phi = phi.as_instruction().filter(|each| each.opcode() == Opcode::Phi)?;
                let header = Some(flow.position(phi.block())).filter(|&at| flow.is_header(at))?;
                let from = <[usize; 2]>::try_from(&flow.predecessors[header][..]).ok()?;
                let [initial, next] = from.map(|at| phi.incoming_from(flow.blocks[at]));
                (Variable::Counter(header), [initial?, next?], flow.subtree(header))
            }
        };
        phi.ty()
            .address_space()
            .or(phi.ty().integer_bits().filter(|bits| (2..=64).contains(bits)))?;
        let is_fixed = |value: Value| match value.as_instruction() {
            Some(each) => !inside.contains(&flow.position(each.block())),
            None => variable != Variable::Iteration || iteration.is_invariant(value),
        };
        let mut increment = Increment { terms: Vec::new(), constant: 0, is_exact: true };
        for _ in 0..STEPS {
            if next == phi {
                let is_linear = increment.terms.iter().all(|&(value, _)| is_fixed(value));
                return is_linear.then(|| (self.variable(variable), initial, increment));
            }
            let step = next.as_instruction()?;
            next = match step.opcode() {
                Opcode::GetElementPtr => {
                    let offset = next.as_offset(iteration.analyses.function.module())?;
                    increment.terms.extend(offset.indices);
                    increment.constant = increment.constant.checked_add(offset.constant)?;
                    offset.pointer
                }
                opcode @ (Opcode::Add | Opcode::Sub) => {
                    let own = usize::from(opcode == Opcode::Add && is_fixed(step.operand(0)));
                    increment
                        .terms
                        .push((step.operand(1 - own), if opcode == Opcode::Add { 1 } else { -1 }));
                    increment.is_exact &= never_wraps(step, reading);
                    step.operand(own)
                }
                _ => return None,
            };
        }
        None
    }
}

/// The same in its low bits, with the smallest constant. LLVM adds 2³² - 2 in 64 bits for -2 in 32.
pub fn wrapped(form: Expr, bits: u32) -> Expr {
    let (constant, half) = (form.constant_term(), 1 << (bits - 1));
    form - constant + ((constant + half).rem_euclid(2 * half) - half)
}

/// The integer whose low 32 bits an operation takes as a signed number.
pub fn low_half(operation: Instruction) -> Option<Value> {
    let shifted = |operation: Instruction, opcode| {
        let is_half = operation.opcode() == opcode && operation.operand(1).as_integer() == Some(32);
        is_half.then(|| operation.operand(0))
    };
    let source = match operation.opcode() {
        Opcode::Trunc if operation.ty().integer_bits() == Some(32) => operation.operand(0),
        _ => shifted(shifted(operation, Opcode::AShr)?.as_instruction()?, Opcode::Shl)?,
    };
    (source.ty().integer_bits() == Some(64)).then_some(source)
}

/// 64-bit arithmetic is taken to be exact. The checks compute its ranges, and fail if those overflow.
fn never_wraps(operation: Instruction, reading: Reading) -> bool {
    operation.ty().integer_bits() == Some(64)
        || operation.is_disjoint_or()
        || match reading {
            Reading::Signed => operation.has_no_signed_wrap(),
            Reading::Unsigned => operation.has_no_unsigned_wrap(),
            Reading::Wrapping => true,
        }
}

/// The variables in a form, in which they stand by themselves.
pub fn variables(form: &Expr) -> impl Iterator<Item = VariableId> {
    let atoms = form.terms().flat_map(|(monomial, _)| monomial);
    atoms.filter_map(|atom| if let Atom::Variable(id) = atom { Some(*id) } else { None }).unique()
}

pub fn is_invariant(form: &Expr) -> bool {
    form.terms().all(|(monomial, _)| monomial.iter().all(Atom::is_invariant))
}

/// The terms that have a variable which passes a test, and the others.
pub fn partition(form: &Expr, test: impl Fn(VariableId) -> bool) -> [Expr; 2] {
    let has = |atom: &Atom| matches!(atom, Atom::Variable(id) if test(*id));
    let terms = form.terms().filter(|(monomial, _)| monomial.iter().any(has));
    let with: Expr = terms.map(|(monomial, factor)| Expr::term(monomial.clone(), factor)).sum();
    [with.clone(), form.clone() - with]
}
