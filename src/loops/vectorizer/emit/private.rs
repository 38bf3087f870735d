//! Accesses to the lanes' copies of an array, and the marks on those of a scratch array.

use super::function::{Frame, count_to, when};
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Type, Value};
use crate::loops::ir::expr::Expr;
use crate::loops::vectorizer::analysis::Private;

/// A lane's mark on an element: it has written it, or has a copy of one that no iteration writes.
const WRITTEN: i64 = 1;
const COPIED: i64 = 2;

pub struct Copies {
    pub values: Value,
    /// A byte for each element and lane.
    marks: Option<Value>,
}

impl Copies {
    pub fn new(private: &Private, buffers: &mut impl Iterator<Item = Value>) -> Self {
        let mut next = || buffers.next().expect("each has a buffer");
        Self { values: next(), marks: private.scratch.as_ref().map(|_| next()) }
    }
}

impl Frame<'_> {
    fn marks_type(&self) -> Type {
        self.builder.module.integer_type(8).vector(self.lanes)
    }

    /// Of all lanes' elements of some size.
    fn row(&self, buffer: Value, element: Value, bytes: i64) -> Value {
        let builder = self.builder;
        builder.offset(
            buffer,
            builder.arithmetic(
                Arithmetic::Mul,
                element,
                builder.index(bytes * i64::from(self.lanes)),
            ),
        )
    }

    /// In the user's own array.
    fn original(&self, private: &Private, element: Value) -> Value {
        let (builder, address) =
            (self.builder, &private.scratch.as_ref().expect("it is scratch").address);
        let start = builder
            .offset(self.invariants.borrow_mut().get(address.base), self.index(&address.offset));
        builder.offset(
            start,
            builder.arithmetic(Arithmetic::Mul, element, builder.index(private.granule)),
        )
    }

    /// Visits each element of some scratch arrays, with the address of its marks.
    fn sweep(&self, is_steady: Option<bool>, visit: impl Fn(usize, Value, Value)) {
        for (number, (private, copies)) in self.plan.privates.iter().zip(&self.copies).enumerate() {
            if let Some(marks) = copies
                .marks
                .filter(|_| is_steady.is_none_or(|wanted| self.plan.is_steady(number) == wanted))
            {
                let count = self.index(&private.bytes.clone().floor(private.granule));
                count_to(self.builder, count, |element| {
                    visit(number, element, self.row(marks, element, 1))
                });
            }
        }
    }

    pub fn clear_marks(&self) {
        self.sweep(None, |_, _, marks| {
            self.builder.store(self.marks_type().zero(), marks, Some(1))
        });
    }

    /// If some lane has written an element. `lane` chooses among those, which it gets as bits.
    fn copy_back(
        &self,
        number: usize,
        element: Value,
        marks: Value,
        lane: impl FnOnce(Value) -> Value,
    ) {
        let (builder, private) = (self.builder, &self.plan.privates[number]);
        let written = builder.splat(builder.module.integer_type(8).constant(WRITTEN), self.lanes);
        let writers =
            builder.pack(builder.equal(builder.load(self.marks_type(), marks, Some(1)), written));
        when(builder, builder.not(builder.is_null(writers)), || {
            let within = builder.arithmetic(
                Arithmetic::Mul,
                lane(builder.zero_extend(writers, self.word())),
                builder.index(private.granule),
            );
            let from = builder
                .offset(self.row(self.copies[number].values, element, private.granule), within);
            let value =
                builder.load(builder.module.integer_type(8 * private.granule as u32), from, None);
            builder.store(value, self.original(private, element), None);
            builder.store(self.marks_type().zero(), marks, Some(1));
        });
    }

    /// After the last group. The marks are still the first one's.
    pub fn copy_back_steady(&self, last_lane: Value) {
        self.sweep(Some(true), |number, element, marks| {
            self.copy_back(number, element, marks, |_| last_lane)
        });
    }

    /// After each group.
    pub fn copy_back_unsteady(&self) {
        let builder = self.builder;
        let last = |writers: Value| {
            let zeros =
                builder.intrinsic("llvm.ctlz", writers.ty(), &[writers, builder.boolean(true)]);
            builder.arithmetic(Arithmetic::Sub, builder.index(63), zeros)
        };
        self.sweep(Some(false), |number, element, marks| {
            self.copy_back(number, element, marks, last)
        });
    }
}

