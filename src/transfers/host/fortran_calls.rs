//! The calls of flang's runtime that reach only some descriptors and their data.

use crate::llvm::{Instruction, Value};

/// What a call does to the data of a descriptor.
#[derive(Clone, Copy, PartialEq)]
pub enum DataUse {
    Read,
    /// From this source. It reallocates unless the shapes agree.
    Assign(Value),
    Free,
    /// It may free the data, or fail.
    Replace,
}

/// Their first argument is a descriptor, and they touch no data that was there before.
const ALLOCATING: [&str; 6] = [
    "AllocatableAllocate",
    "AllocatableInitIntrinsicForAllocate",
    "AllocatableSetBounds",
    "PointerAllocate",
    "PointerNullifyIntrinsic",
    "PointerSetBounds",
];

/// Each is followed by a type, and returns a number.
const REDUCTIONS: [&str; 6] = ["DotProduct", "Maxval", "Minval", "Norm2_", "Product", "Sum"];

/// The descriptors that a call may read or write, each with what it does to their data.
pub fn descriptors(call: Instruction) -> Option<Vec<(Value, Option<DataUse>)>> {
    let (name, arguments) =
        (call.callee().filter(|callee| callee.is_declaration())?.name(), call.operands());
    let (name, &first) = (name.strip_prefix("_FortranA")?, arguments.first()?);
    // The others are messages, masks and the name of the source file.
    let has_only = |count: usize| {
        let mut others =
            arguments.iter().skip(count).filter(|each| each.ty().address_space().is_some());
        arguments.len() >= count && others.all(|&each| is_inert(each))
    };
    let is_reduction =
        REDUCTIONS.iter().any(|known| name.starts_with(known)) && !call.ty().is_void();
    let count = if name.starts_with("DotProduct") || ["Assign", "MoveAlloc"].contains(&name) {
        2
    } else {
        1
    };
    Some(match name {
        "ioOutputDescriptor" => vec![(*arguments.get(1)?, Some(DataUse::Read))],
        _ if !has_only(count) => return None,
        _ if is_reduction => {
            arguments[..count].iter().map(|&each| (each, Some(DataUse::Read))).collect()
        }
        "Assign" => {
            vec![(arguments[1], Some(DataUse::Read)), (first, Some(DataUse::Assign(arguments[1])))]
        }
        "MoveAlloc" => vec![(first, Some(DataUse::Replace)), (arguments[1], None)],
        "AllocatableDeallocate" => vec![(first, Some(DataUse::Free))],
        _ if ALLOCATING.contains(&name) => vec![(first, None)],
        _ => return None,
    })
}

/// Whether a pointer is a text, or a plain number such as null.
fn is_inert(pointer: Value) -> bool {
    pointer.is_null() || pointer.read_bytes(|_| ()).is_some() || pointer.is_integer_as_pointer()
}
