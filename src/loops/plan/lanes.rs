//! Puts a strip of independent iterations into the lanes of vectors.
//!
//! ```text
//! for (j...)                            becomes    for (j...)
//!   for (i in a strip of 8)                          y[i..i+8][j] = f(y[i..i+8][j-1]);
//!     y[i][j] = f(y[i][j-1]);
//! ```

use super::{Address, Code, Instance, Loop, Role, Span};
use crate::llvm::Module;
use crate::loops::expr::{Atom, VariableId};
use crate::loops::model::{Access, ArrayId, Scop, Statement, StatementId};
use crate::loops::schedule::{Leaf, ROW_STRIP, suits_lanes};

/// An access of a statement in a strip.
pub struct Use<'i> {
    pub statement: StatementId,
    pub access: &'i Access,
    pub address: &'i Address,
}

pub struct Vectorizer<'a, 'c> {
    pub leaves: Vec<Leaf<'a>>,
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
                // A strip that slides would move its iterations from lane to lane.
                let around = match parts(&body)[..] {
                    [Code::For(inner, statements)]
                        if !inner.first.mentions(&Atom::Variable(header.variable)) =>
                    {
                        self.strip(inner, statements)
                    }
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

    /// The loop around a strip, unless scalar code is as good.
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
        if guard.is_none() || write.alignment.is_none() || writer.write.moves_with(step) {
            return None;
        }
        let mut is_read = false;
        for Use { access, address, .. } in self.uses(all) {
            if access.array != write.array || std::ptr::eq(access, write) {
                continue;
            }
            let is_same = access.ty == write.ty && *address == writer.write;
            let rows = access.subscripts.iter().zip(&write.subscripts).rev().skip(1);
            let mut distances = rows.filter_map(|(a, b)| (a.clone() - b.clone()).as_constant());
            let is_apart = distances.any(|rows| rows != 0);
            if access.writes() || access.extent != write.extent || !(is_same || is_apart) {
                return None;
            }
            is_read |= is_same;
        }
        Some((writer.clone(), is_read))
    }

    pub fn uses<'i>(&'i self, instances: &'i [Instance]) -> Vec<Use<'i>> {
        let of = |each: &'i Instance| {
            let (statement, addresses) = (each.statement, each.reads.iter().chain([&each.write]));
            let accesses = self.scop.statement(statement).accesses();
            accesses.zip(addresses).map(move |(access, address)| Use { statement, access, address })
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
}

/// The statements and loops of a block, at any depth of blocks.
pub fn parts(code: &Code) -> Vec<&Code> {
    match code {
        Code::Block(all) => all.iter().flat_map(parts).collect(),
        other => vec![other],
    }
}
