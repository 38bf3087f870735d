//! Every use of a pointer, and of the pointers that are derived from it.
//!
//! The walk follows GEPs, address-space casts, phis and selects, and for a global also constant GEPs
//! and casts. It does not enter callees or follow the address through memory. A client that can do
//! so starts another walk at the parameter or at the load.

use rustc_hash::FxHashSet;

use super::calls::CallKind;
use crate::llvm::{Analyses, Instruction, Opcode, Touch, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    /// The address of a load, which may be volatile or atomic.
    Load,
    /// The address of a store, which may be volatile or atomic.
    Store,
    /// The address of an `atomicrmw` or a `cmpxchg`.
    AtomicUpdate,
    /// The source of a `memcpy` or `memmove` that is not volatile.
    MemSource,
    /// The target of a `memset`, `memcpy` or `memmove` that is not volatile.
    MemTarget,
    /// The pointer that a deallocation function frees.
    Free,
    LifetimeMarker,
    /// An operand of a [hint](super::calls::is_hint), or of one of its operand bundles.
    Hint,
    /// Any other argument of a call.
    Argument {
        touch: Touch,
        may_capture: bool,
    },
    /// An operand of an `icmp`.
    Compare,
    PtrToInt,
    /// The value of a store, so the address itself goes into memory.
    StoredValue,
    /// Anything else, such as a `ret`. It may capture the address.
    Other,
}

#[derive(Clone, Copy)]
pub struct PointerUse {
    pub user: Instruction,
    pub operand: usize,
    pub kind: UseKind,
    /// The operand's distance in bytes from the root, if that is a constant.
    pub offset: Option<i64>,
}

#[derive(Default)]
pub struct PointerUses {
    /// All uses but those that only derive another pointer.
    pub uses: Vec<PointerUse>,
    /// The instructions that derive pointers. Each comes after one of its [`sources`].
    pub derived: Vec<Instruction>,
    /// Whether a phi or a select among those may also yield an unrelated pointer.
    pub is_mixed: bool,
}

impl PointerUses {
    /// `None` if a constant holds the address, as the initializer of a global may. The uses of a
    /// global lie in any function of the module, and `analyses` may be those of any.
    pub fn of(analyses: Analyses, root: Value) -> Option<Self> {
        Self::within_budget(analyses, root, || true)
    }

    /// The same, but calls `afford` for each use, and also gives `None` if that returns false.
    pub fn within_budget(
        analyses: Analyses,
        root: Value,
        mut afford: impl FnMut() -> bool,
    ) -> Option<Self> {
        use Opcode::*;
        let module = analyses.function.module();
        let moved = |derived: Value, offset: Option<i64>| {
            let gep = derived.as_offset(module).filter(|gep| gep.indices.is_empty())?;
            offset?.checked_add(gep.constant)
        };
        let mut all = Self::default();
        let (mut pending, mut seen) = (vec![(root, Some(0))], FxHashSet::from_iter([root]));
        while let Some((pointer, offset)) = pending.pop() {
            for constant in pointer.constant_users() {
                afford().then_some(())?;
                let offset = match constant.cast_constant() {
                    Some(_) => offset,
                    None => constant.as_offset(module).map(|_| moved(constant, offset))?,
                };
                pending.extend(seen.insert(constant).then_some((constant, offset)));
            }
            for (user, operand) in pointer.uses() {
                afford().then_some(())?;
                let derives = matches!(user.opcode(), GetElementPtr | AddrSpaceCast | Phi | Select);
                if !derives || user.ty().address_space().is_none() {
                    let kind = classify(analyses, user, operand);
                    all.uses.push(PointerUse { user, operand, kind, offset });
                } else if seen.insert(user.value()) {
                    let is_cast = user.opcode() == AddrSpaceCast;
                    let offset = if is_cast { offset } else { moved(user.value(), offset) };
                    all.derived.push(user);
                    pending.push((user.value(), offset));
                }
            }
        }
        let mut merges = all.derived.iter().filter(|each| matches!(each.opcode(), Phi | Select));
        all.is_mixed = merges.any(|&merge| !sources(merge).iter().all(|each| seen.contains(each)));
        Some(all)
    }

    /// Whether every derived pointer comes from an instruction of one kind.
    pub fn derives_only_by(&self, opcode: Opcode) -> bool {
        self.derived.iter().all(|each| each.opcode() == opcode)
    }
}

impl UseKind {
    /// Whether the memory may afterwards be reached through a pointer that the walk has not seen.
    /// A comparison reveals something about the address, but gives no such pointer.
    pub fn may_capture(self) -> bool {
        match self {
            Self::Argument { may_capture, .. } => may_capture,
            kind => matches!(kind, Self::PtrToInt | Self::StoredValue | Self::Other),
        }
    }
}

/// The pointers that a GEP, a cast, a phi or a select derives its own from.
pub fn sources(derived: Instruction) -> Vec<Value> {
    match derived.opcode() {
        Opcode::Phi => derived.operands(),
        Opcode::Select => derived.operands().split_off(1),
        _ => vec![derived.operand(0)],
    }
}

fn classify(analyses: Analyses, user: Instruction, operand: usize) -> UseKind {
    match (user.opcode(), operand) {
        (Opcode::Load, _) => UseKind::Load,
        (Opcode::Store, 0) => UseKind::StoredValue,
        (Opcode::Store, _) => UseKind::Store,
        (Opcode::AtomicRmw | Opcode::CmpXchg, 0) => UseKind::AtomicUpdate,
        (Opcode::ICmp, _) => UseKind::Compare,
        (Opcode::PtrToInt, _) => UseKind::PtrToInt,
        (Opcode::Call | Opcode::Invoke, _) => {
            match CallKind::of(analyses.of(user.block().function()), user) {
                CallKind::Hint => UseKind::Hint,
                // It is the callee, or in an operand bundle.
                _ if operand >= user.operands().len() => UseKind::Other,
                CallKind::LifetimeMarker => UseKind::LifetimeMarker,
                CallKind::MemIntrinsic { .. } if operand == 0 => UseKind::MemTarget,
                CallKind::MemIntrinsic { .. } => UseKind::MemSource,
                CallKind::Free(pointer) if pointer == user.operand(operand) => UseKind::Free,
                _ => UseKind::Argument {
                    touch: user.argument_touch(operand),
                    may_capture: user.may_capture_argument(operand),
                },
            }
        }
        _ => UseKind::Other,
    }
}
