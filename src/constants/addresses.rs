//! The addresses in the slots at which an access can start.
//!
//! `inbounds` keeps an index inside its slot, but not inside its member. So only the index's proven
//! range narrows it, and `nuw`, which says that it does not go backwards.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::limits;
use super::slots::{SlotId, Slots};
use crate::analysis::pointer_uses::sources;
use crate::llvm::{Analyses, Instruction, Opcode, Value};

/// The addresses from `first` to `last`, `stride` apart. The stride is zero if there is one.
#[derive(Clone, Copy)]
pub struct AddressRange {
    pub slot: SlotId,
    pub first: i64,
    pub last: i64,
    pub stride: i64,
}

#[derive(Default)]
pub struct AddressSet {
    pub all: Vec<AddressRange>,
    /// Whether the access may also lie outside the slots.
    pub has_foreign: bool,
}

impl AddressRange {
    /// The bytes that an access of this length can reach.
    pub fn bytes(self, length: i64, slots: &Slots) -> Range<i64> {
        let slot = slots.get(self.slot);
        self.first..self.last.saturating_add(length).min(slot.start + slot.bytes)
    }
}

impl AddressSet {
    /// The address, if it is known.
    pub fn exactly(&self) -> Option<AddressRange> {
        match self.all[..] {
            [only] if only.first == only.last && !self.has_foreign => Some(only),
            _ => None,
        }
    }
}

/// A strided interval of byte offsets.
#[derive(Clone, Copy, Default)]
struct Distance {
    least: i128,
    most: i128,
    /// It divides the difference between any two of the offsets.
    stride: i128,
    /// The narrowest arithmetic on the way that may wrap.
    wraps_at: Option<u32>,
}

const FAR: i128 = 1 << 100;

impl Distance {
    const ANY: Self = Self { least: -FAR, most: FAR, stride: 1, wraps_at: None };

    fn add(self, scale: i64, (min, max): (i64, i64)) -> Self {
        let [a, b] = [min, max].map(|end| (i128::from(scale) * i128::from(end)).clamp(-FAR, FAR));
        let step = if min == max { 0 } else { i128::from(scale).abs() };
        // A clamped end may no longer be a multiple of the stride away from the others.
        let stride = if a.abs() == FAR || b.abs() == FAR { 1 } else { gcd(self.stride, step) };
        Self { least: self.least + a.min(b), most: self.most + a.max(b), stride, ..self }
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub struct Locator<'l> {
    pub analyses: Analyses,
    slots: &'l Slots,
    ranges: RefCell<FxHashMap<(Value, Instruction), (i64, i64)>>,
}

impl<'l> Locator<'l> {
    pub fn new(analyses: Analyses, slots: &'l Slots) -> Self {
        Self { analyses, slots, ranges: RefCell::default() }
    }

    /// The signed values that an integer can have at an instruction.
    pub fn range(
        &self,
        value: Value,
        at: Instruction,
        known: &impl Fn(Value) -> Option<Value>,
    ) -> (i64, i64) {
        match known(value).and_then(Value::as_integer) {
            Some(number) => (number, number),
            None if value.ty().integer_bits().is_none_or(|bits| bits > 64) => (i64::MIN, i64::MAX),
            None => *self
                .ranges
                .borrow_mut()
                .entry((value, at))
                .or_insert_with(|| self.proven_range(value, at)),
        }
    }

    fn proven_range(&self, value: Value, at: Instruction) -> (i64, i64) {
        use Opcode::*;
        let analyses = self.analyses;
        let narrow = value
            .as_instruction()
            .filter(|cast| matches!(cast.opcode(), ZExt | SExt))
            .map_or(value, |cast| cast.operand(0));
        let mut ranges = vec![analyses.signed_range_at(value, None)];
        // A mask is there to bound the index. The other analyses would walk all that leads to it.
        if !narrow.as_instruction().is_some_and(|mask| {
            matches!(mask.opcode(), And | URem) && mask.operand(1).is_constant()
        }) {
            ranges.push(analyses.signed_range_at(value, Some(at)));
            ranges
                .extend(analyses.innermost_loop(at.block()).map(|_| analyses.signed_range(value)));
        }
        let common = ranges.into_iter().reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
        // Code that cannot run has an empty range.
        common.filter(|(min, max)| min <= max).unwrap_or((i64::MIN, i64::MAX))
    }

