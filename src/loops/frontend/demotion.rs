//! Puts an accumulator back into the element that LLVM took it from.
//!
//! ```text
//! t = c[i];                               becomes    for (k...) c[i] = c[i] + a[k];
//! for (k...) { c[i] = t + a[k]; t = c[i]; }
//! ```
//!
//! The scalar is a copy of the element, made before each iteration. Nothing writes the array between
//! that copy and the scalar's one use, so the use may read the element itself.

use super::{Access, ArrayId, Assignment, Node, OperandKind};

/// Does nothing unless the phi `scalar` and its statements have the form above.
pub fn demote(scalar: ArrayId, statements: &mut Vec<Assignment>) {
    let uses = |statement: &Assignment| statement.accesses().any(|access| access.array == scalar);
    let users: Vec<usize> = (0..statements.len()).filter(|&at| uses(&statements[at])).collect();
    let [start, step, again] = users[..] else { return };
    let Some(element) = copied_element(scalar, [start, step, again].map(|at| &statements[at]))
    else {
        return;
    };
    let interferes = |at: usize| {
        let statement = &statements[at];
        statement.writes(element.array) && (at != step || !statement.opaque.is_empty())
    };
    if (start..again).any(interferes) {
        return;
    }
    let reads = statements[step].reads.iter_mut();
    reads.filter(|read| read.array == scalar).for_each(|read| *read = element.clone());
    statements[step].reclassify_read(&element);
    statements.remove(again);
    statements.remove(start);
}

fn copied_element(scalar: ArrayId, [start, step, again]: [&Assignment; 3]) -> Option<Access> {
    let source = |copy: &Assignment| match copy.nodes[..] {
        [Node::Read(read)] if copy.write.array == scalar => Some(copy.reads[read].clone()),
        _ => None,
    };
    let (first, next) = (source(start)?, source(again)?);
    let is_element = |access: &Access| {
        (access.array, &access.subscripts, access.ty) == (first.array, &first.subscripts, first.ty)
    };
    let is_one_loop = step.loops == again.loops
        && step.loops.split_last().is_some_and(|(_, outer)| outer == start.loops);
    (is_one_loop && !first.is_scalar() && is_element(&next) && is_element(&step.write))
        .then(|| Access { location: first.location.min(next.location), ..first.clone() })
}

impl Assignment<'_> {
    /// Notes that a read of a scalar has become one of an element in memory.
    fn reclassify_read(&mut self, element: &Access) {
        for each in &mut self.uses {
            let node = each.node.map(|node| &self.nodes[node.0]);
            if matches!(node, Some(Node::Read(read)) if self.reads[*read] == *element) {
                each.kind = OperandKind::Within;
            }
        }
    }
}
