//! Symbolic values, and the evaluation of a body.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::loops::ir::expr::Expr;
use crate::loops::ir::{Body, Node, NodeId, Reduction};

/// The fingerprint of an expression over the SCoP's inputs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Term(u64);

impl Term {
    pub fn of(parts: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        parts.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// Adds another, in a way that commutes.
    pub fn with(self, other: Self) -> Self {
        Self(self.0.wrapping_add(Self::of(other).0))
    }
}

/// Where one instance gets its operands.
pub trait Inputs {
    fn index(&mut self, id: NodeId, expr: &Expr) -> i128;
    fn read(&mut self, read: usize) -> Term;
    /// What is in the place that a store goes to. This does not count as an access.
    fn old(&mut self, store: usize) -> Term;
}

/// One instance of a body.
pub struct Evaluation<'b> {
    body: &'b Body,
    known: Vec<Option<Term>>,
}

impl<'b> Evaluation<'b> {
    pub fn new(body: &'b Body) -> Self {
        Self { body, known: vec![None; body.nodes.len()] }
    }

    pub fn give(&mut self, id: NodeId, value: Term) {
        self.known[id.0] = Some(value);
    }

    /// What a store leaves in its place, unless the counters alone rule it out.
    pub fn stored(&mut self, index: usize, operands: &mut impl Inputs) -> Option<Term> {
        let store = &self.body.stores[index];
        let guard = match store.guard.map(|guard| (guard, self.decided(guard, operands))) {
            Some((_, Some(false))) => return None,
            Some((guard, None)) => Some(self.value(guard, operands)),
            _ => None,
        };
        Some(match (&store.reduction, guard) {
            (Some(reduction), _) => self.reduced(reduction, guard, operands),
            (None, Some(guard)) => {
                Term::of((guard, self.value(store.value, operands), operands.old(index)))
            }
            (None, None) => self.value(store.value, operands),
        })
    }

    /// The steps of one operator commute, and those of different ones do not.
    fn reduced(
        &mut self,
        reduction: &Reduction,
        guard: Option<Term>,
        operands: &mut impl Inputs,
    ) -> Term {
        let (body, mut step, mut so_far) = (self.body, Term::of(guard), Term::default());
        for &link in &reduction.chain {
            let Node::Operation(operation, all) = body.node(link) else {
                unreachable!("a chain has operations")
            };
            step = Term::of((step, operation));
            for &operand in all.iter().filter(|each| !reduction.chain.contains(each)) {
                let value = self.value(operand, operands);
                match operand == reduction.accumulator {
                    true => so_far = value,
                    false => step = Term::of((step, value)),
                }
            }
        }
        let key = Term::of(reduction.operator).0;
        Term(Term(so_far.0 ^ key).with(step).0 ^ key)
    }

    /// The outcome of a test that does not depend on data.
    fn decided(&self, id: NodeId, operands: &mut impl Inputs) -> Option<bool> {
        match self.body.node(id) {
            Node::Index(expr, _) => Some(operands.index(id, expr) & 1 == 1),
            Node::Not(operand) => self.decided(*operand, operands).map(|holds| !holds),
            Node::ShortCircuit { is_and, operands: [first, second] } => {
                match self.decided(*first, operands)? {
                    holds if holds == *is_and => self.decided(*second, operands),
                    holds => Some(holds),
                }
            }
            _ => None,
        }
    }

    pub fn value(&mut self, id: NodeId, operands: &mut impl Inputs) -> Term {
        if let Some(known) = self.known[id.0] {
            return known;
        }
        let node = self.body.node(id);
        let mut joined = |own: &mut Self, first: Term| {
            node.operands()
                .iter()
                .fold(first, |term, &operand| Term::of((term, own.value(operand, operands))))
        };
        let value = match node {
            Node::Invariant(input) => Term::of(("input", input.handle)),
            Node::Operation(operation, _) | Node::Subregion(operation, _) => {
                joined(self, Term::of(operation))
            }
            Node::Field(_, field, _) => joined(self, Term::of(("field", field))),
            Node::Offset(_) | Node::Not(_) => joined(self, Term::of(std::mem::discriminant(node))),
            Node::ShortCircuit { is_and, .. } => joined(self, Term::of(is_and)),
            Node::Index(expr, _) => Term::of(("index", operands.index(id, expr))),
            Node::Read(read) => operands.read(*read),
            Node::Choice { operands: [.., fast], repairs_nan: true } => self.value(*fast, operands),
            Node::Choice { operands: [test, yes, no], .. } => match self.decided(*test, operands) {
                Some(holds) => self.value(if holds { *yes } else { *no }, operands),
                None => Term::of([test, yes, no].map(|&each| self.value(each, operands))),
            },
        };
        *self.known[id.0].insert(value)
    }
}
