//! Checks a scalar-to-array mapping, as in Kruse and Grosser, "DeLICM" (2018).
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
use crate::loops::ir::expr::Expr;
use crate::loops::ir::{
    Access, AccessKind, ArrayId, Body, Mapping, Scop, Slice, Statement, StatementId, Store,
};

/// One store, with all that it evaluates.
struct OneStore<'s, 'c> {
    id: StatementId,
    statement: &'s Statement<'c>,
    body: Body,
}

impl OneStore<'_, '_> {
    fn store(&self) -> &Store {
        &self.body.stores[0]
    }

    fn is_copy(&self) -> bool {
        self.body.copied(self.store()).is_some()
    }

    fn writes(&self, array: ArrayId) -> bool {
        self.body.all_accesses().any(|access| access.array == array && access.writes())
    }
}

/// Whether the source does the same with a scalar in an element, after some `earlier` such mappings.
pub fn may_hold(
    scop: &Scop,
    earlier: &[&Mapping],
    scalar: ArrayId,
    element: &Access,
) -> Result<bool> {
    let (Some(private @ 1..), Some(&first)) =
        (scop.array(scalar).private(), scop.users(scalar).first())
    else {
        return Ok(false);
    };
    let mut all = Vec::new();
    let is_in_nest =
        |id: &StatementId| scop.statement(*id).loops.first() == scop.statement(first).loops.first();
    for id in scop.statement_ids().filter(is_in_nest) {
        for store in Slice::whole(scop, id).stores {
            let mut body = scop.statement(id).body.select(&[store], &[]);
            earlier.iter().for_each(|mapping| mapping.apply(&mut body));
            all.push(OneStore { id, statement: scop.statement(id), body });
        }
    }
    all.retain(|each| !each.body.is_idle(each.store()));
    let users: Vec<usize> = (0..all.len())
        .filter(|&at| all[at].body.accesses().any(|each| each.array == scalar))
        .collect();
    let fits = element.kind == AccessKind::MustWrite
        && element.is_one_element()
        && scop.array(element.array).strides().is_some()
        && element.subscripts.iter().all(|each| each.depth() <= private)
        && scop.accesses_to(scalar).all(|(_, each)| each.ty == element.ty)
        && users
            .first()
            .is_some_and(|&at| all[at].statement.depth() == private && all[at].writes(scalar));
    let check = Lifetime { scop, all, users, scalar, element, private };
    Ok(fits && (check.ends_there()? || check.is_mirrored()?))
}

struct Lifetime<'k, 's, 'c> {
    scop: &'s Scop<'c>,
    all: Vec<OneStore<'s, 'c>>,
    users: Vec<usize>,
    scalar: ArrayId,
    element: &'k Access,
    private: usize,
}

impl Lifetime<'_, '_, '_> {
    /// `s = ...; for (;;) { element = s; if (done) break; s = ...; }`.
    fn is_mirrored(&self) -> Result<bool> {
        let (&[first, _, last], depth) = (&self.users[..], self.private) else { return Ok(false) };
        let [start, copy, step] = &self.all[first..=last] else { return Ok(false) };
        let is_plain = |each: &OneStore| {
            let Store { write, guard, opaque, .. } = each.store();
            write.array == self.scalar && guard.is_none() && opaque.is_empty()
        };
        let [outer, copied, stepped] = [start, copy, step].map(|each| each.statement);
        let has_form = is_plain(start)
            && is_plain(step)
            && copy.is_copy()
            && copy.store().write == *self.element
            && copied.depth() == depth + 1
            && copied.loops == stepped.loops
            && self
                .all
                .get(last + 1)
                .is_none_or(|each| !each.statement.loops.starts_with(&stepped.loops));
        if !has_form {
            return Ok(false);
        }
        let next: Vec<Expr> =
            (0..=depth).map(|dim| Expr::counter(dim) + i128::from(dim == depth)).collect();
        let later = self.scop.polyhedra.map(&stepped.domain, depth + 1, &next).range();
        Ok(later.union(stepped.domain.clone()).is_subset(&copied.domain)?
            && outer.domain.is_subset(&copied.domain.clone().project_out(Dim::Out, depth, 1))?)
    }

    fn ends_there(&self) -> Result<bool> {
        let Self { scop, all, users, scalar, element, private } = self;
        let (first, last, start) = (users[0], users[users.len() - 1], all[users[0]].statement);
        let is_store = |&at: &usize| {
            all[at].store().write == **element
                && all[at].store().guard.is_none()
                && all[at].statement.loops == start.loops
        };
        let Some(store) = users.iter().copied().find(is_store) else { return Ok(false) };
        if store < last
            && (!all[store].is_copy() || all[store..=last].iter().any(|each| each.writes(*scalar)))
        {
            return Ok(false);
        }
        // What follows the last use in an inner loop comes before that use's next iteration.
        let inner = all[last].statement.loops.get(..=*private);
        let is_in_loop =
            |each: &&OneStore| inner.is_some_and(|inner| each.statement.loops.starts_with(inner));
        let last = last + all[last + 1..].iter().take_while(is_in_loop).count();
        let (own, elements) = (&all[store].store().write, scop.relation(all[store].id, element));
        for (at, each) in all.iter().enumerate().take(last + 1).skip(first) {
            let Statement { loops, domain, .. } = each.statement;
            if !loops.starts_with(&start.loops) {
                return Ok(false);
            }
            let iterations = domain.clone().project_out(Dim::Out, *private, loops.len() - private);
            if users.contains(&at) && !iterations.is_subset(&all[store].statement.domain)? {
                return Ok(false);
            }
            let matters = |access: &&Access| match at {
                _ if access.array != element.array || std::ptr::eq(*access, own) => false,
                _ if at == first || at > store => access.writes(),
                _ => true,
            };
            for access in each.body.all_accesses().filter(matters) {
                let meetings = scop.relation(each.id, access).then(elements.clone().reverse());
                if !meetings.with_equal_prefix(*private).is_empty()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
