//! A leaf of a schedule, seen from its loops.
//!
//! The point bands around a leaf give its instances new *coordinates*. A piece is the leaf's body
//! and domain in terms of those, with its storage mapped. It is derived from the SCoP and the
//! schedule, and adds nothing to them.

use std::rc::Rc;

use super::body::Body;
use super::expr::{Atom, Condition, Expr, VariableId};
use super::kernel::Level;
use super::polyhedra::Polyhedra;
use super::schedule::{Band, Index, Leaf, Mapping, Schedule, Slice};
use super::scop::{Scop, StatementId};
use crate::isl::{Dim, Result, Set};

pub struct Piece<'c> {
    pub slice: Rc<Slice>,
    /// The index of each coordinate, from the outermost.
    pub indices: Vec<Index>,
    /// A number for each of those bands. Pieces of one schedule that share a band have the same.
    pub loops: Vec<usize>,
    /// In the source's counters.
    pub source: Rc<Body>,
    /// In the coordinates, which its expressions call counters.
    pub body: Rc<Body>,
    pub domain: Set<'c>,
}

/// Solves `functions[k] = counter k` for the `depth` counters of the functions. Returns those, and
/// the functions that are needed for that. Fails unless unit coefficients suffice.
pub fn invert(functions: &[Expr], depth: usize) -> Option<(Vec<Expr>, Vec<usize>)> {
    let unknown = |at: usize| Expr::from(VariableId(at));
    let mut equations: Vec<Expr> =
        functions.iter().enumerate().map(|(at, each)| each.clone() - unknown(at)).collect();
    let (mut counters, mut basis) = (Expr::counters(depth), Vec::new());
    while basis.len() < depth {
        let mut all =
            (0..equations.len()).flat_map(|at| (0..depth).rev().map(move |dim| (at, dim)));
        let is_linear = |at: usize| (0..depth).all(|dim| functions[at].step(dim).is_some());
        let (at, dim, sign) = all.find_map(|(at, dim)| {
            Some((
                at,
                dim,
                equations[at].step(dim).filter(|step| step.abs() == 1 && is_linear(at))?,
            ))
        })?;
        let value = Expr::counter(dim) - equations[at].clone() * sign;
        for expr in equations.iter_mut().chain(&mut counters) {
            *expr = expr.replace(&|atom| (*atom == Atom::Counter(dim)).then(|| value.clone()));
        }
        basis.push(at);
    }
    basis.sort_unstable();
    let coordinate =
        |atom: &Atom| if let Atom::Variable(at) = atom { Some(Expr::counter(at.0)) } else { None };
    Some((counters.iter().map(|each| each.replace(&coordinate)).collect(), basis))
}

impl<'c> Piece<'c> {
    /// One for each leaf, unless the bands of some leaf do not tell its instances apart.
    pub fn all(scop: &Scop<'c>, schedule: &Schedule) -> Option<Vec<Self>> {
        schedule.leaves().iter().map(|leaf| Self::of(scop, leaf)).collect()
    }

    pub fn of(scop: &Scop<'c>, leaf: &Leaf) -> Option<Self> {
        let (id, statement) = (leaf.slice.statement, scop.statement(leaf.slice.statement));
        let bands: Vec<&Band> = leaf.bands().filter(|band| band.tile == 1).collect();
        let functions: Vec<Expr> = bands.iter().map(|band| band.value(id)).collect();
        let (counters, basis) = invert(&functions, statement.depth())?;
        // A block's number stands for its division, which keeps the domain free of existential
        // variables.
        let rewrite = |expr: &Expr| {
            expr.replace(&|atom| match atom {
                Atom::Counter(dim) => Some(counters[*dim].clone()),
                Atom::Floor(..) => functions
                    .iter()
                    .position(|each| *each == atom.clone().into())
                    .map(Expr::counter),
                _ => None,
            })
        };

        let mut source = leaf.slice.body(scop);
        for mapping in leaf.mappings() {
            mapping.apply(&mut source);
            contract(&mut source, mapping);
        }
        let source = Rc::new(source);
        let (mut body, mut domain) = (source.clone(), statement.domain.clone());
        let mut constraints = vec![leaf.slice.filter.map(&rewrite)];
        if functions != Expr::counters(statement.depth()) {
            Rc::make_mut(&mut body).rewrite(rewrite);
            let needed: Vec<Expr> = basis.iter().map(|&at| functions[at].clone()).collect();
            domain = scop.polyhedra.map(&domain, statement.depth(), &needed).range();
            for at in (0..functions.len()).filter(|at| !basis.contains(at)) {
                domain = domain.insert_dims(Dim::Out, at, 1);
                constraints.push(match functions[at].as_floor() {
                    Some((dividend, size)) => {
                        let rest =
                            dividend.substitute(&counters) - Expr::counter(at) * i128::from(size);
                        Condition::all([rest.clone().at_least(0), rest.below(i128::from(size))])
                    }
                    None => Expr::counter(at).equals(rewrite(&functions[at])),
                });
            }
        }
        let constraints = Condition::all(constraints);
        if constraints != true.into() {
            domain = domain.intersect(scop.polyhedra.set(&constraints, functions.len()));
        }
        Some(Self {
            slice: leaf.slice.clone(),
            indices: bands.iter().map(|band| band.index.clone()).collect(),
            loops: bands.iter().map(|&band| std::ptr::from_ref(band).addr()).collect(),
            source,
            body,
            domain: domain.coalesce(),
        })
    }

    pub fn statement(&self) -> StatementId {
        self.slice.statement
    }

    pub fn depth(&self) -> usize {
        self.indices.len()
    }

    /// Each coordinate, in the source's counters.
    pub fn functions(&self) -> Vec<Expr> {
        self.indices.iter().map(|index| index.of(self.statement()).clone()).collect()
    }

    /// The coordinate that a band counts, or counts the tiles of.
    pub fn level(&self, band: &Band) -> Level {
        Level::of(band, &self.indices).expect("a tile has its point band")
    }

    /// The expressions that are non-negative exactly in the domain, or none if it is not convex.
    pub fn bounds(&self, polyhedra: &Polyhedra<'c>) -> Result<Vec<Expr>> {
        Ok(polyhedra.inequalities(&self.domain)?.unwrap_or_default())
    }

    /// The differences between two points that agree in the coordinates before `dim`, up to that one.
    pub fn distances(&self, scop: &Scop<'c>, dim: usize) -> Set<'c> {
        let domain =
            scop.facts.iter().cloned().fold(self.domain.clone(), Set::intersect_parameters);
        let outer = domain.project_out(Dim::Out, dim + 1, self.depth() - dim - 1);
        outer.clone().pair_with(outer).with_equal_prefix(dim).deltas()
    }
}

/// Makes the elements that share a place in a contracted array equal.
fn contract(body: &mut Body, mapping: &Mapping) {
    let &Mapping::Contracted { array, dim, rows, .. } = mapping else { return };
    for access in body.accesses_mut().filter(|access| access.array == array) {
        access.subscripts[..dim].fill(0.into());
        access.subscripts[dim] = access.subscripts[dim].clone().modulo(rows);
    }
}
