//! Does arithmetic on bytes and shorts in 8 or 16 bits, where C has promoted it to `int`.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Iteration;
use crate::llvm::{Builder, Instruction, Opcode, Predicate, Type, Value};
use crate::loops::vectorizer::flow::Flow;

type Range = RangeInclusive<i64>;

/// The values that follow from small loaded ones.
#[derive(Default)]
struct Ranges(FxHashMap<Value, Range>);

pub fn narrow(iteration: &Iteration, flow: &Flow) {
    let mut ranges = Ranges::default();
    for each in flow.instructions() {
        let range = ranges.derive(each).filter(|range| fits(range, 32, true));
        ranges.0.extend(range.map(|range| (each.value(), range)));
    }
    let operations = flow.blocks[1..].iter().flat_map(|block| block.instructions());
    let operations =
        Vec::from_iter(operations.filter(|&each| ranges.can_narrow(iteration, each, 16)));
    let is_byte = |&each: &Instruction| ranges.can_narrow(iteration, each, 8);
    let bits = if operations.iter().all(is_byte) { 8 } else { 16 };
    let (ty, mut narrow) =
        (iteration.analyses.function.module().integer_type(bits), FxHashMap::default());
    for operation in operations {
        let (builder, mut operands) = (Builder::before(operation), operation.operands());
        for (index, operand) in operands.iter_mut().enumerate().filter(|(_, each)| is_int(**each)) {
            let early = match operation.opcode() {
                Opcode::Phi => &Builder::before(operation.incoming()[index].1.terminator()),
                _ => &builder,
            };
            let known = narrow.get(operand).copied();
            *operand = known.unwrap_or_else(|| match ranges.of(*operand) {
                Some(_) => early.resize(*operand, ty),
                None => saturated(early, *operand, ty),
            });
        }
        let result = if is_int(operation.value()) { ty } else { operation.ty() };
        // `llvm.abs` of the least number is right as an unsigned one.
        if operation.calls_intrinsic("llvm.abs") {
            operands[1] = builder.boolean(false);
        }
        let mut new = builder.copy(operation, result, &operands);
        new.as_instruction().inspect(|copy| copy.drop_poison_flags());
        if let Some(range) = ranges.0.get(&operation.value()).cloned() {
            if operation.opcode() == Opcode::Phi {
                builder.move_before(operation.block().start());
            }
            let wide = match fits(&range, bits, true) {
                true => builder.resize(new, operation.ty()),
                false => builder.zero_extend(new, operation.ty()),
            };
            narrow.insert(wide, std::mem::replace(&mut new, wide));
            ranges.0.remove(&operation.value());
            ranges.0.insert(wide, range);
        }
        operation.replace(new);
    }
}

fn is_int(value: Value) -> bool {
    value.ty().integer_bits() == Some(32)
}

fn fits(range: &Range, bits: u32, is_signed: bool) -> bool {
    let least = if is_signed { -(1 << (bits - 1)) } else { 0 };
    least <= *range.start() && *range.end() < least + (1 << bits)
}

fn saturated(builder: &Builder, value: Value, ty: Type) -> Value {
    let most = (1 << (ty.integer_bits().expect("it is an integer") - 1)) - 1;
    let clamp = |value: Value, (name, end)| {
        builder.intrinsic(name, value.ty(), &[value, value.ty().constant(end)])
    };
    builder.resize([("llvm.smin", most), ("llvm.smax", !most)].into_iter().fold(value, clamp), ty)
}

impl Ranges {
    fn of(&self, value: Value) -> Option<Range> {
        self.0.get(&value).cloned().or(value.as_integer().map(|own| own..=own))
    }

