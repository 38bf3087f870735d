//! The stack slots whose addresses do not escape, and all their uses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits;
use super::rejection::{Reason, SlotRejection};
use crate::analysis::pointer_uses::{PointerUse, PointerUses, UseKind};
use crate::llvm::{Analyses, Instruction, Opcode, Value};
use crate::opt_out;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SlotId(pub usize);

pub struct Slot {
    pub alloca: Instruction,
    /// All slots lie side by side in one range of addresses.
    pub start: i64,
    pub bytes: i64,
    pub uses: Vec<SlotUse>,
    /// The instructions that compute pointers into it.
    pub pointers: Vec<Instruction>,
    /// Whether one of those may also point elsewhere.
    pub is_mixed: bool,
}

#[derive(Clone, Copy)]
pub struct SlotUse {
    pub user: Instruction,
    pub operand: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A plain load, the source of a copy, or an argument that is only read.
    Read,
    /// A plain store, the target of a copy or a fill, or a lifetime marker.
    Write,
    Compare,
    /// A volatile or atomic access, a call that may write, or a hint. It cannot be removed or
    /// redirected.
    Fixed,
}

#[derive(Default)]
pub struct Slots {
    pub all: Vec<Slot>,
    /// For each pointer, the slots that it may point into.
    targets: FxHashMap<Value, Vec<SlotId>>,
    users: FxHashSet<Instruction>,
}

impl SlotUse {
    /// Whether this passes the pointer to a callee, other than `memcpy` or the like.
    pub fn is_argument(&self) -> bool {
        self.user.is_call() && self.user.block_length().is_none()
    }
}

impl Slots {
    /// Also returns the reasons for leaving out other slots that hold constants.
    pub fn find(analyses: Analyses) -> (Self, Vec<SlotRejection>) {
        let function = analyses.function;
        let (mut candidates, mut misses) = (Vec::new(), Vec::new());
        for alloca in function.entry().instructions() {
            let Some(bytes) =
                alloca.slot_bytes().filter(|bytes| (1..=limits::SLOT_BYTES).contains(bytes))
            else {
                continue;
            };
            match Slot::of(analyses, alloca, bytes) {
                (slot, _) if opt_out::covers_instruction(alloca) => {
                    let load = slot.with_role(Role::Read).next().filter(|_| slot.gets_constants());
                    let miss =
                        |culprit| SlotRejection { slot: alloca, reason: Reason::OptedOut, culprit };
                    misses.extend(load.map(|load| miss(load.user)));
                }
                (slot, None) => candidates.push(slot),
                (slot, Some(culprit)) if slot.gets_constants() && slot.is_loaded() => {
                    misses.push(SlotRejection { slot: alloca, reason: Reason::Escapes, culprit });
                }
                _ => {}
            }
        }
        if !candidates.iter().any(|slot| slot.gets_constants() && !slot.suits_llvm()) {
            return (Self::default(), misses);
        }
        // `longjmp` adds edges that the control-flow graph does not show.
        if let Some(culprit) = function.instructions().find(|call| call.returns_twice()) {
            let blocked = candidates.iter().filter(|slot| slot.gets_constants());
            misses.extend(blocked.map(|slot| SlotRejection {
                slot: slot.alloca,
                reason: Reason::ReturnsTwice,
                culprit,
            }));
            return (Self::default(), misses);
        }

        let mut slots = Self::default();
        for mut slot in candidates {
            slot.start = slots.end();
            for pointer in slot.pointers.iter().chain([&slot.alloca]) {
                slots.targets.entry(pointer.value()).or_default().push(SlotId(slots.all.len()));
            }
            slots.users.extend(slot.uses.iter().map(|each| each.user));
            slots.all.push(slot);
        }
        (slots, misses)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// An aligned address above all slots.
    pub fn end(&self) -> i64 {
        self.all.last().map_or(0, |last| (last.start + last.bytes + 63) & !63)
    }

    pub fn get(&self, id: SlotId) -> &Slot {
        &self.all[id.0]
    }

    pub fn ids(&self) -> impl Iterator<Item = SlotId> + use<> {
        (0..self.all.len()).map(SlotId)
    }

    pub fn targets(&self, pointer: Value) -> &[SlotId] {
        self.targets.get(&pointer).map_or(&[], Vec::as_slice)
    }

    /// Whether a pointer is a constant distance into one slot, as LLVM's own passes can see.
    pub fn is_fixed_field(&self, mut pointer: Value) -> bool {
        while let Some(instruction) =
            pointer.as_instruction().filter(|_| !self.targets(pointer).is_empty())
        {
            match instruction.opcode() {
                Opcode::Alloca => return true,
                Opcode::GetElementPtr | Opcode::AddrSpaceCast
                    if instruction.operands()[1..]
                        .iter()
                        .all(|index| index.as_integer().is_some()) =>
                {
                    pointer = instruction.operand(0)
                }
                _ => break,
            }
        }
        false
    }

    pub fn is_user(&self, instruction: Instruction) -> bool {
        self.users.contains(&instruction)
    }
}

impl Slot {
    /// Also returns an instruction that lets the address escape.
    fn of(analyses: Analyses, alloca: Instruction, bytes: i64) -> (Self, Option<Instruction>) {
        let PointerUses { uses: all, derived: pointers, is_mixed } =
            PointerUses::of(analyses, alloca.value()).expect("no constant names a slot");
        let (mut uses, mut escape) = (Vec::new(), None);
        for PointerUse { user, operand, kind, .. } in all {
            match role(user, kind) {
                Some(role) => uses.push(SlotUse { user, operand, role }),
                None => escape = escape.or(Some(user)),
            }
        }
        (Self { alloca, start: 0, bytes, uses, pointers, is_mixed }, escape)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &SlotUse> {
        self.uses.iter().filter(move |each| each.role == role)
    }

    pub fn gets_constants(&self) -> bool {
        self.with_role(Role::Write).any(|write| match write.user.opcode() {
            Opcode::Store => write.user.operand(0).is_constant(),
            _ => write.user.block_length().is_some() && write.user.operand(1).is_constant(),
        })
    }

    /// Whether LLVM's own passes will do all that this one could.
    pub fn suits_llvm(&self) -> bool {
        let is_fixed = |pointer: &Instruction| {
            pointer.opcode() == Opcode::GetElementPtr
                && pointer.operands()[1..].iter().all(|index| index.as_integer().is_some())
        };
        self.bytes <= limits::SMALL_BYTES
            && self.pointers.iter().all(is_fixed)
            && !self.with_role(Role::Read).any(SlotUse::is_argument)
    }

    fn is_loaded(&self) -> bool {
        self.with_role(Role::Read).any(|read| read.user.opcode() == Opcode::Load)
    }
}

/// `None` if the use may capture the address.
fn role(user: Instruction, kind: UseKind) -> Option<Role> {
    let is_intrinsic = || user.callee().is_some_and(|callee| callee.is_intrinsic());
    Some(match kind {
        _ if kind.may_capture() || kind == UseKind::Free => return None,
        _ if user.is_volatile_or_atomic() => Role::Fixed,
        UseKind::Load | UseKind::MemSource => Role::Read,
        UseKind::Store | UseKind::MemTarget | UseKind::LifetimeMarker => Role::Write,
        UseKind::Compare => Role::Compare,
        UseKind::Argument { touch, .. } if !touch.writes() && !is_intrinsic() => Role::Read,
        _ => Role::Fixed,
    })
}
