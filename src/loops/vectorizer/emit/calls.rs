//! Operations that have no vector form, and `errno`.

use super::function::when;
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Instruction, NOT_UNROLLED, Value};
use crate::loops::emit;

impl Group<'_> {
    /// A scalar copy of an operation, which sets the `errno` of a lane.
    pub fn in_lane(&self, operation: Instruction, lane: Value, operands: &[Value]) -> Value {
        let (builder, word) = (self.builder, self.builder.module.integer_type(32));
        let Some([codes, _]) =
            self.frame.errno.filter(|_| self.plan.errno_calls.contains(&operation))
        else {
            return builder.copy(operation, operation.ty(), operands);
        };
        let (own, errno) = (self.place(codes, word, lane), emit::errno(builder));
        builder.store(builder.load(word, own, None), errno, None);
        let result = builder.copy(operation, operation.ty(), operands);
        builder.store(builder.load(word, errno, None), own, None);
        result
    }

    /// One call for all lanes of a mask.
    pub fn uniform_call(&self, call: Instruction, mask: Mask) -> Value {
        let (builder, word) = (self.builder, self.builder.module.integer_type(32));
        let ([codes, _], errno) = (self.frame.errno.expect("it is tracked"), emit::errno(builder));
        builder.store(word.zero(), errno, None);
        let result = builder.copy(call, call.ty(), &self.scalar_operands(call));
        let (code, before) =
            (builder.load(word, errno, None), builder.load(word.vector(self.lanes), codes, None));
        let lanes = self.narrowed(mask, builder.not(builder.is_null(code)));
        builder.store(self.blend(Some(lanes), self.splat(code), before), codes, None);
        result
    }

    fn place(&self, array: Value, element: crate::llvm::Type, lane: Value) -> Value {
        let builder = self.builder;
        builder.offset(
            array,
            builder.arithmetic(
                Arithmetic::Mul,
                lane,
                builder.index(builder.module.size_of(element)),
            ),
        )
    }

    /// A vector in memory, with whole bytes for each lane.
    fn spilled(&self, vector: Value) -> Value {
        let (builder, module) = (self.builder, self.builder.module);
        let bits = vector.ty().scalar().integer_bits().map(|bits| bits.next_power_of_two().max(8));
        let stored = bits.map_or(vector, |bits| {
            builder.zero_extend(vector, module.integer_type(bits).vector(self.lanes))
        });
        super::function::variable(builder, stored)
    }

    /// In a loop over the lanes of a mask. The back end makes one call of `sin` and `cos` of one angle, so
    /// a later operation on the same operands joins it.
    pub fn lane_by_lane(&mut self, operation: Instruction, mask: Mask) -> Value {
        if let Some(&known) = self.values.get(&operation.value()) {
            return known;
        }
        let (builder, plan, sources) = (self.builder, self.plan, operation.operands());
        let is_twin = |other: &Instruction| {
            let is_angular = |each: Instruction| {
                ["llvm.sin", "llvm.cos"].iter().any(|name| each.calls_intrinsic(name))
            };
            is_angular(operation)
                && is_angular(*other)
                && other.operands() == sources
                && plan.phases.of(other.value()) == self.phase
                && plan.tests_of(*other) == plan.tests_of(operation)
        };
        let later = std::iter::successors(operation.next(), |each| each.next()).filter(is_twin);
        let operations = Vec::from_iter([operation].into_iter().chain(later.take(1)));
        let fields = |ty: crate::llvm::Type| ty.fields().unwrap_or(vec![ty]);
        let inputs = Vec::from_iter(sources.iter().map(|&each| {
            if self.is_wide(each) {
                self.spilled(self.plain(self.get(each), each.ty()))
            } else {
                self.get(each)
            }
        }));
        let outputs = operations.iter().map(|each| {
            fields(each.ty())
                .into_iter()
                .map(|ty| self.spilled(ty.vector(self.lanes).zero()))
                .collect()
        });
        let outputs: Vec<Vec<Value>> = outputs.collect();
        let stored = |slot: Value| slot.as_instruction().expect("it is a slot").slot_type();
        let fitted = |value: Value, ty| {
            if value.ty() == ty { value } else { builder.zero_extend(value, ty) }
        };

        let all = mask.map_or(builder.index((u64::MAX >> (64 - self.lanes)) as i64), |mask| {
            self.lane_bits(mask)
        });
        when(builder, builder.not(builder.is_null(all)), || {
            let (before, [start, after]) =
                (builder.block(), ["lane", "after"].map(|name| builder.new_block(name)));
            builder.jump(start);
            builder.move_to(start);
            let left = builder.phi(all.ty(), &[(all, before)]);
            let lane =
                builder.intrinsic("llvm.cttz", all.ty(), &[left.value(), builder.boolean(true)]);
            let own = |slot: Value| self.place(slot, stored(slot).scalar(), lane);
            let operand = |(&source, &input): (&Value, &Value)| match self.is_wide(source) {
                true => fitted(builder.load(stored(input).scalar(), own(input), None), source.ty()),
                false => input,
            };
            let operands = Vec::from_iter(sources.iter().zip(&inputs).map(operand));
            for (&operation, slots) in operations.iter().zip(&outputs) {
                let result = self.in_lane(operation, lane, &operands);
                for (at, &slot) in slots.iter().enumerate() {
                    let field =
                        if result.ty().is_aggregate() { builder.field(result, at) } else { result };
                    builder.store(fitted(field, stored(slot).scalar()), own(slot), None);
                }
            }
            let less = builder.arithmetic(Arithmetic::Sub, left.value(), builder.index(1));
            let rest = builder.arithmetic(Arithmetic::And, left.value(), less);
            left.add_incoming(rest, builder.block());
            builder.describe_loop(
                builder.branch(builder.is_null(rest), after, start),
                &[NOT_UNROLLED],
            );
            builder.move_to(after);
        });
        for (operation, slots) in operations.into_iter().zip(outputs) {
            let read = |(&slot, ty): (&Value, crate::llvm::Type)| {
                fitted(builder.load(stored(slot), slot, None), ty.vector(self.lanes))
            };
            let vectors = Vec::from_iter(slots.iter().zip(fields(operation.ty())).map(read));
            let fill = |all, (at, &field): (usize, &Value)| builder.with_field(all, at, field);
            let whole = operation.ty().fields().map(|_| {
                vectors.iter().enumerate().fold(self.wide_type(operation.ty()).zero(), fill)
            });
            self.values.insert(operation.value(), whole.unwrap_or_else(|| self.masked(vectors[0])));
        }
        self.values[&operation.value()]
    }

    pub fn saturating(&mut self, call: Instruction, mask: Mask) -> Value {
        let (builder, ty) = (self.builder, self.wide_type(call.ty()));
        let argument = self.or_zero(self.wide(call.operand(0)), mask);
        let bits = call.ty().integer_bits().expect("it is an integer");
        let limit = self.splat(call.operand(0).ty().float(f64::from(bits - 1).exp2()));
        let size = builder.intrinsic("llvm.fabs", argument.ty(), &[argument]);
        // Such numbers have the order of their bits, and a NaN comes last.
        let is_beyond = builder.at_most(self.as_integer(limit), self.as_integer(size));
        let is_rare = builder.any(builder.freeze(is_beyond));
        let [rare, usual, after] =
            ["beyond", "within", "after"].map(|name| builder.new_block(name));
        builder.weigh(builder.branch(is_rare, rare, usual), [1, 2000]);
        builder.move_to(rare);
        let slow = (self.lane_by_lane(call, mask), builder.block());
        builder.jump(after);
        builder.move_to(usual);
        self.forbid_speculation(true);
        let fast = (builder.truncate_to_integer(argument, ty), usual);
        builder.jump(after);
        builder.move_to(after);
        builder.phi(ty, &[slow, fast]).value()
    }

    /// The library's `sqrt` is the instruction, but for a negative number it sets `errno` too.
    pub fn root(&mut self, call: Instruction, mask: Mask) -> Value {
        let (builder, argument) = (self.builder, self.wide(call.operand(0)));
        if self.plan.errno_calls.contains(&call) {
            let operands = [self.or_zero(argument, mask), argument.ty().zero()];
            let negative = self.compare("olt", &operands, || builder.is_negative(operands[0]));
            let [rare, after] = ["negative", "after"].map(|name| builder.new_block(name));
            builder.weigh(builder.branch(self.any(negative), rare, after), [1, 2000]);
            builder.move_to(rare);
            self.lane_by_lane(call, Some(negative));
            builder.jump(after);
            builder.move_to(after);
        }
        self.silently(call, mask, vec![argument], |_, operands| {
            builder.intrinsic("llvm.sqrt", argument.ty(), operands)
        })
    }
}