impl Group<'_> {
    /// A value that is larger than an element of the array is taken apart.
    pub fn private_access(
        &self,
        number: usize,
        stored: Option<Value>,
        mask: Mask,
    ) -> Option<Value> {
        let (builder, access) = (self.builder, &self.plan.accesses.all[number]);
        let array = access.private.expect("it is private");
        let (private, copies) = (&self.plan.privates[array], &self.frame.copies[array]);
        let is_tracked = access.is_tracked && (self.is_first || !self.plan.is_steady(array));
        let widened = |ty: Type| if self.lane.is_some() { ty } else { ty.vector(self.lanes) };
        let (granule, count) = (private.granule, access.bytes / private.granule);
        let [whole, part] = [access.bytes, granule]
            .map(|bytes| widened(builder.module.integer_type(8 * bytes as u32)));
        let shifted = |how, value: Value, piece: i64| {
            builder.arithmetic(
                how,
                value,
                self.shaped(whole.scalar().constant(8 * granule * piece), value),
            )
        };
        let mut loaded = Vec::new();
        for piece in 0..count {
            let offset = access.whole.clone() - private.start.clone() + i128::from(piece * granule);
            if let Some(marks) = copies.marks.filter(|_| is_tracked) {
                self.track(array, marks, &offset, access.is_write, mask);
            }
            let cut = |value| {
                builder.resize(shifted(Arithmetic::ShiftRight, self.as_integer(value), piece), part)
            };
            let own = if count == 1 { stored } else { stored.map(cut) };
            let ty = if count == 1 { access.ty } else { part.scalar() };
            loaded.extend(self.touch(copies.values, &offset, [granule, granule], ty, own, mask));
        }
        if count == 1 || access.is_write {
            return loaded.pop();
        }
        let placed = (0..).zip(loaded).map(|(piece, each)| {
            shifted(Arithmetic::ShiftLeft, builder.zero_extend(each, whole), piece)
        });
        placed
            .reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b))
            .map(|all| builder.reinterpret(all, widened(access.ty)))
    }

    /// Loads or stores the lanes' entries for an offset, in a buffer that has `bytes` for each `granule`.
    fn touch(
        &self,
        buffer: Value,
        offset: &Expr,
        [granule, bytes]: [i64; 2],
        ty: Type,
        stored: Option<Value>,
        mask: Mask,
    ) -> Option<Value> {
        let (builder, alignment) = (self.builder, Some(bytes as u32));
        // In bytes of the buffer, times `granule / bytes`.
        let (scaled, ratio) = (offset.clone() * i128::from(self.lanes), granule / bytes);
        let exact = scaled.divided(ratio.into());
        let place = |evaluate: &dyn Fn(&Expr) -> Value| match &exact {
            Some(place) => evaluate(place),
            None => {
                let place = evaluate(&scaled);
                builder.arithmetic(
                    Arithmetic::SignedShiftRight,
                    place,
                    self.shaped(builder.index(ratio.ilog2().into()), place),
                )
            }
        };
        let access = |pointer, ty: Type, stored: Option<Value>| match stored {
            Some(value) => {
                builder.store(value, pointer, alignment);
                None
            }
            None => Some(builder.load(ty, pointer, alignment)),
        };
        if !self.split(offset)[0].is_zero() {
            let within = self.steps(builder.index(0), builder.index(bytes));
            let places =
                builder.arithmetic(Arithmetic::Add, place(&|form| self.evaluate_all(form)), within);
            let pointers = (0..).zip(self.or_sink(builder.offset(buffer, places), mask));
            let loaded = pointers
                .filter_map(|(lane, at)| access(at, ty, stored.map(|all| builder.lane(all, lane))));
            return Some(Vec::from_iter(loaded))
                .filter(|all| !all.is_empty())
                .map(|all| builder.vector(&all));
        }
        let row = builder.offset(buffer, place(&|form| self.evaluate(form, 0)));
        if let Some(lane) = self.lane {
            return access(builder.offset(row, builder.index(i64::from(lane) * bytes)), ty, stored);
        }
        let ty = ty.vector(self.lanes);
        access(
            row,
            ty,
            stored.map(|new| {
                mask.map_or(new, |_| self.blend(mask, new, builder.load(ty, row, alignment)))
            }),
        )
    }

    fn track(&self, array: usize, marks: Value, offset: &Expr, is_write: bool, mask: Mask) {
        let (frame, builder, private) = (self.frame, self.builder, &self.plan.privates[array]);
        let (byte, sizes) = (builder.module.integer_type(8), [private.granule, 1]);
        let mark = if self.lane.is_some() {
            byte.constant(WRITTEN)
        } else {
            self.splat(byte.constant(WRITTEN))
        };
        let Some(own) = self.touch(marks, offset, sizes, byte, is_write.then_some(mark), mask)
        else {
            return;
        };
        let is_new = builder.is_null(own);
        let is_new = self.lane.map_or_else(
            || {
                builder.any(mask.map_or(is_new, |mask| {
                    builder.arithmetic(Arithmetic::And, is_new, self.bits(mask))
                }))
            },
            |_| is_new,
        );
        if !self.split(offset)[0].is_zero() {
            return frame.require(builder.not(is_new), 1);
        }
        let [rare, after] = ["unwritten", "after"].map(|name| builder.new_block(name));
        builder.weigh(builder.branch(is_new, rare, after), [1, 2000]);
        builder.move_to(rare);
        let (written, at) =
            (&private.scratch.as_ref().expect("it is scratch").written, self.evaluate(offset, 0));
        let [first, last] =
            [&(written.first.clone() - i128::from(private.granule - 1)), &written.last]
                .map(|end| frame.index(end));
        frame.require(
            builder.not(builder.arithmetic(
                Arithmetic::And,
                builder.at_most(first, at),
                builder.at_most(at, last),
            )),
            1,
        );
        let element = builder.arithmetic(Arithmetic::SignedDiv, at, builder.index(private.granule));
        let value = builder.load(
            builder.module.integer_type(8 * private.granule as u32),
            frame.original(private, element),
            None,
        );
        builder.store(
            self.splat(value),
            frame.row(frame.copies[array].values, element, private.granule),
            Some(private.granule as u32),
        );
        builder.store(self.splat(byte.constant(COPIED)), frame.row(marks, element, 1), Some(1));
        builder.jump(after);
        builder.move_to(after);
    }
}
