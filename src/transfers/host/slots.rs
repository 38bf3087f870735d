//! Store-to-load forwarding for stack slots.
//!
//! An offload call takes the addresses of its arrays, and those hold the addresses of mapped
//! pointer variables. LLVM treats all these slots as captured, so that any call or store may change
//! them. This module knows that the runtime does not keep them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::contexts::{ContextValue, body_of};
use super::{Host, openmp};
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Instruction, Opcode, Origin, Type, Value};
use crate::transfers::libomptarget::{self, OffloadKind};

/// The values that may be in some bytes at one point.
#[derive(Clone, Default)]
pub struct ReachingValues {
    /// The distinct values that reach the point.
    pub values: Vec<Value>,
    /// The stores, copies and fills that put them there.
    pub stores: Vec<Instruction>,
    /// Whether the bytes are unwritten on some path, as when an `if` clause guards both ends of a
    /// region.
    is_partial: bool,
}

impl ReachingValues {
    /// The only value, if every path has it. It then dominates the point.
    pub fn exactly(&self) -> Option<Value> {
        (self.values.len() == 1 && !self.is_partial).then(|| self.values[0])
    }
}

#[derive(Clone, Copy)]
enum Write {
    /// A store, `memset` or `memcpy`, from one offset up to another.
    Bytes(i64, i64),
    Lifetime,
    Unknown,
}

/// The writes to a slot whose address is captured only by `leaks`.
#[derive(Default)]
struct SlotWrites {
    writes: Vec<(Instruction, Write)>,
    /// The stores of its address.
    leaks: Vec<Instruction>,
}

#[derive(Default)]
pub struct SlotCache {
    known: RefCell<HashMap<Value, Option<Rc<SlotWrites>>>>,
    /// The stores into offload arrays, and whether each only names a pointer to attach.
    offload_stores: RefCell<HashMap<Instruction, bool>>,
}

impl SlotCache {
    pub fn note_offload_stores(&self, stores: &[Instruction], only_attaches: bool) {
        for &store in stores {
            *self.offload_stores.borrow_mut().entry(store).or_insert(true) &= only_attaches;
        }
    }
}

/// What one write means for a load: a value, undefined bytes, or no overlap.
enum Found {
    Value(Value),
    Nothing,
    Elsewhere,
}

impl Host {
    fn slot(&self, root: Value) -> Option<Rc<SlotWrites>> {
        root.as_instruction().filter(|root| root.opcode() == Opcode::Alloca)?;
        let mut known = self.slots.known.borrow_mut();
        known.entry(root).or_insert_with(|| self.find_writes(root).map(Rc::new)).clone()
    }

    fn find_writes(&self, root: Value) -> Option<SlotWrites> {
        let all = PointerUses::within_budget(self.analyses, root, || self.afford(1))?;
        all.derives_only_by(Opcode::GetElementPtr).then_some(())?;
        let mut slot = SlotWrites::default();
        for PointerUse { user, operand, kind, offset } in all.uses {
            let bytes = |length: Option<i64>| {
                let range = || Some(Write::Bytes(offset?, offset?.checked_add(length?)?));
                (user, range().unwrap_or(Write::Unknown))
            };
            match kind {
                _ if user.is_volatile_or_atomic() => return None,
                UseKind::Load | UseKind::MemSource | UseKind::Compare | UseKind::Hint => {}
                UseKind::StoredValue => slot.leaks.push(user),
                UseKind::Store => {
                    let ty = user.operand(0).ty();
                    slot.writes.push(bytes(ty.is_plain_data().then(|| self.module().size_of(ty))));
                }
                UseKind::MemTarget => {
                    slot.writes.push(bytes(user.block_length().and_then(Value::as_integer)))
                }
                UseKind::LifetimeMarker => slot.writes.push((user, Write::Lifetime)),
                UseKind::Argument { touch, may_capture } => {
                    let declared = (!may_capture).then_some(touch.writes());
                    let writes = call_writes(user, operand, declared)?;
                    slot.writes.extend(writes.then_some((user, Write::Unknown)));
                }
                _ => return None,
            }
        }
        Some(slot)
    }

    /// A slot that only its listed writes change.
    fn private_slot(&self, root: Value) -> Option<Rc<SlotWrites>> {
        let is_harmless = |leak: &Instruction| {
            let block = ContextValue::top(leak.operand(1)).base_and_offset(self.module()).0.value;
            let launches = |user: Instruction| {
                OffloadKind::of(user) == Some(OffloadKind::Launch) && user.operand(5) == block
            };
            self.slots.offload_stores.borrow().get(leak) == Some(&true)
                || block.as_instruction().is_some() && block.users().into_iter().any(launches)
        };
        self.slot(root).filter(|slot| slot.leaks.iter().all(is_harmless))
    }

    /// Whether a pointer is into a slot that no offload call maps.
    pub fn is_never_mapped(&self, pointer: Value) -> bool {
        self.private_slot(ContextValue::top(pointer).base_and_offset(self.module()).0.value)
            .is_some()
    }

    /// Whether a store puts an address where only an offload call reads it.
    pub fn is_offload_store(&self, store: Instruction) -> bool {
        self.slots.offload_stores.borrow().contains_key(&store)
    }

