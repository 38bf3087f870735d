//! The transfer functions: how each use of a slot changes what is known of it.

use std::ops::Range;

use super::{Reading, Solver};
use crate::constants::addresses::{AddressRange, AddressSet};
use crate::constants::contents::{self, Contents, Piece};
use crate::constants::limits;
use crate::constants::memory::SlotMemory;
use crate::llvm::{Instruction, Opcode, Type, Value};

/// A length that covers any slot.
const ALL: i64 = limits::SLOT_BYTES;

impl Solver<'_> {
    /// Returns the constant that a load gives.
    pub(super) fn access(&mut self, user: Instruction, memory: &mut SlotMemory) -> Option<Value> {
        match user.opcode() {
            Opcode::Load if user.is_volatile_or_atomic() => {}
            Opcode::Load => return self.load(user, memory),
            Opcode::Store => self.store(user, memory),
            Opcode::AtomicRmw | Opcode::CmpXchg => {
                let length = self.length_of(user.operand(1).ty());
                self.clobber(user, &self.addresses(user.operand(0), user), length, memory);
            }
            _ if user.is_lifetime_marker() => {
                let whole = self.locator.whole(user.marked_slot()).all;
                whole.into_iter().for_each(|address_range| {
                    memory.write(address_range.bytes(ALL, self.slots), Contents::Undefined)
                });
            }
            _ if user.block_length().is_some() => self.block_operation(user, memory),
            _ if user.is_call() => self.call(user, memory),
            _ => {}
        }
        None
    }

    fn addresses(&self, pointer: Value, access: Instruction) -> AddressSet {
        self.locator.addresses(pointer, access, &|value| self.facts.constant(value))
    }

    fn length_of(&self, ty: Type) -> i64 {
        if ty.is_plain_data() { self.module.store_size_of(ty) } else { ALL }
    }

    fn pieces(&self, memory: &SlotMemory, bytes: Range<i64>, most: i64) -> Option<Vec<Piece>> {
        let pieces = memory.pieces(bytes, most as usize);
        self.budget.spend(pieces.as_ref().map_or(most as usize, Vec::len));
        pieces
    }

    fn load(&mut self, load: Instruction, memory: &SlotMemory) -> Option<Value> {
        let (addresses, length) =
            (self.addresses(load.operand(0), load), self.length_of(load.ty()));
        self.facts.obstacles.remove(&load);
        let is_simple =
            self.module.fills_its_bytes(load.ty()) && (1..=limits::LOAD_BYTES).contains(&length);
        let mut values = Vec::new();
        for &address_range in addresses.all.iter().filter(|_| is_simple && !addresses.has_foreign) {
            values.push(self.value_at(load, address_range, length, memory));
        }
        if !self.slots.is_fixed_field(load.operand(0)) {
            self.facts
                .readings
                .insert(load, vec![Reading { addresses, length, memory: memory.clone() }]);
        }
        values.into_iter().reduce(|a, b| a.filter(|_| a == b))?
    }

    fn value_at(
        &mut self,
        load: Instruction,
        address_range: AddressRange,
        length: i64,
        memory: &SlotMemory,
    ) -> Option<Value> {
        let bytes = Some(address_range.bytes(length, self.slots))
            .filter(|bytes| bytes.end - bytes.start >= length)?;
        // Anywhere in a run of equal bytes, a load gives the same.
        let mut pieces = self.pieces(memory, bytes, length.max(64))?;
        let typed_clobbers = pieces.iter().fold(0, |all, piece| all | piece.typed_clobbers);
        let analyses = self.locator.analyses;
        let is_hit = |&(index, &store): &(usize, &Instruction)| {
            typed_clobbers >> index & 1 == 1 && !analyses.types_disjoint(load, store)
        };
        let blamed = pieces.iter().find_map(|piece| {
            if let Contents::Unknown(blamed) = piece.contents { blamed } else { None }
        });
        if let Some(culprit) = blamed
            .or_else(|| self.typed_stores.iter().enumerate().find(is_hit).map(|(_, &store)| store))
        {
            self.facts.obstacles.extend((address_range.stride == 0).then_some((load, culprit)));
            return None;
        }
        if address_range.stride != 0 {
            let filled = Some(pieces[0].contents)
                .filter(|contents| matches!(contents, Contents::Filled(_)))?;
            pieces.iter().all(|piece| piece.contents == filled).then(|| pieces.truncate(1))?;
        }
        contents::load(self.module, &pieces, load.ty())
    }

    fn store(&mut self, store: Instruction, memory: &mut SlotMemory) {
        let (value, addresses) = (store.operand(0), self.addresses(store.operand(1), store));
        let length = self.length_of(value.ty());
        let Some(address_range) =
            addresses.exactly().filter(|_| !store.is_volatile_or_atomic() && length < ALL)
        else {
            return self.clobber(store, &addresses, length, memory);
        };
        let contents = match self
            .facts
            .constant(value)
            .filter(|_| value.ty().is_aggregate() || self.module.fills_its_bytes(value.ty()))
        {
            Some(constant) if !constant.is_undefined() => {
                Contents::Stored { constant, origin: address_range.first }
            }
            _ => Contents::Unknown(None),
        };
        memory.write(address_range.bytes(length, self.slots), contents);
    }

    /// A may-write of unknown bytes, to any of some addresses.
    fn clobber(
        &mut self,
        writer: Instruction,
        addresses: &AddressSet,
        length: i64,
        memory: &mut SlotMemory,
    ) {
        let clobber_bit = self.clobber_bit_of(writer);
        for &address_range in &addresses.all {
            let mut hit = |address_range: AddressRange| match clobber_bit {
                Some(clobber_bit) => {
                    memory.add_typed_clobber(address_range.bytes(length, self.slots), clobber_bit)
                }
                None => memory.write(
                    address_range.bytes(length, self.slots),
                    Contents::Unknown(Some(writer)),
                ),
            };
            if address_range.stride > length
                && (address_range.last - address_range.first) / address_range.stride
                    < limits::STRIDES
            {
                let starts = (address_range.first..=address_range.last)
                    .step_by(address_range.stride as usize);
                self.budget.spend(starts.clone().count());
                starts.for_each(|first| hit(AddressRange { first, last: first, ..address_range }));
            } else {
                hit(address_range);
            }
        }
    }

    /// The bit for a store's TBAA type. Such a store does not clobber loads of other types.
    fn clobber_bit_of(&mut self, store: Instruction) -> Option<u64> {
        (store.opcode() == Opcode::Store && !store.is_volatile_or_atomic()).then_some(())?;
        let tag = store.type_tag()?;
        let known = self.typed_stores.iter().position(|other| other.type_tag() == Some(tag));
        let index = Some(known.unwrap_or(self.typed_stores.len())).filter(|&index| index < 64)?;
        self.typed_stores.extend(known.is_none().then_some(store));
        Some(1 << index)
    }

    /// A `memset`, `memcpy` or `memmove`.
    fn block_operation(&mut self, call: Instruction, memory: &mut SlotMemory) {
        let (source, size) = (call.operand(1), call.block_length().expect("it has a length"));
        let (least, most) = self.locator.range(size, call, &|value| self.facts.constant(value));
        let length = if least < 0 { ALL } else { most.min(ALL) };
        let (to, from) = (self.addresses(call.operand(0), call), self.addresses(source, call));
        let exact_source =
            from.exactly().map(|address_range| address_range.bytes(length, self.slots));
        if !from.all.is_empty() {
            self.facts
                .readings
                .insert(call, vec![Reading { addresses: from, length, memory: memory.clone() }]);
        }
        let Some(address_range) = to.exactly().filter(|_| least == length) else {
            return self.clobber(call, &to, length, memory);
        };

        let bytes = address_range.bytes(length, self.slots);
        if let Some(from) = exact_source
            .filter(|from| !from.is_empty() && from.end - from.start == bytes.end - bytes.start)
        {
            let shift = bytes.start - from.start;
            for Piece { start, end, contents, typed_clobbers } in
                self.pieces(memory, from, ALL).unwrap_or_default()
            {
                // A typed clobber spares loads of other types, but the copy may be read with any
                // type.
                let contents = if typed_clobbers == 0 {
                    contents.moved(shift)
                } else {
                    Contents::Unknown(None)
                };
                memory.write(start + shift..end + shift, contents);
            }
            return;
        }
        let contents =
            self.facts.constant(source).and_then(|constant| match constant.ty().address_space() {
                Some(_) => {
                    Some(Contents::Copied { pointer: constant, origin: address_range.first })
                }
                None => constant.as_integer().map(|byte| Contents::Filled(byte as u8)),
            });
        memory.write(bytes, contents.unwrap_or(Contents::Unknown(None)));
    }

    fn call(&mut self, call: Instruction, memory: &mut SlotMemory) {
        let arguments = call.operands().into_iter().enumerate();
        let passed: Vec<(usize, Value)> =
            arguments.filter(|&(_, pointer)| !self.slots.targets(pointer).is_empty()).collect();
        for &(_, pointer) in passed.iter().filter(|&&(index, _)| call.writes_through(index)) {
            self.clobber(call, &self.locator.whole(pointer), ALL, memory);
        }
        let reading = |&(_, pointer): &(usize, Value)| Reading {
            addresses: self.locator.whole(pointer),
            length: ALL,
            memory: memory.clone(),
        };
        let readings = passed.iter().map(reading).collect();
        self.facts.readings.insert(call, readings);
    }
}
