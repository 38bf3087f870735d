//! Puts a strip of independent iterations into the lanes of vectors, and has the loop around it take
//! several steps at once where the lanes walk along rows.
//!
//! ```text
//! for (j...)                            becomes    for (j by 2)
//!   for (i in a strip of 8)                          twice: y[i..i+8][j] = f(y[i..i+8][j-1]);
//!     y[i][j] = f(y[i][j-1]);
//! ```

use super::{Address, Code, Instance, Loop, Role, Span};
use crate::llvm::Module;
use crate::loops::expr::{Atom, Expr, VariableId};
use crate::loops::model::{Access, ArrayId, Scop, Statement};
use crate::loops::schedule::{ROW_STRIP, suits_lanes, transposed_steps};

pub struct Vectorizer<'a, 'c> {
    pub scop: &'a Scop<'c>,
    pub module: Module,
}

impl Vectorizer<'_, '_> {
    pub fn code(&self, code: Code) -> Code {
        match code {
            Code::Block(parts) => {
                Code::Block(parts.into_iter().map(|part| self.code(part)).collect())
            }
            Code::If(test, arms) => Code::If(test, Box::new(arms.map(|arm| self.code(arm)))),
            Code::Threads(team, body) => Code::Threads(team, Box::new(self.code(*body))),
            Code::For(header, body) => {
                let around = match parts(&body)[..] {
                    [Code::For(inner, statements)] => self.strip(inner, statements),
                    _ => None,
                };
                let alone = || self.strip(&header, &body).filter(|lanes| !self.scatters(lanes));
                let vectorized =
                    around.and_then(|lanes| self.around(&header, lanes)).or_else(alone);
                vectorized.unwrap_or_else(|| Code::For(header, Box::new(self.code(*body))))
            }
            other => other,
        }
    }

    fn strip(&self, header: &Loop, body: &Code) -> Option<Code> {
        let Loop { variable, first, last, step: 1, role: Role::Parallel } = header else {
            return None;
        };
        let span = Span { variable: *variable, width: ROW_STRIP };
        let from_first =
            |atom: &Atom| (*atom == Atom::Variable(*variable)).then(|| first.clone() + *variable);
        let instances = parts(body).into_iter().map(|part| match part {
            Code::Run(instance) => Some(instance.map(|expr| expr.replace(&from_first))),
            _ => None,
        });
        let instances: Vec<Instance> = instances.collect::<Option<_>>()?;
        let suits = |instance: &Instance| {
            let statement = self.scop.statement(instance.statement);
            let is_temporary =
                matches!(instance.write, Address::Slot(array) if self.is_local(array, &instances));
            suits_lanes(statement)
                && (instance.write.moves_with(*variable) || is_temporary)
                && (self.is_dense(instance, *variable) || statement.guard.is_none())
        };
        let is_strip = (last.clone() - first.clone() + 1).as_constant() == Some(ROW_STRIP.into());
        (is_strip && instances.iter().all(suits)).then_some(Code::Lanes(span, instances))
    }

    /// The loop around a strip.
    fn around(&self, header: &Loop, lanes: Code) -> Option<Code> {
        let Code::Lanes(span, instances) = &lanes else { return None };
        let plain = || Code::For(header.clone(), Box::new(lanes.clone()));
        let steps = self.walk(header, &lanes).or_else(|| (!self.scatters(&lanes)).then(plain))?;
        let held: Vec<_> = instances
            .iter()
            .filter_map(|each| self.held(each, instances, header.variable))
            .collect();
        if held.is_empty() {
            return Some(steps);
        }
        let runs = header.first.clone().at_most(header.last.clone());
        Some(Code::choice(runs, Code::Held(*span, held, Box::new(steps)), Code::nothing()))
    }

    /// A load after a masked store stalls. So a guarded write that is the same in each step stays in a
    /// register, if all other accesses to its array are to the same element or to another row.
    fn held(
        &self,
        writer: &Instance,
        all: &[Instance],
        step: VariableId,
    ) -> Option<(Instance, bool)> {
        let Statement { write, guard, .. } = self.scop.statement(writer.statement);
        let uses = self.uses(all);
        let others = uses
            .iter()
            .filter(|(each, _)| each.array == write.array && !std::ptr::eq(*each, write));
        let is_same = |(each, address): &&(&Access, &Address)| {
            !each.writes() && each.ty == write.ty && **address == writer.write
        };
        let is_apart = |(each, _): &&(&Access, &Address)| {
            let rows = each.subscripts.iter().zip(&write.subscripts).rev().skip(1);
            let mut distances = rows.filter_map(|(a, b)| (a.clone() - b.clone()).as_constant());
            !each.writes() && distances.any(|distance| distance != 0)
        };
        let is_fixed =
            guard.is_some() && write.alignment.is_some() && !writer.write.moves_with(step);
        let is_plain = |each: &&(&Access, &Address)| is_same(each) || is_apart(each);
        (is_fixed && others.clone().all(|each| is_plain(&each)))
            .then(|| (writer.clone(), others.clone().any(|each| is_same(&each))))
    }

