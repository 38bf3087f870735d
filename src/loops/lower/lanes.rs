//! Puts the full strips of a vector loop into the lanes of vectors.
//!
//! ```text
//! for (j...)                            becomes    for (j...)
//!   for (i in a strip of 8)                          y[i..i+8][j] = f(y[i..i+8][j-1]);
//!     y[i][j] = f(y[i][j-1]);
//! ```

use super::placed::Placed;
use super::runs::{self, Located};
use crate::loops::ir::code::{Address, Code, Instance, Loop, Register, Role, Span};
use crate::loops::ir::expr::{Atom, VariableId};
use crate::loops::ir::{ArrayId, Scop, Store};
use crate::loops::limits;

struct Vectorizer<'a, 'c> {
    scop: &'a Scop<'c>,
    leaves: &'a [Placed<'a, 'c>],
}

pub fn vectorize<'c>(scop: &Scop<'c>, leaves: &[Placed<'_, 'c>], code: Code) -> Code {
    Vectorizer { scop, leaves }.code(code)
}

impl Vectorizer<'_, '_> {
    fn code(&self, code: Code) -> Code {
        if let Code::For(header, body) = &code {
            // A strip that slides would move its iterations from lane to lane.
            let around = match body.flattened()[..] {
                [Code::For(inner, statements)]
                    if !inner.first.mentions(&Atom::Variable(header.variable)) =>
                {
                    self.strip(inner, statements)
                }
                _ => None,
            };
            let alone = || self.strip(header, body).filter(|lanes| !scatters(lanes));
            if let Some(vectorized) =
                around.and_then(|lanes| self.around(header, lanes)).or_else(alone)
            {
                return vectorized;
            }
        }
        code.map_parts(|part| self.code(part))
    }

    fn strip(&self, header: &Loop, body: &Code) -> Option<Code> {
        let &Loop { variable, ref first, ref last, step: 1, role: Role::Vector(width) } = header
        else {
            return None;
        };
        let from_first =
            |atom: &Atom| (*atom == Atom::Variable(variable)).then(|| first.clone() + variable);
        let instances = body.flattened().into_iter().map(|part| match part {
            Code::Run(instance) => Some(instance.map(|expr| expr.replace(&from_first))),
            _ => None,
        });
        let instances: Vec<Instance> = instances.collect::<Option<_>>()?;
        let suits = |(store, address): (&Store, &Address)| {
            let is_temporary =
                matches!(*address, Address::Slot(array) if self.is_local(array, &instances));
            (address.moves_with(variable) || is_temporary)
                && (is_dense(store, address, variable) || store.guard.is_none())
        };
        let is_full = (last.clone() - first.clone() + 1).as_constant() == Some(width.into());
        (is_full
            && instances.iter().all(|each| each.body.suits_lanes() && each.stores().all(suits)))
        .then_some(Code::Lanes(Span { variable, width }, instances))
    }

    /// The loop around a strip, unless scalar code is as good.
    fn around(&self, header: &Loop, lanes: Code) -> Option<Code> {
        let Code::Lanes(span, instances) = &lanes else { return None };
        let plain = || Code::For(header.clone(), Box::new(lanes.clone()));
        let steps = match lanes.nodes() > limits::WIDENED {
            true => {
                Code::For(Loop { role: Role::Control, ..header.clone() }, Box::new(lanes.clone()))
            }
            false => runs::walk(self.scop, self.leaves, header, &lanes)
                .or_else(|| (!scatters(&lanes)).then(plain))?,
        };
        let stores = instances
            .iter()
            .flat_map(|each| (0..each.writes.len()).map(move |store| (each, store)));
        let held: Vec<Register> = stores
            .filter_map(|(each, store)| held(each, store, instances, header.variable))
            .collect();
        if held.is_empty() {
            return Some(steps);
        }
        let runs = header.first.clone().at_most(header.last.clone());
        Some(Code::choice(runs, Code::Held(*span, held, Box::new(steps)), Code::nothing()))
    }

    /// Whether a scalar is set and then used among some instances, and nowhere else.
    fn is_local(&self, scalar: ArrayId, instances: &[Instance]) -> bool {
        let uses = |number: &usize| {
            self.leaves[*number].piece.body.accesses().any(|access| access.array == scalar)
        };
        let stores = instances
            .iter()
            .flat_map(|each| each.body.stores.iter().map(|store| (&each.body, store)));
        let mut events = stores.flat_map(|(body, store)| {
            store.reads.iter().map(|&read| &body.reads[read]).chain([&store.write])
        });
        !self.scop.array(scalar).is_live_out
            && events.find(|access| access.array == scalar).is_some_and(|first| first.writes())
            && (0..self.leaves.len())
                .filter(uses)
                .all(|number| instances.iter().any(|each| each.leaf == number))
    }
}

/// A load after a masked store stalls. So a guarded write that is the same in each step stays in a
/// register, if all other accesses to its array are to the same element or to another row.
fn held(instance: &Instance, store: usize, all: &[Instance], step: VariableId) -> Option<Register> {
    let (Store { write, guard, .. }, own) = (&instance.body.stores[store], &instance.writes[store]);
    if guard.is_none() || write.is_scalar() || own.moves_with(step) {
        return None;
    }
    let mut is_read = false;
    for Located { access, address, .. } in Located::all(all) {
        if access.array != write.array || std::ptr::eq(access, write) {
            continue;
        }
        let is_same = access.ty == write.ty && address == own;
        let rows = access.subscripts.iter().zip(&write.subscripts).rev().skip(1);
        let is_apart =
            rows.filter_map(|(a, b)| (a.clone() - b.clone()).as_constant()).any(|rows| rows != 0);
        if access.writes() || access.extent != write.extent || !(is_same || is_apart) {
            return None;
        }
        is_read |= is_same;
    }
    Some(Register { instance: instance.clone(), store, is_read })
}

/// Element by element, scalar code stores as fast.
fn scatters(lanes: &Code) -> bool {
    let Code::Lanes(span, instances) = lanes else { return false };
    let mut stores = instances.iter().flat_map(Instance::stores);
    stores.any(|(store, address)| {
        address.moves_with(span.variable) && !is_dense(store, address, span.variable)
    })
}

fn is_dense(store: &Store, address: &Address, lane: VariableId) -> bool {
    address.slope(lane) == Some(store.write.ty.bytes.into())
}
