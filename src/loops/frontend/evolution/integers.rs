//! Integer instructions as expressions.

use itertools::Itertools;

use super::{Evolution, Given, Integer, is_manageable, sole_incoming};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::descriptors::Stride;
use crate::loops::frontend::{Obligation, Risk};
use crate::loops::ir::expr::Expr;
use crate::loops::limits;

/// Narrower arithmetic wraps on purpose too often to assume that it does not.
pub(super) const TRUSTED_BITS: u32 = 32;

/// A wrapping operation with a larger constant is more likely a hash than an index.
const TRUSTED_CONSTANT: u64 = 1 << 20;

impl Integer {
    fn exact(expr: Given<Expr>, bits: u32) -> Self {
        Self { expr, bits, is_exact: true }
    }

    /// The expression, obliged to equal the signed value.
    pub(super) fn signed(self) -> Given<Expr> {
        let half = 1 << (self.bits - 1);
        if self.is_exact { self.expr } else { self.expr.within(Some(-half), Some(half - 1)) }
    }

    /// The expression, obliged to equal the unsigned value.
    pub(super) fn unsigned(self) -> Given<Expr> {
        match self.expr.value.as_constant() {
            Some(constant) => self.expr.map(|_| constant.rem_euclid(1 << self.bits).into()),
            None => {
                self.expr.within(Some(0), (!self.is_exact).then(|| (1 << self.bits.min(63)) - 1))
            }
        }
    }
}

impl Given<Expr> {
    pub(super) fn within(mut self, min: Option<i128>, max: Option<i128>) -> Self {
        self.obligations.insert(Obligation {
            expr: self.value.clone(),
            min,
            max,
            risk: Risk::Wraps,
        });
        self
    }
}