    fn derive(&self, operation: Instruction) -> Option<Range> {
        use Opcode::*;
        let operands = operation.operands();
        if !is_int(operation.value()) {
            return None;
        } else if matches!(operation.opcode(), ZExt | SExt) {
            let count = 1 << operands[0].ty().integer_bits().filter(|&bits| bits <= 16)?;
            let least = if operation.opcode() == SExt { -count / 2 } else { 0 };
            return Some(least..=least + count - 1);
        }
        let all: Vec<Range> = operands
            .iter()
            .filter(|each| is_int(**each))
            .map(|&each| self.of(each))
            .collect::<Option<_>>()?;
        operands.iter().any(|each| self.0.contains_key(each)).then_some(())?;
        let ends = |range: &Range| [*range.start(), *range.end()];
        let hull = |values: Vec<i64>| Some(*values.iter().min()?..=*values.iter().max()?);
        let corners = |apply: fn(i64, i64) -> i64| {
            hull(
                itertools::iproduct!(ends(&all[0]), ends(&all[1]))
                    .map(|(a, b)| apply(a, b))
                    .collect(),
            )
        };
        let is_natural = all.iter().all(|range| *range.start() >= 0);
        let is_small =
            operands.get(1).and_then(|by| by.as_integer()).is_some_and(|by| (1..16).contains(&by));
        let calls = |signed, unsigned| {
            operation.calls_intrinsic(signed) || is_natural && operation.calls_intrinsic(unsigned)
        };
        match operation.opcode() {
            Add => corners(|a, b| a + b),
            Sub => corners(|a, b| a - b),
            Mul => corners(|a, b| a * b),
            Shl if is_small => corners(|a, b| a << b),
            AShr if is_small => corners(|a, b| a >> b),
            LShr if is_small && is_natural => corners(|a, b| a >> b),
            SDiv | UDiv if is_natural && operands[1].as_integer() > Some(0) => {
                corners(|a, b| a / b)
            }
            And => Some(
                0..=all
                    .iter()
                    .filter(|range| *range.start() >= 0)
                    .map(|range| *range.end())
                    .min()?,
            ),
            Or | Xor if is_natural => {
                Some(0..=((all[0].end() | all[1].end()) as u64 + 1).next_power_of_two() as i64 - 1)
            }
            Select | Phi => hull(all.iter().flat_map(ends).collect()),
            Call if calls("llvm.smin", "llvm.umin") => corners(i64::min),
            Call if calls("llvm.smax", "llvm.umax") => corners(i64::max),
            Call if operation.calls_intrinsic("llvm.abs") => {
                Some(0..=all[0].start().abs().max(all[0].end().abs()))
            }
            _ => None,
        }
    }

    fn can_narrow(&self, iteration: &Iteration, operation: Instruction, bits: u32) -> bool {
        use Opcode::*;
        let operands =
            Vec::from_iter(operation.operands().into_iter().filter(|each| is_int(*each)));
        let all_fit = |is_signed| {
            operands
                .iter()
                .all(|&each| self.of(each).is_some_and(|range| fits(&range, bits, is_signed)))
        };
        if let Some((a, predicate, b)) = operation.comparison() {
            // An invariant beyond the type compares as its end does, with all that is short of the ends.
            let is_inside = |own: Value, limit: Value| {
                let range = self
                    .0
                    .get(&own)
                    .filter(|_| iteration.is_invariant(limit) && self.of(limit).is_none());
                range.is_some_and(|range| fits(&(range.start() - 1..=range.end() + 1), bits, true))
            };
            let is_signed = || all_fit(true) || is_inside(a, b) || is_inside(b, a);
            return operands.iter().any(|each| self.0.contains_key(each))
                && match predicate {
                    Predicate::Less { signed: true, .. } => is_signed(),
                    Predicate::Less { signed: false, .. } => all_fit(false) || all_fit(true),
                    _ => is_signed() || all_fit(false),
                };
        }
        let Some(range) = self.0.get(&operation.value()) else { return false };
        let is_unsigned =
            operation.calls_intrinsic("llvm.umin") || operation.calls_intrinsic("llvm.umax");
        let is_shift = matches!(operation.opcode(), Shl | LShr | AShr);
        (fits(range, bits, true) || fits(range, bits, false))
            && (!is_shift || operands[1].as_integer() < Some(bits.into()))
            && match operation.opcode() {
                ZExt | SExt => false,
                LShr | UDiv => all_fit(false),
                AShr | SDiv | Call => all_fit(!is_unsigned),
                _ => true,
            }
    }
}