    /// Whether this is a slot whose address no load can return.
    pub fn is_unaliased(&self, root: Value) -> bool {
        let is_offload = |&leak: &Instruction| self.is_offload_store(leak);
        self.private_slot(root).is_some()
            || self.slot(root).is_some_and(|slot| slot.leaks.iter().all(is_offload))
    }

    /// What `reader` finds at some bytes past a pointer, if that is constant or private memory.
    pub fn contents(
        &self,
        pointer: Value,
        offset: i64,
        ty: Type,
        reader: Instruction,
    ) -> Option<ReachingValues> {
        if let Some(constant) = self.module().fold_load(pointer, offset, ty) {
            return Some(ReachingValues { values: vec![constant], ..ReachingValues::default() });
        }
        let (root, start) = ContextValue::top(pointer).base_and_offset(self.module());
        let (slot, offset) = (self.private_slot(root.value)?, start.checked_add(offset)?);
        let writes: HashMap<Instruction, Write> = slot.writes.iter().copied().collect();
        (writes.len() == slot.writes.len() && self.afford(writes.len())).then_some(())?;

        let (mut contents, mut seen) = (ReachingValues::default(), HashSet::new());
        let mut pending = vec![self.around(reader).memory_before(reader)?];
        while let Some(state) = pending.pop() {
            self.afford(1).then_some(())?;
            match state.origin() {
                _ if !seen.insert(state) => {}
                Origin::Entry => contents.is_partial = true,
                Origin::Merge(states) => pending.extend(states),
                Origin::Write(writer) => {
                    let found =
                        writes.get(&writer).map(|&write| self.written(writer, write, offset, ty));
                    match found.unwrap_or(Some(Found::Elsewhere))? {
                        Found::Elsewhere => {
                            pending.extend(self.around(writer).memory_before(writer))
                        }
                        Found::Nothing => contents.is_partial = true,
                        Found::Value(value) => {
                            contents.stores.push(writer);
                            contents
                                .values
                                .extend((!contents.values.contains(&value)).then_some(value));
                        }
                    }
                }
            }
        }
        (!contents.values.is_empty()).then_some(contents)
    }

    fn written(&self, writer: Instruction, write: Write, offset: i64, ty: Type) -> Option<Found> {
        let last = offset.checked_add(self.module().size_of(ty))?;
        let (start, end) = match write {
            Write::Bytes(start, end) if end <= offset || last <= start => {
                return Some(Found::Elsewhere);
            }
            Write::Bytes(start, end) if start <= offset && last <= end => (start, end),
            Write::Lifetime => return Some(Found::Nothing),
            _ => return None,
        };
        let value = match writer.opcode() {
            Opcode::Store => ((start, end) == (offset, last)).then(|| writer.operand(0)),
            _ if writer.operand(1).ty().address_space().is_some() => {
                self.module().fold_load(writer.operand(1), offset - start, ty)
            }
            _ => (writer.operand(1).as_integer() == Some(0)).then(|| ty.zero()),
        };
        value.map(Found::Value)
    }

    /// The slot that a load reads, with the offset, and the instruction of the slot's function that
    /// makes the load.
    fn slot_read(&self, load: &ContextValue) -> Option<(ContextValue, i64, Instruction)> {
        let instruction =
            load.value.as_instruction().filter(|load| load.opcode() == Opcode::Load)?;
        let (root, offset) = load.sibling(instruction.operand(0)).base_and_offset(self.module());
        let reader = load.calls.get(root.calls.len()).copied().unwrap_or(instruction);
        let is_kept =
            self.private_slot(root.value)?.writes.iter().all(|&(writer, _)| writer != reader);
        (is_kept && instruction.ty().is_plain_data()).then_some((root, offset, reader))
    }

    /// The value that a load from a slot is sure to give.
    pub fn forwarded(&self, load: &ContextValue) -> Option<ContextValue> {
        let (root, offset, reader) = self.slot_read(load)?;
        let value = self.contents(root.value, offset, load.value.ty(), reader)?.exactly()?;
        (value.ty() == load.value.ty()).then(|| root.sibling(value))
    }

    /// All values that a load from a slot can ever give.
    pub(super) fn ever_stored(&self, load: &ContextValue) -> Option<Vec<ContextValue>> {
        let ((root, offset, _), ty) = (self.slot_read(load)?, load.value.ty());
        let mut values = Vec::new();
        for &(writer, write) in &self.private_slot(root.value)?.writes {
            if let Found::Value(value) = self.written(writer, write, offset, ty)? {
                values.push((value.ty() == ty).then(|| root.sibling(value))?);
            }
        }
        Some(values)
    }
}

/// Whether a call may write through an argument. `None` if it may capture the address.
/// `declared` is the answer from its attributes, which OpenMP's runtime calls lack.
fn call_writes(call: Instruction, index: usize, declared: Option<bool>) -> Option<bool> {
    if OffloadKind::of(call).is_some() {
        return Some(libomptarget::writes_argument(call, index));
    }
    if openmp::is_thread_local_call(call) {
        return Some(true);
    }
    if openmp::forked(call).is_some() {
        return body_of(call)?.writes_uncaptured(index.checked_sub(1)?);
    }
    declared
}
