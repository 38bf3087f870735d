//! Has a loop take several steps at once, where each lane of its vectors walks along a row.
//!
//! Within such a run, loads may come early and stores late. So no two accesses may meet in an element,
//! except a write and the reads just beside it in its own lane, which get its value from a register.

use super::lanes::{Use, Vectorizer, parts};
use super::{Address, Code, Instance, Loop, Role, Span};
use crate::llvm::Module;
use crate::loops::expr::{Condition, Expr, VariableId};
use crate::loops::model::Statement;
use crate::loops::schedule::{ROW_STRIP, transposed_steps};

impl Vectorizer<'_, '_> {
    /// The loop around a strip in runs, if that is legal and of use.
    pub fn walk(&self, header: &Loop, body: &Code) -> Option<Code> {
        let ([Code::Lanes(span, instances)], 1) = (&parts(body)[..], header.step) else {
            return None;
        };
        let uses = self.uses(instances);
        let steps = |each: &Use| {
            steps_for(each.address, self.module.size_of(each.access.ty), header.variable, *span)
        };
        let (mut count, mut recent) = (uses.iter().filter_map(steps).max()?, Vec::new());
        for write in uses.iter().filter(|each| each.access.writes()) {
            let others = uses.iter().filter(|each| each.access.array == write.access.array);
            for other in others.filter(|&each| !std::ptr::eq(each, write)) {
                let [waits, is_early] = [write, other].map(|each| steps(each).is_some());
                let is_near =
                    waits && is_early && !other.access.writes() && self.is_near(other, write);
                if (waits || is_early)
                    && self.may_meet(write, other, [header.variable, span.variable], is_near)
                {
                    return None;
                }
                // Each run starts by gathering what the last one stored, so the runs are longer.
                if is_near {
                    recent.push(other.address.clone());
                    count = ROW_STRIP;
                }
            }
            if steps(write).is_some()
                && self.may_meet(write, write, [header.variable, span.variable], true)
            {
                return None;
            }
        }
        let header = Loop { role: Role::Control, ..header.clone() };
        Some(in_runs(header, count, recent, body.clone()))
    }

    /// Whether each lane of a read is a few elements from that of a write.
    fn is_near(&self, read: &Use, write: &Use) -> bool {
        let size = i128::from(self.module.size_of(write.access.ty));
        let distance =
            read.address.offset().zip(write.address.offset()).map(|(a, b)| a.clone() - b.clone());
        let is_few = |bytes: i128| bytes % size == 0 && (bytes / size).abs() < ROW_STRIP.into();
        (read.access.ty, read.address.entry()) == (write.access.ty, write.address.entry())
            && distance.and_then(|bytes| bytes.as_constant()).is_some_and(is_few)
    }

    /// Whether two accesses may reach one element within a run of steps. With `across`, only in
    /// different lanes.
    fn may_meet(&self, a: &Use, b: &Use, loops: [VariableId; 2], across: bool) -> bool {
        let leaf = self.leaves.iter().find(|leaf| leaf.statement == a.statement);
        let levels = leaf.expect("each statement has a leaf").levels();
        let [step, lane] = loops.map(|variable| levels[variable.0]);
        let [from, to] =
            [a, b].map(|each| self.scop.relation(self.scop.statement(each.statement), each.access));
        let depth = self.scop.statement(a.statement).depth();
        if step.step != 1 || self.scop.statement(b.statement).depth() != depth {
            return true;
        }
        let apart = |dim| Expr::counter(dim).equals(0).negated();
        let others = (0..depth).filter(|&dim| dim != step.dim && dim != lane.dim);
        let within =
            [1, -1].map(|sign| (Expr::counter(step.dim) * sign).below(i128::from(ROW_STRIP)));
        let tests = others
            .map(|dim| Expr::counter(dim).equals(0))
            .chain(within)
            .chain(across.then(|| apart(lane.dim)));
        let meetings = from
            .then(to.reverse())
            .deltas()
            .intersect(self.scop.polyhedra.set(&Condition::all(tests), depth));
        meetings.is_empty() != Ok(true)
    }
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
    module: Module,
    (statement, instance): (&Statement, &Instance),
    reads: &[usize],
    step: VariableId,
    lanes: Span,
) -> Option<i64> {
    let size = |read: usize| module.size_of(statement.reads[read].ty);
    reads.iter().filter_map(|&read| steps_for(&instance.reads[read], size(read), step, lanes)).max()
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
