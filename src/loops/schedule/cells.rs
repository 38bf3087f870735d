//! Keeps a scalar in the array element where it ends up.
//!
//! ```text
//! w = a[i][j];                     becomes    for (k...) a[i][j] -= ...;
//! for (k...) w -= ...;                        a[i][j] = a[i][j] / d;
//! a[i][j] = w / d;
//! ```
//!
//! The element is overwritten anyway, and nothing else touches it from the scalar's first write until
//! then. If it gets the scalar itself, later uses of the scalar may read it, while neither changes.
//! LLVM may also have left a loop that copies the scalar to the element after each change.

use crate::isl::{Dim, Result};
use crate::loops::expr::Expr;
use crate::loops::model::{Access, AccessKind, ArrayId, Extent, Node, Scop, Statement, Storage};

#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    All,
    /// Those whose element gets their very value.
    Copied,
}

/// Moves the scalars that have such an element.
pub fn house(scop: &mut Scop, which: Which) -> Result<()> {
    for scalar in scop.array_ids() {
        let Some(cell) = cell_of(scop, scalar, which)?.or(mirror_of(scop, scalar)?) else {
            continue;
        };
        for statement in &mut scop.statements {
            let accesses = statement.reads.iter_mut().chain([&mut statement.write]);
            for access in accesses.filter(|access| access.array == scalar) {
                *access = Access { kind: access.kind, ..cell.clone() };
            }
        }
        scop.statements.retain(|each| {
            !(each.write.array == cell.array
                && copied(each).is_some_and(|read| each.accumulator() == Some(read)))
        });
    }
    Ok(())
}

/// The read whose value a statement writes, if it does nothing else.
fn copied(statement: &Statement) -> Option<usize> {
    match statement.nodes[..] {
        [Node::Read(read)] if statement.guard.is_none() => Some(read),
        _ => None,
    }
}

/// The element of `s = ...; for (;;) { element = s; if (done) break; s = ...; }`.
fn mirror_of(scop: &Scop, scalar: ArrayId) -> Result<Option<Access>> {
    let mut users: Vec<usize> = scop.accesses_to(scalar).map(|(user, _)| user.0).collect();
    users.dedup();
    let (&[first, _, last], Storage::Scalar { private, .. }) =
        (&users[..], &scop.array(scalar).storage)
    else {
        return Ok(None);
    };
    let [start, copy, step] = &scop.statements[first..=last] else { return Ok(None) };
    let (cell, depth, after) = (&copy.write, start.depth(), scop.statements.get(last + 1));
    let is_plain = |each: &Statement| {
        each.write.array == scalar && each.guard.is_none() && each.touches.is_empty()
    };
    let has_form = is_plain(start)
        && is_plain(step)
        && copied(copy).is_some()
        && (*private, copy.depth()) == (depth, depth + 1)
        && copy.loops == step.loops
        && copy.loops.starts_with(&start.loops)
        && after.is_none_or(|each| !each.loops.starts_with(&step.loops))
        && scop.array(cell.array).base().is_some()
        && (cell.kind, &cell.extent) == (AccessKind::MustWrite, &Extent::one())
        && cell.subscripts.iter().all(|each| each.depth() <= depth);
    if !has_form || depth == 0 {
        return Ok(None);
    }
    let next: Vec<Expr> =
        (0..=depth).map(|dim| Expr::counter(dim) + i128::from(dim == depth)).collect();
    let later = scop.polyhedra.map(&step.domain, depth + 1, &next).range();
    let is_current = later.union(step.domain.clone()).is_subset(&copy.domain)?
        && start.domain.is_subset(&copy.domain.clone().project_out(Dim::Out, depth, 1))?;
    Ok(is_current.then(|| cell.clone()))
}

fn cell_of(scop: &Scop, scalar: ArrayId, which: Which) -> Result<Option<Access>> {
    let Storage::Scalar { private: private @ 1.., ty, .. } = scop.array(scalar).storage else {
        return Ok(None);
    };
    let users: Vec<usize> = scop.accesses_to(scalar).map(|(user, _)| user.0).collect();
    let (Some(&first), Some(&last)) = (users.first(), users.last()) else { return Ok(None) };
    let (all, start) = (&scop.statements, &scop.statements[first]);
    let is_store = |&at: &usize| {
        let Statement { write, loops, guard, .. } = &all[at];
        (write.kind, write.ty, &write.extent) == (AccessKind::MustWrite, ty, &Extent::one())
            && (loops, guard) == (&start.loops, &None)
            && scop.array(write.array).base().is_some()
    };
    let Some(store) = users.iter().copied().find(is_store) else { return Ok(None) };
    let (cell, domain) = (&all[store].write, &all[store].domain);
    let is_read_later = store < last;
    let stays = || {
        copied(&all[store]).is_some() && !all[store..=last].iter().any(|each| each.writes(scalar))
    };
    if start.depth() != private
        || !start.writes(scalar)
        || (is_read_later || which == Which::Copied) && !stays()
    {
        return Ok(None);
    }

    // What follows the last use in an inner loop comes before that use's next iteration.
    let inner = all[last].loops.get(..=private);
    let rest = all[last + 1..]
        .iter()
        .take_while(|each| inner.is_some_and(|inner| each.loops.starts_with(inner)));
    let (last, elements) = (last + rest.count(), scop.relation(&all[store], cell));
    for (at, each) in all.iter().enumerate().take(last + 1).skip(first) {
        if !each.loops.starts_with(&start.loops) {
            return Ok(None);
        }
        let iterations = each.domain.clone().project_out(Dim::Out, private, each.depth() - private);
        if users.contains(&at) && !iterations.is_subset(domain)? {
            return Ok(None);
        }
        let matters = |access: &&Access| match at {
            _ if access.array != cell.array || std::ptr::eq(*access, cell) => false,
            _ if at == first || at > store => access.writes(),
            _ => true,
        };
        for access in each.all_accesses().filter(matters) {
            let meetings = scop.relation(each, access).then(elements.clone().reverse());
            if !meetings.with_equal_prefix(private).is_empty()? {
                return Ok(None);
            }
        }
    }
    Ok(Some(cell.clone()))
}
