//! The program's own arrays and scalars, with symbolic contents.

use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::Term;
use crate::loops::ir::{ArrayId, Scop};

/// An array, a row of it, and an offset in that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub array: ArrayId,
    pub row: i128,
    pub offset: i128,
}

#[derive(Default)]
pub struct Contents {
    written: FxHashMap<Cell, Term>,
    touched: FxHashSet<Cell>,
    /// For the parts of each value that was stored over several elements, that value.
    wholes: FxHashMap<Term, Term>,
    /// All that calls and subregions were run on.
    pub effects: Term,
}

impl Cell {
    pub fn scalar(array: ArrayId) -> Self {
        Self { array, row: 0, offset: 0 }
    }

    /// The elements that an access of some bytes covers.
    fn parts(self, scop: &Scop, bytes: i64) -> impl ExactSizeIterator<Item = Self> + use<> {
        let stride =
            scop.array(self.array).strides().and_then(|all| all[all.len() - 1].as_constant());
        let size = stride.map_or(bytes, |size| size as i64).max(1);
        (0..(bytes as usize).div_ceil(size as usize).max(1))
            .map(move |part| Self { offset: self.offset + part as i128 * i128::from(size), ..self })
    }
}

impl Contents {
    fn content(&self, cell: Cell) -> Term {
        self.written.get(&cell).copied().unwrap_or_else(|| Term::of(cell))
    }

    pub fn peek(&self, scop: &Scop, cell: Cell, bytes: i64) -> Term {
        let parts = cell.parts(scop, bytes).map(|part| self.content(part));
        let joined = parts.reduce(|a, b| Term::of((a, b))).expect("a part");
        self.wholes.get(&joined).copied().unwrap_or(joined)
    }

    pub fn load(&mut self, scop: &Scop, cell: Cell, bytes: i64) -> Term {
        self.touched.extend(cell.parts(scop, bytes));
        self.peek(scop, cell, bytes)
    }

    pub fn store(&mut self, scop: &Scop, cell: Cell, bytes: i64, value: Term) {
        let parts = cell.parts(scop, bytes);
        let is_whole = parts.len() == 1;
        for (index, part) in parts.enumerate() {
            self.touched.insert(part);
            self.written.insert(part, if is_whole { value } else { Term::of((value, index)) });
        }
        if !is_whole {
            self.wholes.insert(self.peek(scop, cell, bytes), value);
        }
    }

    /// Says how this differs from what the source left.
    pub fn compare(&self, scop: &Scop, source: &Self) -> Result<(), String> {
        let is_live = |cell: &&Cell| scop.array(cell.array).is_live_out;
        let is_in_memory = |cell: &&Cell| scop.array(cell.array).strides().is_some();
        let faults = [
            ("reads beyond", self.touched.difference(&source.touched).filter(is_in_memory).min()),
            (
                "writes beyond",
                self.written
                    .keys()
                    .filter(|cell| !source.written.contains_key(cell))
                    .filter(is_in_memory)
                    .min(),
            ),
            (
                "leaves another value in",
                source
                    .written
                    .keys()
                    .filter(is_live)
                    .filter(|&&cell| self.content(cell) != source.content(cell))
                    .min(),
            ),
        ];
        match faults.into_iter().find_map(|(fault, cell)| Some((fault, cell?))) {
            Some((fault, cell)) => {
                Err(format!("{fault} {}, at byte {}", scop.array(cell.array).name, cell.offset))
            }
            None if self.effects != source.effects => Err("makes other calls".into()),
            None => Ok(()),
        }
    }
}
