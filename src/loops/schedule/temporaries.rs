//! Expands a scratch row that each iteration of a loop fills anew.
//!
//! ```text
//! for (i...) {                       becomes    for (strips of 96) for (i in the strip) {
//!   for (j...) t[j] = ...;                        for (j...) copy[i % 96][j] = ...;
//!   for (j...) a[i][j] = t[j];                    for (j...) a[i][j] = copy[i % 96][j];
//! }                                               for (j...) t[j] = copy[i % 96][j]; }
//! ```
//!
//! The order stays the same, and the row ends each iteration as it did. But the iterations of a strip
//! no longer depend on each other through it.

use super::tuning::TEMPORARY_STRIP;
use crate::isl::Result;
use crate::llvm::Module;
use crate::loops::expr::{Expr, Interval};
use crate::loops::limits;
use crate::loops::model::{
    Access, AccessKind, Array, ArrayId, Extent, LoopId, Node, NodeId, Scop, Statement, Storage,
    common_depth,
};

/// Expands the SCoP's scratch rows, if it has some.
pub fn expand(scop: &mut Scop, module: Module) -> Result<bool> {
    let mut fillers = Vec::new();
    for array in scop.array_ids() {
        fillers.extend(filler(scop, array)?.cloned());
    }
    let Some(dim) = fillers.iter().map(|each| each.depth() - 2).max() else { return Ok(false) };
    fillers.retain(|each| each.depth() == dim + 2);
    let (shared, own) = (&fillers[0].loops[..=dim], scop.statements.len());
    if own + fillers.len() > limits::STATEMENTS
        || !scop.statements.iter().all(|each| each.loops.starts_with(shared))
    {
        return Ok(false);
    }
    for (number, filler) in fillers.iter().enumerate() {
        scop.statements.push(Statement {
            loops: [shared, &[LoopId(scop.loops.len() + number)]].concat(),
            nodes: vec![Node::Read(0)],
            reads: vec![Access { kind: AccessKind::Read, ..filler.write.clone() }],
            value: NodeId(0),
            ..filler.clone()
        });
    }
    scop.add_stages(dim, &vec![Expr::counter(dim); scop.statements.len()], TEMPORARY_STRIP);

    let row = Expr::counter(dim + 1) - Expr::counter(dim) * i128::from(TEMPORARY_STRIP);
    for Statement { write, domain, .. } in &fillers {
        let (copy, size) = (ArrayId(scop.arrays.len()), module.size_of(write.ty));
        let Interval { first, last } = scop.polyhedra.range(&write.subscripts[0], domain)?;
        let bytes = (last - first.clone() + 1) * i128::from(size);
        let stride = scop.polyhedra.is_inhabited(domain)?.select(bytes, 0.into());
        let storage = Storage::Temporary {
            bytes: stride.clone() * i128::from(TEMPORARY_STRIP),
            strides: vec![stride, i128::from(size).into()],
        };
        scop.arrays.push(Array { name: scop.array(write.array).name.clone(), storage });
        for (index, each) in scop.statements.iter_mut().enumerate() {
            let accesses = each.reads.iter_mut().chain((index < own).then_some(&mut each.write));
            for access in accesses.filter(|access| access.array == write.array) {
                access.subscripts = vec![row.clone(), access.subscripts[0].clone() - first.clone()];
                (access.array, access.alignment) = (copy, Some(size as u32));
            }
        }
    }
    Ok(true)
}

/// The statement that sets each element of a row, before any other use in the same iteration.
fn filler<'s, 'c>(scop: &'s Scop<'c>, array: ArrayId) -> Result<Option<&'s Statement<'c>>> {
    let mut uses = scop.accesses_to(array);
    let Some((id, write)) = uses.next() else { return Ok(None) };
    let filler = scop.statement(id);
    let is_element = |access: &Access| {
        (access.ty, &access.extent, access.subscripts.len()) == (write.ty, &Extent::one(), 1)
    };
    let is_row = scop.array(array).flat_base().is_some()
        && !scop.is_touched(array)
        && scop.accesses_to(array).all(|(_, access)| is_element(access))
        && (write.ty.is_float_or_double()
            || matches!(write.ty.integer_bits(), Some(8 | 16 | 32 | 64)));
    let Some(outer) = filler.depth().checked_sub(1).filter(|&outer| outer > 0 && is_row) else {
        return Ok(None);
    };
    let is_filled = write.kind == AccessKind::MustWrite
        && filler.touches.is_empty()
        && (write.subscripts[0].clone() - Expr::counter(outer)).depth() == 0;
    if !is_filled || filler.guard.is_some() {
        return Ok(None);
    }
    for (user, access) in uses {
        let user = scop.statement(user);
        let (shared, elements) =
            (common_depth(&filler.loops, &user.loops), scop.relation(user, access));
        if shared < outer {
            return Ok(None);
        }
        let pairs = scop.relation(filler, write).then(elements.clone().reverse());
        let served = pairs.in_order(outer, shared, true).map(|part| part.range());
        let served = served.fold(user.domain.space().empty(), |all, part| all.union(part));
        if !elements.reverse().range().is_subset(&served)? {
            return Ok(None);
        }
    }
    Ok(Some(filler))
}
