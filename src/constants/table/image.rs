//! A slot's known bytes as the initializer of a global.

use crate::constants::contents::Contents;
use crate::constants::limits::Budget;
use crate::constants::memory::SlotMemory;
use crate::constants::slots::Slot;
use crate::llvm::{Module, Value};

/// Runs of bytes, with addresses between them. `None` unless all is constant or undefined.
pub fn initializer(
    module: Module,
    image: &SlotMemory,
    slot: &Slot,
    may_have_addresses: bool,
    budget: &Budget,
) -> Option<Value> {
    let end = slot.start + slot.bytes;
    let pieces = image.pieces(slot.start..end, usize::MAX)?;
    budget.spend(pieces.len());
    let is_constant = pieces
        .iter()
        .all(|piece| piece.typed_clobbers == 0 && !matches!(piece.contents, Contents::Unknown(_)));
    (is_constant && pieces.iter().any(|piece| piece.contents != Contents::Undefined))
        .then_some(())?;

    let pointer_bytes = i64::from(module.pointer_bytes());
    let (mut fields, mut run, mut at) = (Vec::new(), Vec::new(), slot.start);
    for (index, piece) in pieces.iter().enumerate() {
        while at < piece.end {
            if let Some(byte) = piece.contents.byte(module, at) {
                run.push(byte);
                at += 1;
                continue;
            }
            let mut covering =
                pieces[index..].iter().take_while(|other| other.start < at + pointer_bytes);
            let is_whole =
                at + pointer_bytes <= end && covering.all(|other| other.contents == piece.contents);
            let address = (may_have_addresses && is_whole)
                .then(|| piece.contents.load(module, at, module.pointer_type()))??;
            fields.extend([
                module.constant_bytes(&std::mem::take(&mut run)),
                address.is_known_when_linking().then_some(address)?,
            ]);
            at += pointer_bytes;
        }
    }
    fields.push(module.constant_bytes(&run));
    Some(if fields.len() == 1 { fields[0] } else { module.packed_struct(&fields) })
}
