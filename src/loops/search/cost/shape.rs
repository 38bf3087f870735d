//! The sizes that a price is for.

use rustc_hash::FxHashMap;

use super::tuning::{NOMINAL_DENSITY, NOMINAL_SIZE};
use crate::loops::ir::expr::{Atom, Expr, ParameterId};

#[derive(Clone)]
pub struct Shape {
    /// A parameter that is not here has the nominal size.
    pub values: FxHashMap<ParameterId, i128>,
    /// The share of instances whose guard on data holds.
    pub density: f64,
}

impl Default for Shape {
    fn default() -> Self {
        Self { values: FxHashMap::default(), density: NOMINAL_DENSITY }
    }
}

impl Shape {
    /// Every counter is zero.
    pub fn atom(&self, atom: &Atom) -> i128 {
        match atom {
            Atom::Parameter(id) => self.values.get(id).copied().unwrap_or(NOMINAL_SIZE as i128),
            _ => 0,
        }
    }

    pub fn value(&self, expr: &Expr) -> i128 {
        expr.evaluate(&|atom| self.atom(atom))
    }
}
