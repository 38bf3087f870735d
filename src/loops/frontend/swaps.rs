//! Leaves a time loop that swaps pointers with nothing but sweeps over plain arrays and tables.
//!
//! ```text
//! for (t...) {                     becomes    for (t...)
//!   for (i...) b[i][0] = a[i][0];               for (i...) if (t % 2 == 0) b[i][0] = a[i][0];
//!   swap(s->a, s->b);                                      else a[i][0] = b[i][0];
//! }                                           for (t...) swap(s->a, s->b);
//! ```
//!
//! The cases of a statement share out its instances. The swaps may come last, since they have no
//! written array in common with what they pass.

use super::statements::Built;
use super::{Access, Array, ArrayId, Assignment, Extent, Rows, Storage};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

impl<'c> Built<'c> {
    /// Makes each swapped table an array of its own, and gives a statement one case for each.
    pub(super) fn split_swapped_tables(
        &mut self,
        polyhedra: &Polyhedra<'c>,
        swapped: &[ArrayId],
    ) -> Result<()> {
        for &array in swapped {
            let tables = self.add_tables(array);
            let is_open = |access: &&Access| access.array == array;
            while let Some((index, access)) = (self.statements.iter().enumerate())
                .find_map(|(index, each)| Some((index, each.all_accesses().find(is_open)?.clone())))
            {
                if !matches!(access.extent, Extent::Elements(_)) {
                    return Err(Reason::VariantBase.into());
                }
                let (whole, choice) = (self.statements.remove(index), &access.subscripts[0]);
                for (number, &table) in tables.iter().enumerate().rev() {
                    let mut case = whole.clone();
                    let is_chosen =
                        polyhedra.set(&choice.clone().equals(number as i128), case.depth());
                    case.domain = case.domain.intersect(is_chosen).coalesce();
                    for each in
                        case.reads.iter_mut().chain([&mut case.write]).chain(&mut case.opaque)
                    {
                        if (each.array, &each.subscripts.first()) == (array, &Some(choice))
                            && each.extent != Extent::Whole
                        {
                            each.array = table;
                            each.subscripts.remove(0);
                        }
                    }
                    if !case.domain.is_empty()? {
                        self.statements.insert(index, case);
                    }
                }
                if self.statements.len() > limits::STORES {
                    return Err(Reason::TooLarge("statements").into());
                }
            }
        }
        Ok(())
    }

    fn add_tables(&mut self, swapped: ArrayId) -> Vec<ArrayId> {
        let Array { name, storage } = self.arrays[swapped.0].clone();
        let Storage::Memory { strides, rows: Rows::Cycle(tables), .. } = storage else {
            unreachable!("the tables are swapped")
        };
        let add = |(primes, &base)| {
            let storage = Storage::Memory { base, strides: strides.clone(), rows: Rows::Table };
            self.arrays.push(Array { name: format!("{name}{}[..]", "'".repeat(primes)), storage });
            ArrayId(self.arrays.len() - 1)
        };
        tables.iter().enumerate().map(add).collect()
    }

    /// Moves what an outermost loop does to the arrays with `cells` into a copy of that loop.
    pub(super) fn separate_swaps(&mut self, cells: &[ArrayId]) {
        let statements = std::mem::take(&mut self.statements);
        for nest in statements.chunk_by(|a, b| a.loops.first() == b.loops.first()) {
            let moves = entangled(nest, cells);
            let moved = || nest.iter().zip(&moves).filter(|(_, moves)| **moves);
            if moved().next().is_none() || moved().any(|(each, _)| each.depth() != 1) {
                self.statements.extend_from_slice(nest);
                continue;
            }
            let copy = vec![self.copy_loop(nest[0].loops[0])];
            let others = nest.iter().zip(&moves).filter(|(_, moves)| !**moves);
            self.statements.extend(others.map(|(each, _)| each.clone()));
            self.statements.extend(
                moved().map(|(each, _)| Assignment { loops: copy.clone(), ..each.clone() }),
            );
        }
    }
}

/// Marks the statements that write some arrays, and all that share a written array with one of those.
fn entangled(statements: &[Assignment], arrays: &[ArrayId]) -> Vec<bool> {
    let writes_cell = |each: &Assignment| arrays.iter().any(|&array| each.writes(array));
    let mut marked: Vec<bool> = statements.iter().map(writes_cell).collect();
    let mut pending: Vec<usize> = (0..marked.len()).filter(|&index| marked[index]).collect();
    let reaches =
        |a: &Assignment, b: &Assignment| a.all_accesses().any(|access| b.writes(access.array));
    while let Some(known) = pending.pop().map(|index| &statements[index]) {
        for (index, other) in statements.iter().enumerate() {
            if !marked[index] && (reaches(known, other) || reaches(other, known)) {
                marked[index] = true;
                pending.push(index);
            }
        }
    }
    marked
}
