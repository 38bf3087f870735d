//! Finds the values that a loop swaps in memory, as `std::swap` does with two vectors or two grids.
//!
//! ```text
//! for (t...) {                      becomes    p[0] = s->a; p[1] = s->b;
//!   sweep(s->a, s->b);                         for (t...) {
//!   x = s->a; s->a = s->b; s->b = x;             sweep(p[t % 2], p[(t + 1) % 2]);
//! }                                              x = s->a; s->a = s->b; s->b = x;
//!                                              }
//! ```
//!
//! A *cell* is a pointer or an integer at an invariant address, or a phi of the loop's header. One block
//! of an outermost loop, which runs once in each iteration, has all the stores to cells, and stores
//! only what came from cells. So each iteration permutes them in the same way. `memory` makes sure
//! that nothing else writes them. Swapped integers are assumed to be equal, and so are a parameter.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Evolution, Given};
use crate::llvm::{Analyses, Block, Instruction, Opcode, Value};
use crate::loops::detect::{Nest, Part, Region};
use crate::loops::frontend::{Obligation, Risk};
use crate::loops::ir::expr::Expr;
use crate::loops::limits;

/// Bytes at a constant distance from an invariant pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bytes {
    pub base: Value,
    pub offset: i128,
    pub length: i128,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Memory(Bytes),
    Phi(Instruction),
}

/// Cells that pass their values around. In each iteration, one gets the value of the next.
pub struct Rotation {
    pub header: Block,
    /// The cells that are in memory.
    pub bytes: Vec<Bytes>,
    /// For each cell, its phi, or the loads that find it as it was when their iteration began.
    pub first_reads: Vec<Vec<Instruction>>,
    /// What each cell has before the loop. A load stands for the value that it would find there.
    pub starts: Rc<[Value]>,
    /// Each phi and load of a cell, with the number of the cell that had its value when the iteration began.
    pub reads: HashMap<Instruction, usize>,
    pub writes: Vec<Instruction>,
    /// Whether some description relies on it.
    pub is_used: std::cell::Cell<bool>,
}

/// One iteration, run on the names of the cells.
#[derive(Default)]
struct Iteration {
    /// For each cell that was written, the one whose value it got, if any.
    holds: HashMap<Cell, Option<Cell>>,
    /// For each read, its cell and the one whose value it finds.
    reads: HashMap<Instruction, [Cell; 2]>,
    first_reads: Vec<(Cell, Instruction)>,
    writes: Vec<(Cell, Instruction)>,
}

impl Bytes {
    pub fn meets(self, other: Self) -> bool {
        self.base == other.base
            && self.offset < other.offset + other.length
            && other.offset < self.offset + self.length
    }
}

impl Iteration {
    fn read(&mut self, cell: Cell, by: Instruction) {
        self.first_reads.extend((!self.holds.contains_key(&cell)).then_some((cell, by)));
        let origin = self.holds.get(&cell).copied().unwrap_or(Some(cell));
        self.reads.extend(origin.map(|origin| (by, [cell, origin])));
    }

    /// A value counts only if it comes straight from a cell, which is then the one before in a rotation.
    fn write(&mut self, cell: Cell, value: Option<Value>) {
        let read = value.and_then(Value::as_instruction).and_then(|read| self.reads.get(&read));
        self.holds.insert(cell, read.map(|&[_, origin]| origin));
    }

    fn cycle(&self, start: Cell) -> Option<Vec<Cell>> {
        let next = |cell: &Cell| self.holds.get(cell).copied().flatten();
        let mut cells: Vec<Cell> =
            std::iter::successors(Some(start), next).take(limits::SWAPPED + 1).collect();
        cells.truncate(cells.iter().skip(1).position(|&cell| cell == start)? + 1);
        (cells.len() > 1).then_some(cells)
    }
}

