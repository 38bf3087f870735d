//! Proves that the new code's bounds and tests fit into 64 bits, if its parameters are small.
//!
//! An address may wrap, as it may in the original. Only what it divides or compares must not.

use std::collections::{BTreeSet, HashMap};

use crate::loops::ir::code::{Address, Code, Instance, Scratch, Span, Team};
use crate::loops::ir::expr::{Atom, Condition, Expr, Monomial, VariableId};
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

const SAFE: i128 = 1 << 62;

#[derive(Default)]
struct Magnitudes {
    variables: HashMap<VariableId, i128>,
    parameters: BTreeSet<Expr>,
    largest: i128,
}

/// The parameters, and the products of them, that must be within `limits::PARAMETER`.
pub fn bounded_parameters(scratch: &Scratch, code: &Code) -> Result<BTreeSet<Expr>> {
    let mut magnitudes = Magnitudes::default();
    scratch.definitions().for_each(|size| magnitudes.code(&size));
    magnitudes.variables.extend(scratch.largest_sizes());
    magnitudes.code(code);
    if magnitudes.largest < SAFE { Ok(magnitudes.parameters) } else { Err(Reason::Overflow.into()) }
}

impl Magnitudes {
    fn code(&mut self, code: &Code) {
        match code {
            Code::Block(parts) => parts.iter().for_each(|part| self.code(part)),
            Code::For(header, body) => {
                let ends = self.exact(&header.first).max(self.exact(&header.last));
                self.variables.insert(header.variable, ends.saturating_add(header.step.into()));
                self.code(body);
            }
            Code::If(condition, arms) => {
                self.condition(condition);
                arms.iter().for_each(|arm| self.code(arm));
            }
            Code::IfNan(_, arms) => arms.iter().for_each(|arm| self.code(arm)),
            Code::Let(variable, value) => {
                let magnitude = self.exact(value);
                self.variables.insert(*variable, magnitude);
            }
            Code::Run(instance) => self.instance(instance, &[]),
            Code::Lanes(span, instances) => {
                instances.iter().for_each(|each| self.instance(each, &[*span]))
            }
            Code::Steps { body, .. } | Code::Held(.., body) => self.code(body),
            Code::Threads(team, body) => {
                let ends = self.exact(&team.range.first).max(self.exact(&team.range.last));
                self.variables.extend([Team::FIRST, Team::LAST].map(|end| (end, ends)));
                self.code(body);
            }
            Code::Copy { to, from, .. } => self.within(to.expressions().chain(from.expressions())),
            Code::Prefetch(_) => {}
            Code::Pack(pack, _) => self.instance(&pack.instance, &[pack.span]),
            Code::Tile(tile, ..) => {
                self.instance(&tile.instance, &[tile.rows, tile.columns]);
                let masks = tile.read_masks.iter().chain([&tile.accumulator_mask, &tile.step_mask]);
                let masks = masks.chain(tile.exposed.iter().map(|(_, mask)| mask));
                masks.for_each(|mask| self.condition(mask));
            }
        }
    }

    fn instance(&mut self, instance: &Instance, spans: &[Span]) {
        self.variables.extend(spans.iter().map(|span| (span.variable, i128::from(span.width))));
        let offsets = instance.addresses().flat_map(Address::expressions);
        self.within(offsets.chain(instance.indices.values()));
    }

    /// The operands of the atoms of some expressions that may wrap.
    fn within<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) {
        for expr in exprs {
            let inner = expr.terms().flat_map(|(monomial, _)| monomial).flat_map(Atom::operands);
            self.largest_of(inner);
        }
    }

    fn condition(&mut self, condition: &Condition) {
        self.largest_of(condition.operands());
    }

    fn largest_of<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> i128 {
        exprs.into_iter().map(|expr| self.exact(expr)).max().unwrap_or(0)
    }

    /// A bound on an expression whose value must not wrap.
    fn exact(&mut self, expr: &Expr) -> i128 {
        let terms = expr
            .terms()
            .map(|(monomial, factor)| self.monomial(monomial).saturating_mul(factor.abs()));
        let sum = terms.fold(0, i128::saturating_add);
        self.largest = self.largest.max(sum);
        sum
    }

    fn monomial(&mut self, monomial: &Monomial) -> i128 {
        let product = monomial.iter().map(|atom| self.atom(atom)).fold(1, i128::saturating_mul);
        if monomial.len() < 2 || !monomial.iter().all(Atom::is_invariant) {
            return product;
        }
        self.parameters.insert(Expr::term(monomial.clone(), 1));
        limits::PARAMETER
    }

    fn atom(&mut self, atom: &Atom) -> i128 {
        let operands = self.largest_of(atom.operands());
        match atom {
            Atom::Parameter(_) => {
                self.parameters.insert(atom.clone().into());
                limits::PARAMETER
            }
            // Packing and a tile's ends evaluate only part of their statement. A counter or a
            // variable without a loop around it is in the other part.
            Atom::Counter(_) => 0,
            Atom::Variable(variable) => self.variables.get(variable).copied().unwrap_or(0),
            Atom::Floor(_, divisor) => operands / i128::from(*divisor) + 1,
            Atom::Min(..) | Atom::Max(..) | Atom::Select(..) => operands,
        }
    }
}