impl Evolution<'_> {
    /// A number of bytes that `user` uses.
    pub fn length(&self, value: Value, user: Block) -> Option<Given<Expr>> {
        self.integer(value, user).map(Integer::unsigned)
    }

    /// An expression that is congruent to an integer which `user` uses.
    pub fn index(&self, value: Value, user: Block) -> Option<Given<Expr>> {
        self.integer(value, user).map(|integer| integer.expr).filter(Given::is_checkable)
    }

    /// Describes an integer that `user` uses.
    pub(super) fn integer(&self, value: Value, user: Block) -> Option<Integer> {
        let known = self.integers.borrow().get(&value).cloned();
        let integer = known.unwrap_or_else(|| {
            // A cycle through phis finds this entry, and ends there.
            self.integers.borrow_mut().insert(value, None);
            let integer = self.describe_integer(value);
            self.integers.borrow_mut().insert(value, integer.clone());
            integer
        });
        let integer = integer?;
        Some(Integer { expr: self.seen_from(value, integer.expr, user)?, ..integer })
    }

    fn describe_integer(&self, value: Value) -> Option<Integer> {
        let bits = value.ty().integer_bits().filter(|bits| (2..=64).contains(bits))?;
        if let Some(constant) = value.as_integer() {
            let expr = Expr::from(i128::from(constant));
            return is_manageable(&expr).then(|| Integer::exact(Given::plainly(expr), bits));
        }
        let is_invariant = self.invariants.is_invariant(value);
        if let Some(stride) = self.descriptors.stride(value).filter(|_| is_invariant) {
            return Some(Integer::exact(assumed_stride(stride, self.parameter(value)), bits));
        }
        if let Some(swapped) = value.as_instruction().and_then(|read| self.swapped_integer(read)) {
            return Some(Integer::exact(swapped, bits));
        }
        if let Some(length) = self.deeper(|| self.between_pointers(value)).flatten() {
            return Some(length);
        }
        if !is_invariant && let Some(length) = self.deeper(|| self.stored_length(value)).flatten() {
            return Some(Integer::exact(length, bits));
        }
        let instruction = value.as_instruction().filter(|&i| !is_invariant || is_transparent(i));
        let described = instruction.and_then(|i| self.deeper(|| self.operation(i, bits))?);
        described.filter(|integer| is_manageable(&integer.expr.value)).or_else(|| {
            is_invariant.then(|| Integer::exact(Given::plainly(self.parameter(value)), bits))
        })
    }

    /// The bytes or the elements from one pointer to another, as in a vector's `size()`.
    fn between_pointers(&self, value: Value) -> Option<Integer> {
        let instruction = self.invariants.definition(value)?;
        let constant = || instruction.operand(1).as_integer().filter(|&number| number > 0);
        let (bytes, unit) = match instruction.opcode() {
            Opcode::Sub => (value, 1),
            Opcode::SDiv => (instruction.operand(0), constant()?),
            Opcode::AShr | Opcode::LShr => {
                (instruction.operand(0), 1 << constant().filter(|&bits| bits < 16)?)
            }
            _ => return None,
        };
        let bytes =
            Integer { expr: self.pointer_difference(bytes, unit)?, bits: 64, is_exact: false };
        let bytes =
            if instruction.opcode() == Opcode::LShr { bytes.unsigned() } else { bytes.signed() };
        let elements = bytes.value.divided(unit.into()).filter(is_manageable)?;
        Some(Integer::exact(bytes.map(|_| elements), 64))
    }

    fn operation(&self, instruction: Instruction, bits: u32) -> Option<Integer> {
        let operand = |index| self.integer(instruction.operand(index), instruction.block());
        let constant = |index| instruction.operand(index).as_integer();
        let divisor = || constant(1).filter(|&divisor| divisor > 0);
        let power = || {
            constant(1)
                .filter(|&n| (0..i64::from(bits.min(45)) - 1).contains(&n))
                .map(|n| 1_i64 << n)
        };
        let keeps_exact = instruction.has_no_signed_wrap() || instruction.is_disjoint_or();
        let ring = |a: Integer, b: Integer, join: fn(Expr, Expr) -> Expr| Integer {
            is_exact: keeps_exact && a.is_exact && b.is_exact,
            expr: a.expr.zip(b.expr, join),
            bits,
        };
        let exact = |expr| Integer::exact(expr, bits);
        let congruent = |expr| Integer { expr, bits, is_exact: false };
        Some(match instruction.opcode() {
            Opcode::Phi => match sole_incoming(instruction) {
                Some(only) => self.integer(only, instruction.block())?,
                None if self.forest.headed_by(instruction.block()).is_none() => {
                    self.integer_join(instruction)?
                }
                None => self.integer_induction(instruction, bits)?,
            },
            // A parameter is frozen already.
            Opcode::Freeze => {
                let is_preloaded = instruction.operand(0).as_instruction().is_some_and(|load| {
                    self.invariants.is_preloaded(load) || self.rotation(load).is_some()
                });
                operand(0).filter(|_| is_preloaded)?
            }
            Opcode::Add => ring(operand(0)?, operand(1)?, |a, b| a + b),
            Opcode::Or if keeps_exact => ring(operand(0)?, operand(1)?, |a, b| a + b),
            Opcode::Sub => ring(operand(0)?, operand(1)?, |a, b| a - b),
            Opcode::Mul => ring(operand(0)?, operand(1)?, |a, b| a * b),
            Opcode::Shl => {
                let factor = exact(Given::plainly(i128::from(power()?).into()));
                ring(operand(0)?, factor, |a, b| a * b)
            }
            Opcode::Xor if constant(1) == Some(-1) => {
                let inverted = operand(0)?;
                Integer { expr: inverted.expr.map(|a| -a - 1), ..inverted }
            }
            Opcode::Trunc => {
                let wide = operand(0)?;
                let is_exact = keeps_exact && wide.is_exact;
                let expr =
                    if is_exact { wide.expr } else { wide.expr.map(|value| nearest(value, bits)) };
                Integer { expr, bits, is_exact }
            }
            Opcode::SExt => exact(operand(0)?.signed()),
            Opcode::ZExt if instruction.extends_non_negative() => exact(operand(0)?.signed()),
            Opcode::ZExt => exact(operand(0)?.unsigned()),
            Opcode::And => self.masked(operand(0)?, constant(1)?)?,
            Opcode::AShr if let Some((narrow, bits, scale)) = sign_extended(instruction) => {
                let narrow = self.integer(narrow, instruction.block())?;
                exact(
                    Integer {
                        expr: narrow.expr.map(|value| nearest(value, bits)),
                        bits,
                        is_exact: false,
                    }
                    .signed()
                    .map(|value| value * scale),
                )
            }
            Opcode::AShr => exact(operand(0)?.signed().zip(Given::plainly(power()?), Expr::floor)),
            Opcode::LShr => {
                congruent(operand(0)?.unsigned().zip(Given::plainly(power()?), Expr::floor))
            }
            Opcode::SDiv if constant(1).is_none() => {
                exact(whole_quotient(operand(0)?.signed(), operand(1)?.signed())?)
            }
            Opcode::UDiv if constant(1).is_none() => {
                exact(whole_quotient(operand(0)?.unsigned(), operand(1)?.unsigned())?)
            }
            Opcode::UDiv => {
                congruent(operand(0)?.unsigned().zip(Given::plainly(divisor()?), Expr::floor))
            }
            Opcode::URem => {
                exact(operand(0)?.unsigned().zip(Given::plainly(divisor()?), Expr::modulo))
            }
            Opcode::SDiv => {
                exact(operand(0)?.signed().zip(Given::plainly(divisor()?), towards_zero))
            }
            Opcode::SRem => {
                let remainder = |a: Expr, by: i64| a.clone() - towards_zero(a, by) * i128::from(by);
                exact(operand(0)?.signed().zip(Given::plainly(divisor()?), remainder))
            }
            Opcode::Select => {
                let test = self.condition(instruction.operand(0), instruction.block())?;
                let (a, b) = (operand(1)?, operand(2)?);
                let is_exact = a.is_exact && b.is_exact;
                let arms = a.expr.zip(b.expr, |a, b| (a, b));
                Integer { expr: test.zip(arms, |test, (a, b)| test.select(a, b)), bits, is_exact }
            }
            Opcode::Call => {
                let calls = |name| instruction.calls_intrinsic(name);
                let pick = if calls("llvm.smin") || calls("llvm.umin") {
                    Expr::lesser
                } else {
                    Expr::greater
                };
                if calls("llvm.smin") || calls("llvm.smax") {
                    exact(operand(0)?.signed().zip(operand(1)?.signed(), pick))
                } else if calls("llvm.umin") || calls("llvm.umax") {
                    congruent(operand(0)?.unsigned().zip(operand(1)?.unsigned(), pick))
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }

    /// A phi that gets one and the same number from all sides, as redundancy elimination leaves them.
    fn integer_join(&self, phi: Instruction) -> Option<Integer> {
        let mut arms =
            phi.incoming().into_iter().map(|(value, _)| self.integer(value, phi.block()));
        let first = arms.next()??;
        arms.try_fold(first, |a, b| {
            let b = b.filter(|b| b.expr.value == a.expr.value)?;
            Some(Integer {
                is_exact: a.is_exact && b.is_exact,
                expr: a.expr.zip(b.expr, |same, _| same),
                ..a
            })
        })
    }

    /// `value & mask`, for a mask that keeps the low bits or clears them.
    fn masked(&self, value: Integer, mask: i64) -> Option<Integer> {
        let as_power = |n: i64| (n > 0 && n.count_ones() == 1).then_some(n);
        if mask == i64::from(u32::MAX) {
            let low = Integer { bits: 32, is_exact: false, expr: value.expr };
            Some(Integer::exact(low.unsigned(), value.bits))
        } else if as_power(mask.checked_add(1)?).is_some_and(|modulus| modulus > limits::DIVISOR) {
            // LLVM adds such masks where it knows that they change nothing.
            Some(Integer::exact(value.expr.within(Some(0), Some(mask.into())), value.bits))
        } else if let Some(modulus) = as_power(mask + 1) {
            Some(Integer::exact(value.expr.map(|a| a.modulo(modulus)), value.bits))
        } else {
            let step = as_power(mask.checked_neg()?)?;
            Some(Integer { expr: value.expr.map(|a| a.round_down(step)), ..value })
        }
    }
}

/// For `(x << n) >> m` with `m <= n`: `x`, the number of its bits that are kept, and their factor.
fn sign_extended(shift: Instruction) -> Option<(Value, u32, i128)> {
    let left = shift.operand(0).as_instruction().filter(|left| left.opcode() == Opcode::Shl)?;
    let amount = |shift: Instruction| u32::try_from(shift.operand(1).as_integer()?).ok();
    let kept = shift.ty().integer_bits()?.checked_sub(amount(left)?).filter(|&kept| kept > 1)?;
    Some((left.operand(0), kept, 1 << amount(left)?.checked_sub(amount(shift)?)?))
}

/// The congruent expression with the smallest coefficients. LLVM writes `-1` as `0xffffffff` where
/// only the low bits count.
fn nearest(value: Expr, bits: u32) -> Expr {
    if bits < TRUSTED_BITS {
        return value;
    }
    let half = 1 << (bits - 1);
    let reduced = |factor: i128| (factor + half).rem_euclid(2 * half) - half;
    value.terms().map(|(monomial, factor)| Expr::term(monomial.clone(), reduced(factor))).sum()
}

/// Of a multiple of the divisor, as a counter with a run-time step is.
fn whole_quotient(dividend: Given<Expr>, divisor: Given<Expr>) -> Option<Given<Expr>> {
    let (factor, 1) = divisor.value.terms().exactly_one().ok()? else { return None };
    let quotient = dividend.value.without_factor(factor).filter(|_| divisor.value.depth() == 0)?;
    Some(dividend.zip(divisor.within(Some(1), None), |_, _| quotient))
}

/// C's division.
fn towards_zero(dividend: Expr, divisor: i64) -> Expr {
    let upwards = -(-dividend.clone()).floor(divisor);
    dividend.clone().at_least(0).select(dividend.floor(divisor), upwards)
}

/// Whether an invariant is better seen as a function of its operands than as a parameter of its
/// own. The model must know that `n - 1` and `(long)n` are related to `n`.
fn is_transparent(instruction: Instruction) -> bool {
    use Opcode::*;
    let is_trusted = |value: Value| {
        value.ty().integer_bits().is_some_and(|bits| bits >= TRUSTED_BITS)
            && (instruction.has_no_signed_wrap()
                || value.as_integer().is_none_or(|n| n.unsigned_abs() <= TRUSTED_CONSTANT))
    };
    match instruction.opcode() {
        SExt | Freeze => true,
        Add | Sub | Mul | Shl | Or | Xor | ZExt | Trunc => {
            instruction.operands().into_iter().chain([instruction.value()]).all(is_trusted)
        }
        _ => false,
    }
}

/// The first stride of a descriptor is the element's size, and the others are multiples of that.
fn assumed_stride(stride: Stride, loaded: Expr) -> Given<Expr> {
    let value = match stride.dimension == 0 {
        true => i128::from(stride.element).into(),
        false => loaded.clone().round_down(stride.element),
    };
    let expr = loaded - value.clone();
    let obligation = Obligation { expr, min: Some(0), max: Some(0), risk: Risk::Strided };
    Given { value, obligations: [obligation].into() }
}
