//! Calls the checks of `runtime/rows.c`, and tells LLVM what they have shown.

use indexmap::IndexSet;

use super::frame::Frame;
use super::helpers::Library;
use super::indices::Indices;
use super::runtime;
use crate::llvm::{Instruction, Value};
use crate::loops::guards::{Entries, RowSet};
use crate::loops::ir::Scop;
use crate::loops::ir::expr::Expr;

pub const HELPERS: Library = Library {
    bitcode: include_bytes!(concat!(env!("OUT_DIR"), "/rows.bc")),
    names: &["ferrite_rows_apart", "ferrite_rows_alike"],
};

/// It gives up where a sort would take long beside `work` instances.
pub fn are_apart(
    indices: &Indices,
    sets: &[RowSet],
    work: Value,
    pointer_of: impl Fn(Value) -> Value,
) -> Value {
    let builder = indices.builder;
    let fields = |RowSet { span, entries, is_written }: &RowSet| {
        let table = span.base.map_or_else(|| runtime::errno(builder), &pointer_of);
        let rest = [&span.bytes.first, &span.bytes.last, &i128::from(*is_written).into()];
        [&fields_of(indices, table, entries)[..], &rest.map(|field| indices.value(field))].concat()
    };
    let parts = spill(indices, &sets.iter().flat_map(fields).collect::<Vec<_>>());
    call(indices, HELPERS.names[0], &[parts, builder.index(sets.len() as i64), work])
}

/// `noalias` on a table says nothing of its rows. So each array's rows get an alias scope.
pub fn keep_apart(frame: &Frame, scop: &Scop) {
    let (rows, mut arrays) = (frame.rows.borrow(), IndexSet::new());
    let classify = |access: Instruction| {
        let array = *rows.get(&access.accessed()?.0.underlying_object())?;
        (!scop.has_opaque_access(array)).then(|| (access, arrays.insert_full(array).0))
    };
    let all = frame.builder().block().function().instructions();
    let (accesses, classes): (Vec<_>, Vec<_>) = all.filter_map(classify).unzip();
    Instruction::keep_apart(&accesses, &classes);
}

pub fn are_alike(indices: &Indices, table: Value, entries: &Entries, numbers: [&Expr; 3]) -> Value {
    let [gap, distance, is_doubtful] = numbers.map(|number| indices.value(number));
    call(
        indices,
        HELPERS.names[1],
        &[spill(indices, &fields_of(indices, table, entries)), gap, distance, is_doubtful],
    )
}

fn fields_of(indices: &Indices, table: Value, Entries { range, step }: &Entries) -> [Value; 4] {
    [table, indices.value(&range.first), indices.value(&range.last), indices.builder.index(*step)]
}

/// A stack slot with some fields of eight bytes each.
fn spill(indices: &Indices, fields: &[Value]) -> Value {
    let builder = indices.builder;
    let slot = builder.slot(builder.module.integer_type(64).array(fields.len()));
    for (index, &field) in (0..).zip(fields) {
        builder.store(field, builder.offset(slot, builder.index(8 * index)), None);
    }
    slot
}

/// A helper reads the tables, so it must not get bounds that have overflowed.
fn call(indices: &Indices, name: &str, arguments: &[Value]) -> Value {
    let builder = indices.builder;
    let (before, exact, join) =
        (builder.block(), builder.new_block("rows"), builder.new_block("checked"));
    builder.branch(indices.is_exact_so_far(), exact, join);
    builder.move_to(exact);
    let holds = builder.call_library(name, builder.module.integer_type(1), arguments);
    builder.jump(join);
    builder.move_to(join);
    builder.phi(holds.ty(), &[(builder.boolean(false), before), (holds, exact)]).value()
}
