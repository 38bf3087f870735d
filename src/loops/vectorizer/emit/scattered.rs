//! Accesses whose lanes are not adjacent. Each lane moves up to 16 bytes at a time, and shuffles turn those
//! into a vector for each element. Hardware gathers and scatters were measured to be slower.

use rustc_hash::FxHashMap;

use super::function::SINK_BYTES;
use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Type, Value};
use crate::loops::emit::shuffles::{concatenate, transpose};
use crate::loops::ir::expr::Atom;
use crate::loops::vectorizer::analysis::forms::{Address, ITERATION, variables};
use crate::loops::vectorizer::analysis::{Access, Pattern, Run, dense_factor, pieces};

/// Addresses that are searched for a neighbour's.
const RECENT: usize = 16;

impl Group<'_> {
    /// Each lane's address. A lane that is masked off loads what the first active one does, or else gets
    /// an address in the sink.
    fn pointers(&self, address: &Address, is_write: bool, mask: Mask) -> Vec<Value> {
        let Some(active) = mask else {
            return (0..self.lanes).map(|lane| self.pointer(address, lane)).collect();
        };
        if !is_write && !address.offset.mentions(&Atom::Variable(ITERATION)) {
            let (builder, bits) = (self.builder, self.lane_bits(active));
            let first = builder.intrinsic("llvm.cttz", bits.ty(), &[bits, builder.boolean(true)]);
            let values = variables(&address.offset).filter_map(|id| self.plan.forms.value_of(id));
            let safe =
                values.chain([address.base]).filter(|&each| self.is_wide(each)).map(|each| {
                    let own = self.get(each);
                    (
                        each,
                        self.blend(
                            mask,
                            own,
                            builder.splat(builder.element(own, first), self.lanes),
                        ),
                    )
                });
            let safe = FxHashMap::from_iter(safe);
            let lanes = 0..self.lanes;
            return lanes
                .map(|lane| self.pointer_with(address, lane, &|each| safe[&each]))
                .collect();
        }
        let (builder, [varying, uniform]) = (self.builder, self.split(&address.offset));
        let base = builder.offset(self.get(address.base), self.evaluate(&uniform, 0));
        self.or_sink(builder.offset(base, self.evaluate_all(&varying)), mask)
    }

    /// The same some bytes further on. Neighbouring elements share all but the last addition.
    fn shared_pointers(&mut self, access: &Access, further: i64, mask: Mask) -> Vec<Value> {
        let (builder, offset) = (self.builder, access.address.offset.clone() + i128::from(further));
        let is_near = |(known, is_write): &(Address, bool)| {
            let distance = offset.constant_term() - known.offset.constant_term();
            *is_write == access.is_write
                && known.base == access.address.base
                && known.offset.is_parallel_to(&offset)
                && (0..=i128::from(SINK_BYTES - 16)).contains(&distance)
        };
        let known = self.addresses.keys().rev().take(RECENT).find(|known| is_near(known)).cloned();
        let shared = known.unwrap_or_else(|| {
            let own = Address {
                base: access.address.base,
                offset: offset.clone() - i128::from(SINK_BYTES / 4),
            };
            self.addresses
                .insert((own.clone(), access.is_write), self.pointers(&own, access.is_write, mask));
            (own, access.is_write)
        });
        let distance =
            builder.index((offset.constant_term() - shared.0.offset.constant_term()) as i64);
        self.addresses[&shared].iter().map(|&pointer| builder.offset(pointer, distance)).collect()
    }

    pub fn or_sink(&self, pointers: Value, mask: Mask) -> Vec<Value> {
        let safe = self.blend(mask, pointers, self.splat(self.frame.sink));
        (0..self.lanes).map(|lane| self.builder.lane(safe, lane)).collect()
    }

    pub fn one_by_one(&self, number: usize, stored: Option<Value>, mask: Mask) -> Option<Value> {
        let access = &self.plan.accesses.all[number];
        let pointers = self.pointers(&access.address, access.is_write, mask);
        match stored {
            Some(vector) => self.scatter(number, &[vector], &pointers),
            None => return Some(self.gather(access, access.ty, 1, &pointers)[0]),
        }
        None
    }

    fn gather(&self, access: &Access, ty: Type, count: usize, pointers: &[Value]) -> Vec<Value> {
        let (builder, alignment) =
            (self.builder, Some(access.instruction.alignment().min(access.bytes as u32)));
        if count == 1 {
            return vec![builder.vector(&Vec::from_iter(
                pointers.iter().map(|&from| builder.load(ty, from, alignment)),
            ))];
        }
        let row = |&from: &Value| builder.load(ty.vector(count as u32), from, alignment);
        let joined = |first: usize| {
            concatenate(builder, &Vec::from_iter(pointers[first..].iter().step_by(count).map(row)))
        };
        transpose(builder, (0..count).map(joined).collect())
    }

    fn scatter(&self, number: usize, columns: &[Value], pointers: &[Value]) {
        let (builder, count) = (self.builder, columns.len());
        let rows = transpose(builder, columns.to_vec());
        for (lane, &pointer) in pointers.iter().enumerate() {
            let (all, first) = (rows[lane % count], (lane - lane % count) as i64);
            let row = match count {
                1 => builder.lane(all, lane as u32),
                _ => builder.shuffle(all, all, &Vec::from_iter(first..first + count as i64)),
            };
            self.store_lane(number, row, pointer);
        }
    }

    pub fn run(&mut self, run: &Run, mask: Mask) {
        let (builder, all, lanes) = (self.builder, &self.plan.accesses.all, i64::from(self.lanes));
        let (number, length) = (run.elements[0][0], run.elements.len());
        let (first, members) =
            (&all[number], || run.elements.iter().flatten().map(|&member| &all[member]));
        let is_mixed = members().any(|each| each.ty != first.ty);
        let ty =
            if is_mixed { builder.module.integer_type(8 * first.bytes as u32) } else { first.ty };
        let stride = if let Pattern::Strided(stride) = &self.plan.patterns[number] {
            stride.as_constant()
        } else {
            None
        };
        let may_have_gaps = !first.is_write && !self.frame.job.machine.is_sanitized;
        let dense =
            dense_factor(stride, first.bytes, length, may_have_gaps).filter(|_| mask.is_none());
        if first.is_write {
            let column = |members: &Vec<usize>| {
                builder.reinterpret(
                    self.wide(all[members[members.len() - 1]].instruction.operand(0)),
                    ty.vector(self.lanes),
                )
            };
            let columns = Vec::from_iter(run.elements.iter().map(column));
            if let Some(factor) = dense {
                let (joined, order) = (
                    concatenate(builder, &columns),
                    (0..factor * lanes).map(|at| at % factor * lanes + at / factor),
                );
                self.store_lane(
                    run.leader,
                    builder.shuffle(joined, joined, &Vec::from_iter(order)),
                    self.pointer(&first.address, 0),
                );
                return;
            }
            for piece in pieces(length, first.bytes) {
                let pointers = self.shared_pointers(first, piece.start as i64 * first.bytes, mask);
                self.scatter(run.leader, &columns[piece], &pointers);
            }
            return;
        }
        let columns = dense
            .map(|factor| self.deinterleave(first, ty, factor, length as i64))
            .unwrap_or_else(|| {
                let gather = |piece: std::ops::Range<usize>| {
                    let pointers =
                        self.shared_pointers(first, piece.start as i64 * first.bytes, mask);
                    self.gather(first, ty, piece.len(), &pointers)
                };
                pieces(length, first.bytes).into_iter().flat_map(gather).collect()
            });
        for (members, column) in run.elements.iter().zip(columns) {
            for access in members.iter().map(|&member| &all[member]) {
                self.define(
                    access.instruction.value(),
                    builder.reinterpret(column, access.ty.vector(self.lanes)),
                );
            }
        }
    }

    /// The first `length` of each `factor` elements, with whole vectors. It reads no byte after the last.
    fn deinterleave(&self, first: &Access, ty: Type, factor: i64, length: i64) -> Vec<Value> {
        let (builder, lanes, start) =
            (self.builder, i64::from(self.lanes), self.pointer(&first.address, 0));
        let alignment = Some(first.instruction.alignment().min(first.bytes as u32));
        let load = |at: i64, count: i64| {
            builder.load(
                ty.vector(count as u32),
                builder.offset(start, builder.index(at * first.bytes)),
                alignment,
            )
        };
        let (last, excess) = ((factor - 1) * lanes, factor - length);
        let joined = match excess {
            0 => load(0, factor * lanes),
            _ => concatenate(
                builder,
                &Vec::from_iter(
                    (0..factor).map(|part| load((part * lanes).min(last - excess), lanes)),
                ),
            ),
        };
        let column = |element: i64| {
            let places = (0..lanes)
                .map(|lane| lane * factor + element)
                .map(|at| if at < last - excess { at } else { at + excess });
            builder.shuffle(joined, joined, &Vec::from_iter(places))
        };
        (0..length).map(column).collect()
    }
}