    fn uses<'i>(&'i self, instances: &'i [Instance]) -> Vec<(&'i Access, &'i Address)> {
        let of = |each: &'i Instance| {
            self.scop
                .statement(each.statement)
                .accesses()
                .zip(each.reads.iter().chain([&each.write]))
        };
        instances.iter().flat_map(of).collect()
    }

    /// Element by element, scalar code stores as fast.
    fn scatters(&self, lanes: &Code) -> bool {
        let Code::Lanes(span, instances) = lanes else { return false };
        instances
            .iter()
            .any(|each| each.write.moves_with(span.variable) && !self.is_dense(each, span.variable))
    }

    fn is_dense(&self, instance: &Instance, lane: VariableId) -> bool {
        let size = self.module.size_of(self.scop.statement(instance.statement).write.ty);
        instance.write.slope(lane) == Some(size.into())
    }

    /// Whether a scalar is set and then used among some statements, and nowhere else.
    fn is_local(&self, scalar: ArrayId, instances: &[Instance]) -> bool {
        let is_inside = |id| instances.iter().any(|instance| instance.statement == id);
        let mut uses = self.scop.accesses_to(scalar);
        self.scop.results.iter().all(|result| result.scalar() != Some(scalar))
            && uses.next().is_some_and(|(id, first)| first.writes() && is_inside(id))
            && uses.all(|(id, _)| is_inside(id))
    }

    fn walk(&self, header: &Loop, body: &Code) -> Option<Code> {
        let ([Code::Lanes(span, instances)], 1) = (&parts(body)[..], header.step) else {
            return None;
        };
        let uses = self.uses(instances);
        let steps = |&(access, address): &(&Access, &Address)| {
            steps_for(address, self.module.size_of(access.ty), header.variable, *span)
        };
        let mut count = uses.iter().filter_map(steps).max()?;
        let mut written = Vec::new();
        for write in uses.iter().filter(|(access, _)| access.writes()) {
            let others = || uses.iter().filter(|(access, _)| access.array == write.0.array);
            let is_alone = others().filter(|(access, _)| access.writes()).count() == 1;
            let follows = |other: &(&Access, &Address)| {
                self.is_in_row(*other, *write, header.variable) && steps(other).is_some()
            };
            if others().any(|other| steps(other).is_some()) && !(is_alone && others().all(follows))
            {
                return None;
            }
            // Each run starts by gathering what the last one stored.
            if steps(write).is_some() && others().count() > 1 {
                count = ROW_STRIP;
            }
            written.push(write.0.array);
        }
        let header = Loop { role: Role::Control, ..header.clone() };
        Some(in_runs(header, count, written, body.clone()))
    }

    /// Whether an access reaches only what its own lane writes, some fixed number of steps away.
    fn is_in_row(
        &self,
        (access, address): (&Access, &Address),
        (write, written): (&Access, &Address),
        step: VariableId,
    ) -> bool {
        let distance = address.offset().zip(written.offset()).map(|(a, b)| a.clone() - b.clone());
        let rows = write.subscripts.len() - 1;
        let column = write.subscripts[rows].clone() - access.subscripts[rows].clone();
        let is_near = distance.is_some_and(|bytes| bytes.as_constant().is_some());
        (access.ty, &access.subscripts[..rows]) == (write.ty, &write.subscripts[..rows])
            && is_near
            && column.as_constant().is_some()
            && address.slope(step) == written.slope(step)
            && has_row_per_lane(write)
    }
}

/// The lanes and the steps are the only counters that move, and the steps move the last subscript. If
/// that has no other counter, the lanes are in different rows.
fn has_row_per_lane(write: &Access) -> bool {
    let Some((column, rows)) = write.subscripts.split_last() else { return false };
    let counters = (0..column.depth()).filter(|&dim| column.mentions(&Atom::Counter(dim)));
    let is_in_rows = |dim| rows.iter().any(|row| row.mentions(&Atom::Counter(dim)));
    matches!(counters.collect::<Vec<_>>()[..], [only] if !is_in_rows(only))
}

/// The statements and loops of a block, at any depth of blocks.
fn parts(code: &Code) -> Vec<&Code> {
    match code {
        Code::Block(all) => all.iter().flat_map(parts).collect(),
        other => vec![other],
    }
}

/// The steps that one transposition serves, if each lane of an access walks along a row.
pub fn steps_for(address: &Address, size: i64, step: VariableId, lanes: Span) -> Option<i64> {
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
pub fn in_runs(header: Loop, count: i64, written: Vec<ArrayId>, body: Code) -> Code {
    let length = (header.last.clone() - header.first.clone() + 1).greater(Expr::default());
    let rest = header.first.clone() + length.round_down(count);
    let run =
        Code::Steps { variable: header.variable, count, written, body: Box::new(body.clone()) };
    Code::Block(vec![
        Code::For(Loop { last: rest.clone() - 1, step: count, ..header.clone() }, Box::new(run)),
        Code::For(Loop { first: rest, role: Role::Control, ..header }, Box::new(body)),
    ])
}
