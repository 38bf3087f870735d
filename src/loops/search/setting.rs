//! What a search works with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::cost::tuning::NOMINAL_SIZE;
use crate::isl::{self, Dim};
use crate::loops::check;
use crate::loops::dependences::Dependences;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Machine, Piece, Schedule, Scop, StatementId};
use crate::loops::rejection::Result;
use crate::options::{Feature, Options};

/// The first statement with some domain, and the coordinates and the filter of a piece.
type DomainKey = (StatementId, Vec<Expr>, Condition);

#[derive(Clone)]
pub struct Setting<'a, 'c> {
    pub scop: &'a Scop<'c>,
    pub dependences: &'a Dependences<'a, 'c>,
    pub machine: Machine,
    pub options: &'a Options,
    geometries: Rc<RefCell<HashMap<DomainKey, Rc<Geometry>>>>,
    lengths: Rc<RefCell<HashMap<DomainKey, Vec<Option<Expr>>>>>,
}

/// What isl says of the domain of a piece.
pub struct Geometry {
    /// Its constraints, or none if it is not convex.
    pub bounds: Vec<Expr>,
    /// For each coordinate, the greatest distance between two points that differ in no outer one.
    pub distances: Vec<Distance>,
}

impl Geometry {
    /// Whether a short loop has a second end, which depends on the parameters.
    pub fn is_ragged(&self, dim: usize) -> bool {
        let mut own = self.bounds.iter().filter(|bound| bound.depth() == dim + 1);
        matches!(self.distances[dim], Distance::Bounded(1..))
            && own.clone().count() > 2
            && own.any(|bound| !bound.parameters().is_empty())
    }
}

pub enum Distance {
    Bounded(i64),
    /// With its bound where no parameter is above the nominal size, if that has one.
    Parametric(Option<i64>),
}

impl<'a, 'c> Setting<'a, 'c> {
    pub fn new(
        dependences: &'a Dependences<'a, 'c>,
        machine: Machine,
        options: &'a Options,
    ) -> Self {
        Self {
            scop: dependences.scop,
            dependences,
            machine,
            options,
            geometries: Rc::default(),
            lengths: Rc::default(),
        }
    }

    pub fn for_machine(&self, machine: Machine) -> Self {
        Self { machine, ..self.clone() }
    }

    pub fn allows(&self, feature: Feature) -> bool {
        let needs_memory = matches!(feature, Feature::Expansion | Feature::Packing);
        self.options.allows(feature) && (self.machine.has_scratch || !needs_memory)
    }

    pub fn pieces(&self, schedule: &Schedule) -> Vec<Piece<'c>> {
        Piece::all(self.scop, schedule).expect("each instance has a time of its own")
    }

    pub fn if_legal(&self, schedule: Schedule) -> Result<Option<Schedule>> {
        Ok(check::is_legal(&self.dependences.conflicts, &schedule)?.then_some(schedule))
    }

    fn key(&self, piece: &Piece) -> DomainKey {
        (self.scop.first_alike(piece.statement()), piece.functions(), piece.slice.filter.clone())
    }

    /// The most iterations of each loop, where that depends on the parameters.
    pub fn lengths(&self, piece: &Piece<'c>) -> isl::Result<Vec<Option<Expr>>> {
        let (key, geometry) = (self.key(piece), self.geometry(piece)?);
        if let Some(known) = self.lengths.borrow().get(&key) {
            return Ok(known.clone());
        }
        let length = |dim: usize| {
            if matches!(geometry.distances[dim], Distance::Bounded(_)) && !geometry.is_ragged(dim) {
                return Ok(None);
            }
            let distances = piece.distances(self.scop, dim);
            Ok(Some(self.scop.polyhedra.range(&Expr::counter(dim), &distances)?.last + 1))
        };
        let lengths: Vec<_> = (0..piece.depth()).map(length).collect::<isl::Result<_>>()?;
        self.lengths.borrow_mut().insert(key, lengths.clone());
        Ok(lengths)
    }

    pub fn geometry(&self, piece: &Piece<'c>) -> isl::Result<Rc<Geometry>> {
        let key = self.key(piece);
        if let Some(known) = self.geometries.borrow().get(&key) {
            return Ok(known.clone());
        }
        let distance = |dim| {
            let mut distances = piece.distances(self.scop, dim);
            if let Some(most) = distances.clone().greatest(dim).finite()? {
                return Ok(Distance::Bounded(most));
            }
            for parameter in 0..distances.count(Dim::Parameter)? {
                distances = distances.at_most(
                    Dim::Parameter,
                    parameter,
                    self.scop.polyhedra.number(NOMINAL_SIZE as i128),
                );
            }
            distances.greatest(dim).finite().map(Distance::Parametric)
        };
        let distances = (0..piece.depth()).map(distance).collect::<isl::Result<_>>()?;
        let geometry = Rc::new(Geometry { bounds: piece.bounds(&self.scop.polyhedra)?, distances });
        self.geometries.borrow_mut().insert(key, geometry.clone());
        Ok(geometry)
    }
}