impl Evolution<'_> {
    pub(super) fn find_rotations(&self, analyses: Analyses, region: &Region) -> Vec<Rotation> {
        let mut rotations: Vec<Rotation> = Vec::new();
        for nest in region.nests() {
            let Some(swapping) = self.swapping_block(analyses, nest) else { continue };
            let (iteration, mut seen) =
                (self.iteration(analyses, region, nest, swapping), Vec::new());
            for &(start, _) in &iteration.writes {
                let Some(cells) = iteration.cycle(start).filter(|_| !seen.contains(&start)) else {
                    continue;
                };
                rotations.extend(self.rotation_of(&iteration, &cells, nest, swapping));
                seen.extend(cells);
            }
        }
        rotations
    }

    /// The block that first moves a pointer from one cell to another, if each iteration runs it.
    fn swapping_block(&self, analyses: Analyses, nest: &Nest) -> Option<Block> {
        let header = nest.source.header();
        let is_cell = |read: Instruction| match read.opcode() {
            Opcode::Phi => read.block() == header,
            _ => self.cell(read).is_some(),
        };
        let is_swap = |each: Instruction| {
            let moved = (each.opcode() == Opcode::Store)
                .then(|| each.operand(0).as_instruction())
                .flatten();
            moved.is_some_and(|read| read.ty().address_space().is_some() && is_cell(read))
                && self.cell(each).is_some()
        };
        let swapping = nest.body.iter().find_map(|part| match part {
            Part::Block(block) => block.instructions().any(is_swap).then_some(*block),
            _ => None,
        })?;
        let mut latches = header
            .predecessors()
            .into_iter()
            .filter(|&from| self.forest.contains(nest.source, from));
        latches.all(|latch| analyses.block_dominates(swapping, latch)).then_some(swapping)
    }

    fn bytes(&self, pointer: Value, length: i64, user: Instruction) -> Option<Bytes> {
        let address = self
            .invariants
            .is_invariant(pointer)
            .then(|| self.address(pointer, user.block()).ok())??;
        let offset =
            address.offset.value.as_constant().filter(|_| address.offset.obligations.is_empty())?;
        Some(Bytes { base: address.base, offset, length: length.into() })
    }

    /// Cells are aligned, so that two of one size are the same or apart.
    fn cell(&self, access: Instruction) -> Option<Bytes> {
        let (pointer, ty) = access.accessed()?;
        let is_word = ty.address_space() == Some(0) || matches!(ty.integer_bits(), Some(32 | 64));
        let bytes =
            is_word.then(|| self.bytes(pointer, self.invariants.module().size_of(ty), access))?;
        bytes.filter(|bytes| bytes.offset % bytes.length == 0)
    }

    /// Each other block comes before the swapping one, or is dominated by it.
    fn iteration(
        &self,
        analyses: Analyses,
        region: &Region,
        nest: &Nest,
        swapping: Block,
    ) -> Iteration {
        let (mut iteration, mut blocks) = (Iteration::default(), region.blocks());
        blocks.retain(|&block| self.forest.contains(nest.source, block));
        blocks.sort_by_key(|&block| analyses.block_dominates(swapping, block));
        let phis = || nest.source.header().phis();
        phis().for_each(|phi| iteration.read(Cell::Phi(phi), phi));
        let stored: Vec<Bytes> =
            swapping.instructions().filter_map(|each| self.cell(each)).collect();
        for access in blocks.into_iter().flat_map(Block::instructions) {
            let (written, value) = match self.cell(access) {
                Some(bytes) if access.opcode() == Opcode::Load => {
                    iteration.read(Cell::Memory(bytes), access);
                    continue;
                }
                _ if access.block() != swapping => continue,
                Some(bytes) => (vec![bytes], Some(access.operand(0))),
                // A move clears its source.
                None if let Some(cleared) = self.cleared(access) => {
                    (stored.iter().copied().filter(|bytes| bytes.meets(cleared)).collect(), None)
                }
                None => continue,
            };
            for cell in written.into_iter().map(Cell::Memory) {
                iteration.write(cell, value);
                iteration.writes.push((cell, access));
            }
        }
        phis()
            .for_each(|phi| iteration.write(Cell::Phi(phi), self.incoming(phi, nest.source, true)));
        iteration
    }

    fn cleared(&self, call: Instruction) -> Option<Bytes> {
        let length =
            call.calls_intrinsic("llvm.memset").then(|| call.block_length()?.as_integer())??;
        self.bytes(call.operand(0), length, call).filter(|_| length >= 0)
    }

    fn rotation_of(
        &self,
        iteration: &Iteration,
        cells: &[Cell],
        nest: &Nest,
        swapping: Block,
    ) -> Option<Rotation> {
        let of = |all: &[(Cell, Instruction)], cell: &Cell| -> Vec<Instruction> {
            all.iter().filter(|(own, _)| own == cell).map(|&(_, access)| access).collect()
        };
        let number = |(&read, [own, origin]): (&Instruction, &[Cell; 2])| {
            Some((read, cells.iter().position(|cell| cell == origin && cells.contains(own))?))
        };
        let reads: HashMap<Instruction, usize> =
            iteration.reads.iter().filter_map(number).collect();
        let first_reads: Vec<Vec<Instruction>> =
            cells.iter().map(|cell| of(&iteration.first_reads, cell)).collect();
        let writes: Vec<Instruction> =
            cells.iter().flat_map(|cell| of(&iteration.writes, cell)).collect();

        let (mut starts, mut bytes) = (Vec::new(), Vec::new());
        let stores = writes.iter().filter(|write| write.opcode() == Opcode::Store);
        let mut moved: Vec<Value> = stores.map(|store| store.operand(0)).collect();
        for (cell, first) in cells.iter().zip(&first_reads) {
            starts.push(match *cell {
                Cell::Memory(own) => {
                    bytes.push(own);
                    first[0].value()
                }
                Cell::Phi(phi) => {
                    moved.extend(self.incoming(phi, nest.source, true));
                    self.incoming(phi, nest.source, false)
                        .filter(|&start| self.invariants.is_invariant(start))?
                }
            });
        }
        // No value may pass through other memory, which nothing protects.
        let is_closed = moved.into_iter().all(|value| {
            value.is_constant()
                || value.as_instruction().is_some_and(|read| reads.contains_key(&read))
        });
        // An integer may decide which loads are safe, and is trusted before any check.
        let is_sound = |read: &Instruction| {
            read.ty() == starts[0].ty()
                && (read.ty().address_space().is_some()
                    || read.opcode() == Opcode::Phi
                    || self.invariants.is_only_overwritten_in(*read, swapping))
        };
        (is_closed && reads.keys().all(is_sound)).then(|| Rotation {
            header: nest.source.header(),
            bytes,
            first_reads,
            starts: starts.into(),
            reads,
            writes,
            is_used: false.into(),
        })
    }

    pub fn rotations(&self) -> &[Rotation] {
        &self.rotations
    }

    /// The loads of rotating cells that were taken to be invariant.
    pub fn misjudged_loads(&self) -> Vec<Instruction> {
        let reads = self.rotations.iter().flat_map(|rotation| rotation.reads.keys().copied());
        reads.filter(|read| self.invariants.is_invariant(read.value())).collect()
    }

    /// The rotation whose values a load or a phi has. The caller may rely on it.
    pub(super) fn rotation(&self, read: Instruction) -> Option<&Rotation> {
        let found = self.rotations.iter().find(|rotation| rotation.reads.contains_key(&read));
        found.inspect(|rotation| rotation.is_used.set(true))
    }

    /// The one value of some swapped integers.
    pub(super) fn swapped_integer(&self, read: Instruction) -> Option<Given<Expr>> {
        let starts = &self.rotation(read)?.starts;
        let values: Vec<Expr> = starts.iter().map(|&start| self.parameter(start)).collect();
        let is_first = |other: &Expr| Obligation {
            expr: other.clone() - values[0].clone(),
            min: Some(0),
            max: Some(0),
            risk: Risk::Unequal,
        };
        Some(Given {
            obligations: values[1..].iter().map(is_first).collect(),
            value: values[0].clone(),
        })
    }
}
