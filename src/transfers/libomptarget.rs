//! The entry points of libomptarget that transfer data or launch a kernel.

use std::collections::HashSet;

use super::limits;
use super::map_type as flag;
use crate::llvm::{Function, Instruction, Module, Opcode, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OffloadKind {
    Begin,
    End,
    Update,
    Launch,
}

pub const BEGIN: &str = "__tgt_target_data_begin_mapper";
pub const END: &str = "__tgt_target_data_end_mapper";

/// Each entry point, and whether it is a `nowait` one.
const ENTRY_POINTS: [(&str, OffloadKind, bool); 7] = [
    (BEGIN, OffloadKind::Begin, false),
    (END, OffloadKind::End, false),
    ("__tgt_target_data_update_mapper", OffloadKind::Update, false),
    ("__tgt_target_kernel", OffloadKind::Launch, false),
    ("__tgt_target_data_begin_nowait_mapper", OffloadKind::Begin, true),
    ("__tgt_target_data_end_nowait_mapper", OffloadKind::End, true),
    ("__tgt_target_data_update_nowait_mapper", OffloadKind::Update, true),
];

/// The functions that call an entry point.
pub fn callers(module: Module) -> HashSet<Function> {
    let declared = ENTRY_POINTS.iter().filter_map(|(name, ..)| module.function(name));
    let calls = declared.flat_map(|function| function.value().users());
    calls.map(|call| call.block().function()).collect()
}

pub fn launches(function: Function) -> impl Iterator<Item = Instruction> {
    function.instructions().filter(|&call| OffloadKind::of(call) == Some(OffloadKind::Launch))
}

/// The entry point that an instruction calls, and whether it is a `nowait` one.
pub fn entry_point(call: Instruction) -> Option<(OffloadKind, bool)> {
    let name = call.callee().filter(|callee| callee.is_declaration())?.name();
    let &(_, kind, is_nowait) = ENTRY_POINTS.iter().find(|(known, ..)| *known == name)?;
    // Integers by their width, and pointers as zero.
    let signature: &[u32] = match kind {
        OffloadKind::Launch => &[0, 64, 32, 32, 0, 0],
        _ => &[0, 64, 32, 0, 0, 0, 0, 0, 0],
    };
    let shape = |value: Value| value.ty().integer_bits().or(value.ty().address_space());
    let fits = call.operands().into_iter().map(shape).eq(signature.iter().copied().map(Some))
        && call.ty().integer_bits() == (kind == OffloadKind::Launch).then_some(32);
    (call.opcode() == Opcode::Call && (fits || is_nowait)).then_some((kind, is_nowait))
}

impl OffloadKind {
    pub fn of(call: Instruction) -> Option<Self> {
        entry_point(call).map(|(kind, _)| kind)
    }
}

/// Whether an entry point may write the array that is its argument `index`.
pub fn writes_argument(call: Instruction, index: usize) -> bool {
    let module = call.block().function().module();
    let keeps_base = |entry: i64| {
        let flags = module.fold_load(call.operand(6), 8 * entry, module.integer_type(64));
        flags.and_then(Value::as_integer).is_some_and(|flags| flags & flag::RETURN_PARAM == 0)
    };
    let count = || call.operand(2).as_integer().filter(|&count| count <= limits::ENTRIES);
    match (OffloadKind::of(call), index) {
        (Some(OffloadKind::Begin), 3) => !count().is_some_and(|count| (0..count).all(keeps_base)),
        // A launch adjusts the sizes of its grid, which nothing here reads.
        _ => false,
    }
}
