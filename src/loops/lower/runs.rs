//! Has a loop take several steps at once, where each lane of its vectors walks along a row.
//!
//! Within such a run, loads may come early and stores late. So no two accesses may meet in an
//! element, except a write and the reads just beside it in its own lane, which get its value from a
//! register.

use super::placed::Placed;
use crate::loops::ir::code::{Address, Code, Instance, Loop, Role, Span};
use crate::loops::ir::expr::{Condition, Expr, VariableId};
use crate::loops::ir::{Access, Scop};
use crate::loops::search::{ROW_STRIP, transposed_steps};

/// More would not keep their transposed rows in registers.
const MOST_ACCESSES: usize = 64;

/// An access of an instance.
pub struct Located<'i> {
    pub leaf: usize,
    pub access: &'i Access,
    pub address: &'i Address,
}

impl<'i> Located<'i> {
    pub fn all(instances: &'i [Instance]) -> Vec<Self> {
        let of = |each: &'i Instance| {
            each.body.accesses().zip(each.addresses()).map(|(access, address)| Self {
                leaf: each.leaf,
                access,
                address,
            })
        };
        instances.iter().flat_map(of).collect()
    }

    /// Whether each of its lanes is a few elements from that of a write.
    fn is_near(&self, write: &Self) -> bool {
        let size = i128::from(write.access.ty.bytes);
        let distance =
            self.address.offset().zip(write.address.offset()).map(|(a, b)| a.clone() - b.clone());
        let is_few = |bytes: i128| bytes % size == 0 && (bytes / size).abs() < ROW_STRIP.into();
        (self.access.ty, self.address.entry()) == (write.access.ty, write.address.entry())
            && distance.and_then(|bytes| bytes.as_constant()).is_some_and(is_few)
    }
}

/// The loop around a strip in runs, if that is legal and of use.
pub fn walk<'c>(
    scop: &Scop<'c>,
    leaves: &[Placed<'_, 'c>],
    header: &Loop,
    body: &Code,
) -> Option<Code> {
    let (Code::Lanes(span, instances), 1) = (body, header.step) else { return None };
    let all = Located::all(instances);
    let steps =
        |each: &Located| steps_for(each.address, each.access.ty.bytes, header.variable, *span);
    let meet =
        |a, b, across| may_meet(scop, leaves, [a, b], [header.variable, span.variable], across);
    let (mut count, mut recent) = (all.iter().filter_map(steps).max()?, Vec::new());
    if all.len() > MOST_ACCESSES {
        return None;
    }
    for write in all.iter().filter(|each| each.access.writes()) {
        for other in all
            .iter()
            .filter(|&each| each.access.array == write.access.array && !std::ptr::eq(each, write))
        {
            let [waits, is_early] = [write, other].map(|each| steps(each).is_some());
            let is_near = waits && is_early && !other.access.writes() && other.is_near(write);
            if (waits || is_early) && meet(write, other, is_near) {
                return None;
            }
            // Each run starts by gathering what the last one stored, so the runs are longer.
            if is_near {
                recent.push(other.address.clone());
                count = ROW_STRIP;
            }
        }
        if steps(write).is_some() && meet(write, write, true) {
            return None;
        }
    }
    Some(in_runs(Loop { role: Role::Control, ..header.clone() }, count, recent, body.clone()))
}

/// Whether two accesses may reach one element within a run of steps. With `across`, only in
/// different lanes.
fn may_meet<'c>(
    scop: &Scop<'c>,
    leaves: &[Placed<'_, 'c>],
    pair: [&Located; 2],
    loops: [VariableId; 2],
    across: bool,
) -> bool {
    let (levels, depth) = (leaves[pair[0].leaf].levels(), leaves[pair[0].leaf].piece.depth());
    let [step, lane] = loops.map(|variable| levels[variable.0]);
    if step.step != 1 {
        return true;
    }
    let [from, to] = pair
        .map(|each| each.access.relation(&scop.polyhedra, &leaves[each.leaf].piece.domain, depth));
    let others = (0..depth).filter(|&dim| dim != step.dim && dim != lane.dim);
    let within = [1, -1].map(|sign| (Expr::counter(step.dim) * sign).below(i128::from(ROW_STRIP)));
    let is_across = across.then(|| Expr::counter(lane.dim).equals(0).negated());
    let tests = others.map(|dim| Expr::counter(dim).equals(0)).chain(within).chain(is_across);
    let meetings = from
        .then(to.reverse())
        .deltas()
        .intersect(scop.polyhedra.set(&Condition::all(tests), depth));
    meetings.is_empty() != Ok(true)
}

/// The steps that one transposition serves, if each lane of an access walks along a row.
fn steps_for(address: &Address, size: i64, step: VariableId, lanes: Span) -> Option<i64> {
    let is_scattered =
        address.moves_with(lanes.variable) && address.slope(lanes.variable) != Some(size.into());
    address.slope(step).filter(|bytes| bytes.abs() == size.into() && is_scattered)?;
    transposed_steps(size, lanes.width)
}

/// The steps that suit all of some reads of a statement.
pub fn steps_for_reads(
    instance: &Instance,
    reads: &[usize],
    step: VariableId,
    lanes: Span,
) -> Option<i64> {
    let steps = |&read: &usize| {
        steps_for(&instance.reads[read], instance.body.reads[read].ty.bytes, step, lanes)
    };
    reads.iter().filter_map(steps).max()
}

/// A loop that takes `count` steps at once, and one for the steps that are left over.
pub fn in_runs(header: Loop, count: i64, recent: Vec<Address>, body: Code) -> Code {
    let length = (header.last.clone() - header.first.clone() + 1).greater(Expr::default());
    let rest = header.first.clone() + length.round_down(count);
    let run =
        Code::Steps { variable: header.variable, count, recent, body: Box::new(body.clone()) };
    Code::Block(vec![
        Code::For(Loop { last: rest.clone() - 1, step: count, ..header.clone() }, Box::new(run)),
        Code::For(Loop { first: rest, role: Role::Control, ..header }, Box::new(body)),
    ])
}