    /// `known` gives the constant that a value is.
    pub fn addresses(
        &self,
        pointer: Value,
        access: Instruction,
        known: &impl Fn(Value) -> Option<Value>,
    ) -> AddressSet {
        let (mut addresses, mut pending) =
            (AddressSet::default(), vec![(pointer, Distance::default(), Some(access))]);
        let mut steps = 0..limits::POINTERS;
        while let Some((pointer, distance, at)) = pending.pop() {
            let targets = self.slots.targets(pointer);
            let Some(instruction) = pointer.as_instruction().filter(|_| !targets.is_empty()) else {
                addresses.has_foreign = true;
                continue;
            };
            let gep = pointer.as_offset(self.analyses.function.module());
            match (instruction.opcode(), gep) {
                (Opcode::Alloca, _) => addresses.all.push(self.address_range(targets[0], distance)),
                (opcode, gep)
                    if steps.next().is_none()
                        || opcode == Opcode::GetElementPtr && gep.is_none() =>
                {
                    addresses.all.extend(
                        targets.iter().map(|&slot| self.address_range(slot, Distance::ANY)),
                    );
                    addresses.has_foreign = true;
                }
                (_, Some(gep)) => {
                    let wraps_at = distance
                        .wraps_at
                        .into_iter()
                        .chain((!gep.is_in_bounds).then_some(gep.bits))
                        .min();
                    let mut moved = Distance { wraps_at, ..distance }.add(gep.constant, (1, 1));
                    for (index, scale) in gep.indices {
                        let (min, max) = self.range(index, at.unwrap_or(instruction), known);
                        let goes_forwards = gep.never_goes_back && gep.is_in_bounds && max >= 0;
                        moved =
                            moved.add(scale, (if goes_forwards { min.max(0) } else { min }, max));
                    }
                    pending.push((gep.pointer, moved, at));
                }
                (Opcode::Phi, _) if self.analyses.heads_loop(instruction.block()) => {
                    for &slot in targets {
                        let range = self
                            .analyses
                            .distance_range(self.slots.get(slot).alloca.value(), pointer);
                        addresses.all.push(self.address_range(
                            slot,
                            range.map_or(Distance::ANY, |range| distance.add(1, range)),
                        ));
                        addresses.has_foreign |= self.slots.get(slot).is_mixed;
                    }
                }
                (opcode, _) => {
                    let mut sources = sources(instruction);
                    if opcode == Opcode::Select
                        && let Some(test) =
                            known(instruction.operand(0)).and_then(Value::as_integer)
                    {
                        sources.remove(usize::from(test != 0));
                    }
                    // Past a phi, the tests that guard the access say nothing about an index.
                    let at = at.filter(|_| opcode != Opcode::Phi);
                    pending.extend(sources.into_iter().map(|source| (source, distance, at)));
                }
            }
        }
        addresses
    }

    pub fn whole(&self, pointer: Value) -> AddressSet {
        let all =
            self.slots.targets(pointer).iter().map(|&slot| self.address_range(slot, Distance::ANY));
        AddressSet { all: all.collect(), has_foreign: true }
    }

    fn address_range(&self, id: SlotId, distance: Distance) -> AddressRange {
        let slot = self.slots.get(id);
        let Distance { least, most, stride, wraps_at } = distance;
        let may_wrap =
            wraps_at.is_some_and(|bits| least < -(1 << (bits - 1)) || most >= 1 << (bits - 1));
        // An access outside its slot is undefined, so only the positions inside count.
        let first = if least >= 0 || stride == 0 { least } else { least.rem_euclid(stride) };
        let last = most.min(i128::from(slot.bytes) - 1);
        if may_wrap || first < 0 || last < first {
            return AddressRange {
                slot: id,
                first: slot.start,
                last: slot.start + slot.bytes - 1,
                stride: 1,
            };
        }
        let last = last - (last - first).checked_rem(stride).unwrap_or(0);
        let stride = if first == last { 0 } else { stride as i64 };
        AddressRange {
            slot: id,
            first: slot.start + first as i64,
            last: slot.start + last as i64,
            stride,
        }
    }
}
