//! Loads and stores of shared memory. A lane that is masked off touches none of it.

use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Value};
use crate::loops::ir::expr::{Expr, VariableId};
use crate::loops::vectorizer::analysis::{Access, Pattern};
use crate::loops::vectorizer::cost::payoff::RETRY;
use crate::loops::vectorizer::iteration::PAGE;
use crate::loops::vectorizer::tuning::LANES_IN_A_PASS;
use crate::loops::vectorizer::tuning::{GROUPS_AHEAD, LINE, MASKED_AHEAD, STEPS_AHEAD};

impl Group<'_> {
    pub fn access(&mut self, number: usize, mask: Mask) {
        let (plan, builder, access) = (self.plan, self.builder, &self.plan.accesses.all[number]);
        let instruction = access.instruction;
        let is_verified =
            !self.is_first && self.frame.job.choice.verifies_first && plan.is_repeated(number);
        plan.watches.get(&number).filter(|_| !is_verified).inspect(|watch| self.watch(watch, mask));
        plan.walks.get(&number).inspect(|(across, down)| self.prefetch(access, *across, down));
        let stored = access.is_write.then(|| match self.lane {
            Some(_) => self.get(instruction.operand(0)),
            None => self.wide(instruction.operand(0)),
        });
        let (pattern, alignment) = (&plan.patterns[number], Some(instruction.alignment()));
        let loaded = match (pattern, stored) {
            _ if access.private.is_some() => self.private_access(number, stored, mask),
            (_, Some(value)) if self.lane.is_some() => {
                self.store_lane(number, value, self.pointer(&access.address, 0))
            }
            (_, None) if self.lane.is_some() => {
                Some(builder.load(access.ty, self.pointer(&access.address, 0), alignment))
            }
            (Pattern::Uniform, None) => {
                let value = builder.load(access.ty, self.pointer(&access.address, 0), alignment);
                Some(if self.is_wide(instruction.value()) { self.splat(value) } else { value })
            }
            (Pattern::Uniform, Some(value)) if mask.is_none() => self.store_lane(
                number,
                builder.lane(value, self.lanes - 1),
                self.pointer(&access.address, 0),
            ),
            (Pattern::Uniform, _) => self.one_by_one(number, stored, mask),
            (Pattern::Chosen(all), _) => {
                let loads = all.iter().map(|(tests, address)| {
                    let lanes = self.bits(self.under(tests, mask).expect("it has a test"));
                    self.as_integer(self.masked_load(access, self.pointer(address, 0), lanes, 1))
                });
                let all = loads.reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b));
                all.map(|bits| builder.reinterpret(bits, access.ty.vector(self.lanes)))
            }
            (Pattern::Packed, _) => self.packed(number, stored, mask),
            (Pattern::MostlyContiguous(slopes), _) => {
                let follows = |&(id, slope): &(VariableId, i64)| self.has_slope(id, slope);
                let all = slopes
                    .iter()
                    .map(follows)
                    .reduce(|a, b| builder.arithmetic(Arithmetic::And, a, b));
                let is_contiguous =
                    self.all(self.narrowed(mask, builder.freeze(all.expect("something varies"))));
                self.either(
                    is_contiguous,
                    || self.contiguous(number, stored, None, 1),
                    || {
                        if pattern.follows_data(&plan.forms) {
                            let passes = builder.index(self.lanes.div_ceil(LANES_IN_A_PASS).into());
                            self.frame.meter(Some(RETRY), [builder.index(0), passes]);
                        }
                        self.one_by_one(number, stored, mask)
                    },
                )
            }
            _ => match pattern.direction(access.bytes) {
                Some(direction) => self.contiguous(number, stored, mask, direction),
                None => {
                    return plan.runs.get(&number).into_iter().for_each(|run| self.run(run, mask));
                }
            },
        };
        loaded.into_iter().for_each(|value| self.define(instruction.value(), value));
    }

    /// The processor's own prefetchers do not follow such a stride from page to page.
    fn prefetch(&self, access: &Access, across: i64, down: &Expr) {
        let builder = self.builder;
        let (own, bytes) = (self.pointer(&access.address, 0), across * i64::from(self.lanes));
        let below = self.frame.index(&(down.clone() * STEPS_AHEAD));
        // A later step, which may end in one more line, into the first cache. A later group into the second.
        for (ahead, length, locality) in
            [(below, bytes + LINE - 8, 3), (builder.index(GROUPS_AHEAD * bytes), bytes, 2)]
        {
            self.prefetch_bytes(builder.offset(own, ahead), length, locality);
        }
    }

    fn prefetch_bytes(&self, start: Value, length: i64, locality: i64) {
        let (builder, word) = (self.builder, self.builder.module.integer_type(32));
        for line in (0..length).step_by(LINE as usize) {
            let address = builder.offset(start, builder.index(line));
            let arguments = [address, word.zero(), word.constant(locality), word.constant(1)];
            builder.intrinsic("llvm.prefetch", builder.module.void_type(), &arguments);
        }
    }

    /// Of consecutive elements, which later groups go on with in `direction`.
    fn masked_load(&self, access: &Access, pointer: Value, lanes: Value, direction: i64) -> Value {
        self.prefetch_masked(access, pointer, direction);
        self.builder.masked_load(pointer, lanes, access.ty.vector(self.lanes).zero())
    }

    fn prefetch_masked(&self, access: &Access, pointer: Value, direction: i64) {
        if self.plan.flow.loops[access.at].is_none() {
            let ahead = self.builder.offset(pointer, self.builder.index(direction * MASKED_AHEAD));
            self.prefetch_bytes(ahead, access.bytes * i64::from(self.lanes), 3);
        }
    }

    fn either(
        &self,
        test: Value,
        yes: impl FnOnce() -> Option<Value>,
        no: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        let builder = self.builder;
        let [first, second, after] = ["then", "else", "after"].map(|name| builder.new_block(name));
        builder.branch(test, first, second);
        builder.move_to(first);
        let a = yes().map(|value| (value, builder.block()));
        builder.jump(after);
        builder.move_to(second);
        let b = no().map(|value| (value, builder.block()));
        builder.jump(after);
        builder.move_to(after);
        a.zip(b).map(|(a, b)| builder.phi(a.0.ty(), &[a, b]).value())
    }

    pub fn store_lane(&self, number: usize, value: Value, pointer: Value) -> Option<Value> {
        let alignment = Some(self.plan.accesses.all[number].instruction.alignment());
        self.log(number, pointer, || {
            (self.builder.load(value.ty(), pointer, alignment), 1, self.builder.index(1))
        });
        self.builder.store(value, pointer, alignment);
        None
    }

    fn contiguous(
        &self,
        number: usize,
        stored: Option<Value>,
        mask: Mask,
        direction: i64,
    ) -> Option<Value> {
        let (job, access) = (self.frame.job, &self.plan.accesses.all[number]);
        let is_native = job.machine.masked_bytes.is_some_and(|least| access.bytes >= least);
        let masked = || self.masked_access(number, stored, mask, direction);
        match mask {
            Some(own) if !is_native => self.mostly_whole(number, stored, own, direction, || {
                self.one_by_one(number, stored, mask)
            }),
            // Before AVX-512, a masked store may take over twelve cycles.
            Some(own) if stored.is_some() && job.choice.mask_bits > 1 => {
                self.mostly_whole(number, stored, own, direction, masked)
            }
            _ => masked(),
        }
    }

    fn masked_access(
        &self,
        number: usize,
        stored: Option<Value>,
        mask: Mask,
        direction: i64,
    ) -> Option<Value> {
        let (builder, access) = (self.builder, &self.plan.accesses.all[number]);
        let ty = access.ty.vector(self.lanes);
        let alignment = Some(access.instruction.alignment().min(access.bytes as u32));
        let backwards = Vec::from_iter((0..i64::from(self.lanes)).rev());
        let in_order = |vector| {
            if direction < 0 { builder.shuffle(vector, vector, &backwards) } else { vector }
        };
        let pointer = self.pointer(&access.address, if direction < 0 { self.lanes - 1 } else { 0 });
        let mask = mask.map(in_order);
        let load = || match mask {
            Some(mask) => self.masked_load(access, pointer, self.bits(mask), direction),
            None => builder.load(ty, pointer, alignment),
        };
        let Some(value) = stored.map(in_order) else { return Some(in_order(load())) };
        self.log(number, pointer, || {
            (load(), self.lanes, mask.map_or(builder.index(-1), |mask| self.lane_bits(mask)))
        });
        let Some(ordered) = mask else {
            builder.store(value, pointer, alignment);
            return None;
        };
        builder.intrinsic(
            "llvm.masked.store",
            builder.module.void_type(),
            &[value, pointer, self.bits(ordered)],
        );
        None
    }

    fn packed(&self, number: usize, stored: Option<Value>, mask: Mask) -> Option<Value> {
        let (builder, access) = (self.builder, &self.plan.accesses.all[number]);
        let Some(lanes) = mask.map(|own| self.bits(own)) else {
            return self.masked_access(number, stored, None, 1);
        };
        let (start, ty) = (self.pointer(&access.address, 0), access.ty.vector(self.lanes));
        self.prefetch_masked(access, start, 1);
        let Some(value) = stored else {
            return Some(builder.intrinsic(
                "llvm.masked.expandload",
                ty,
                &[start, lanes, ty.zero()],
            ));
        };
        let all = self.count_lanes(mask);
        self.log(number, start, || {
            let written = self.first_lanes(all);
            let old = builder.masked_load(start, self.bits(written), ty.zero());
            (old, self.lanes, self.lane_bits(written))
        });
        // Some processors are very slow to compress into memory. LLVM 22 compresses more than a
        // register through the stack, with an aligned store to an address that is not aligned.
        let register = i64::from(self.frame.job.machine.vector_bytes) / access.bytes;
        let width = register.min(self.lanes.into());
        // It also crashes on a vector of 8 bytes, so zeros fill up the narrowest register.
        let filling =
            std::iter::repeat_n(self.lanes.into(), (16 / access.bytes - width).max(0) as usize);
        (0..i64::from(self.lanes)).step_by(width as usize).fold(start, |pointer, first| {
            let part = |whole: Value, first| {
                let order = (first..first + width).chain(filling.clone());
                builder.shuffle(whole, whole.ty().zero(), &Vec::from_iter(order))
            };
            let [value, lanes] = [value, lanes].map(|whole| part(whole, first));
            let arguments = [value, lanes, value.ty().poison()];
            let packed =
                builder.intrinsic("llvm.experimental.vector.compress", value.ty(), &arguments);
            let bits = builder.zero_extend(builder.pack(lanes), self.frame.word());
            let count = builder.intrinsic("llvm.ctpop", bits.ty(), &[bits]);
            let arguments = [packed, pointer, part(self.bits(self.first_lanes(count)), 0)];
            builder.intrinsic("llvm.masked.store", builder.module.void_type(), &arguments);
            builder.offset(
                pointer,
                builder.arithmetic(Arithmetic::Mul, count, builder.index(access.bytes)),
            )
        });
        None
    }

    /// Moves a whole vector if all lanes take part, or touch their elements anyway.
    fn mostly_whole(
        &self,
        number: usize,
        stored: Option<Value>,
        mask: Value,
        direction: i64,
        slowly: impl FnOnce() -> Option<Value>,
    ) -> Option<Value> {
        let (builder, access) = (self.builder, &self.plan.accesses.all[number]);
        let whole = |stored| self.masked_access(number, stored, None, direction);
        let cover = self.plan.covers.get(&number).filter(|_| !self.frame.job.machine.is_sanitized);
        let Some(cover) = cover.map(|at| self.masks[at]) else {
            let mut wanted = (u64::MAX >> (64 - self.lanes)) as i64;
            // What lies between two elements of an array can be read.
            if stored.is_none() && !self.frame.job.machine.is_sanitized {
                wanted = 1 | 1 << (self.lanes - 1);
            }
            let own =
                builder.arithmetic(Arithmetic::And, self.lane_bits(mask), builder.index(wanted));
            return self.either(
                builder.equal(own, builder.index(wanted)),
                || whole(stored),
                slowly,
            );
        };
        let mut is_safe = cover.map_or(builder.boolean(true), |cover| self.all(cover));
        if stored.is_some() {
            // Another page might be read-only.
            let lowest =
                self.pointer(&access.address, if direction < 0 { self.lanes - 1 } else { 0 });
            let within = builder.arithmetic(
                Arithmetic::And,
                builder.address_of(lowest),
                builder.index(PAGE - 1),
            );
            let fits =
                builder.at_most(within, builder.index(PAGE - access.bytes * i64::from(self.lanes)));
            is_safe = builder.arithmetic(Arithmetic::And, is_safe, fits);
        }
        let blended = |new| self.blend(Some(mask), new, whole(None).expect("it is a load"));
        self.either(is_safe, || whole(stored.map(blended)), slowly)
    }
}
