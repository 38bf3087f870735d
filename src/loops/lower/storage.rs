//! Gives each access of a leaf its address, and lays out the buffers of the storage mappings.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::placed::Placed;
use crate::loops::dependences::dataflow::{self, LastValues};
use crate::loops::ir::code::{Address, Code, Instance, Loop, Role, Scratch, Team};
use crate::loops::ir::expr::{Atom, Expr, Interval, VariableId};
use crate::loops::ir::{Access, ArrayId, Band, Level, Mapping, Node, NodeId, Ranges, Scop, Turn};
use crate::loops::limits;
use crate::loops::rejection::Result;

/// Buffers start on a cache line, so that no vector in them straddles two.
pub const ALIGNMENT: i64 = 64;

/// Rows of a buffer are an odd multiple of this long. So they start on a line, and a column spreads
/// over the sets of the cache.
const ROW_ELEMENTS: i128 = 16;

/// An expanded scalar that is no larger has its full size at any extents. LLVM can then tell it
/// from its neighbours, and keep it in a register.
const FIXED_BYTES: i64 = 8 << 10;

/// How far into a tile a range of a coordinate reaches. It is at least the tile's size if the range
/// crosses into another.
pub fn reach(Interval { first, last }: Interval, tile: i64) -> Expr {
    last - first.round_down(tile) + 1
}

fn row_length(elements: Expr) -> Expr {
    (elements + ROW_ELEMENTS).round_up(2 * ROW_ELEMENTS as i64) - ROW_ELEMENTS
}

/// The buffers of all leaves.
pub struct Buffers<'r, 'a, 'c> {
    ranges: &'r mut Ranges<'a, 'c>,
    pub scratch: Scratch,
    layouts: BTreeMap<ArrayId, BufferLayout>,
}

/// A buffer in row-major order. Its first dimensions choose a copy or a row, and the others are
/// subscripts.
struct BufferLayout {
    /// The length of each dimension.
    lengths: Vec<Expr>,
    /// The least value of each subscript that is kept.
    firsts: Vec<Expr>,
    bytes: i64,
}

/// One leaf's view of memory. Leaves under the same mappings agree on where those are.
pub struct LeafMemory<'f, 'c> {
    pub scratch: &'f mut Scratch,
    pub scop: &'f Scop<'c>,
    pub placed: &'f Placed<'f, 'c>,
    number: usize,
    /// Each array with a buffer, and where that starts unless it has one to itself.
    buffered: Vec<(&'f Mapping, &'f BufferLayout, Option<Expr>)>,
    /// The end of what is allocated so far.
    end: Expr,
    /// Where the buffers that are allocated next start, in addition.
    own_buffers: Expr,
}

/// The value of each coordinate, and of each index of a tile, in the variables of the new code.
#[derive(Clone, Default)]
pub struct Point(BTreeMap<Atom, Expr>);

impl Point {
    pub fn set(&mut self, level: Level, value: Expr) {
        let atom = match level.step {
            1 => Atom::Counter(level.dim),
            step => Atom::Floor(Expr::counter(level.dim), step),
        };
        self.0.insert(atom, value);
    }

    /// Makes an atom stand for an expression of the coordinates.
    pub fn settle(&mut self, atom: Atom, value: &Expr) {
        self.0.insert(atom, self.apply(value));
    }

    pub fn apply(&self, expr: &Expr) -> Expr {
        expr.replace(&|atom| self.0.get(atom).cloned())
    }
}

impl BufferLayout {
    fn size(&self) -> Expr {
        self.lengths.iter().cloned().fold(Expr::from(i128::from(self.bytes)), |a, b| a * b)
    }

    fn offset(&self, copy: impl Iterator<Item = Expr>, subscripts: &[Expr]) -> Expr {
        let kept = subscripts[subscripts.len() - self.firsts.len()..].iter().zip(&self.firsts);
        let places = copy.chain(kept.map(|(at, first)| at.clone() - first.clone()));
        places
            .zip(&self.lengths)
            .fold(Expr::default(), |sum, (at, length)| sum * length.clone() + at)
            * i128::from(self.bytes)
    }
}

impl<'r, 'a, 'c> Buffers<'r, 'a, 'c> {
    pub fn new(ranges: &'r mut Ranges<'a, 'c>) -> Self {
        Self { ranges, scratch: Scratch::default(), layouts: BTreeMap::new() }
    }

    pub fn frame<'f>(
        &'f mut self,
        number: usize,
        placed: &'f Placed<'f, 'c>,
    ) -> Result<LeafMemory<'f, 'c>> {
        let mappings =
            placed.leaf.path.iter().enumerate().filter_map(|(at, turn)| {
                Some((at, turn.mapping()?, turn.mapping()?.buffered()?.0))
            });
        for (_, mapping, array) in mappings.clone() {
            if !self.layouts.contains_key(&array) {
                let layout = self.layout(array, mapping)?;
                self.layouts.insert(array, layout);
            }
        }
        let (scop, scratch, fork) = (self.ranges.scop, &mut self.scratch, placed.leaf.fork());
        let mut frame = LeafMemory {
            scratch,
            scop,
            placed,
            number,
            buffered: Vec::new(),
            end: 0.into(),
            own_buffers: 0.into(),
        };
        let own_buffers = |at: usize| {
            if fork.is_some_and(|fork| fork < at) { Team::BUFFERS.into() } else { Expr::default() }
        };
        for (at, mapping, array) in mappings {
            frame.own_buffers = own_buffers(at);
            let layout = &self.layouts[&array];
            let start = scop.array(array).private().map(|_| frame.allocate(layout.size()));
            frame.buffered.push((mapping, layout, start));
        }
        Ok(LeafMemory { own_buffers: own_buffers(usize::MAX), ..frame })
    }

    fn layout(&mut self, array: ArrayId, mapping: &Mapping) -> Result<BufferLayout> {
        let scop = self.ranges.scop;
        let (_, any) = scop.accesses_to(array).next().expect("it is used");
        let (bytes, rank) = (any.ty.bytes, if any.is_scalar() { 0 } else { any.subscripts.len() });
        let (mut lengths, kept) = match mapping {
            Mapping::Expanded { tiles, .. } => {
                let is_fixed = rank == 0
                    && tiles.iter().map(|tile| tile.tile).product::<i64>() * bytes <= FIXED_BYTES;
                let length = |tile: &Band| {
                    if is_fixed {
                        Ok(i128::from(tile.tile).into())
                    } else {
                        self.copies(array, tile)
                    }
                };
                (tiles.iter().map(length).collect::<Result<Vec<_>>>()?, 0..rank)
            }
            &Mapping::Contracted { dim, rows, .. } => {
                (vec![i128::from(rows).into()], dim + 1..rank)
            }
            _ => unreachable!("only these have buffers"),
        };
        let mut firsts = Vec::new();
        for dim in kept {
            let Interval { first, last } = self
                .ranges
                .hull(array, |_, each| [each.subscripts[dim].clone()])?
                .expect("it is used");
            let length = last - first.clone() + 1;
            lengths.push(self.scratch.size(
                if dim + 1 == rank { row_length(length) } else { length },
                limits::SCRATCH + 1,
            ));
            firsts.push(self.scratch.name(first));
        }
        let layout = BufferLayout { lengths, firsts, bytes };
        self.scratch
            .temporaries
            .extend((rank > 0).then(|| (array, layout.size().round_up(ALIGNMENT))));
        Ok(layout)
    }

    /// The copies that an expanded array needs along one of its tiles.
    fn copies(&mut self, array: ArrayId, tile: &Band) -> Result<Expr> {
        let values = self
            .ranges
            .hull(array, |statement, _| [tile.index.of(statement).clone()])?
            .expect("it is used");
        let (reach, is_row) =
            (reach(values, tile.tile), self.ranges.scop.array(array).private().is_some());
        Ok(self.scratch.size(if is_row { row_length(reach) } else { reach }, tile.tile))
    }

    /// Gives each array that some leaves have expanded its last values, if they are needed.
    pub fn copy_out(&self, leaves: &[Placed]) -> Result<Code> {
        let (scop, mut all) = (self.ranges.scop, Vec::new());
        for mapping in leaves
            .iter()
            .flat_map(|each| each.leaf.path.iter().filter_map(Turn::mapping))
            .unique_by(|each| each.buffered())
        {
            let &Mapping::Expanded { array, depth, ref tiles } = mapping else { continue };
            let Some(layout) = self.layouts.get(&array).filter(|_| scop.array(array).is_live_out)
            else {
                continue;
            };
            let LastValues { runs, writer, iteration, elements } =
                dataflow::last_values(scop, array, depth)?.expect("it was checked");
            let subscripts: Vec<Expr> =
                (0..elements.len()).map(|dim| VariableId(dim).into()).collect();
            let copy = tiles
                .iter()
                .map(|tile| tile.index.of(writer).substitute(&iteration).modulo(tile.tile));
            let from = Address::Temporary(array, layout.offset(copy, &subscripts));
            let element = Access {
                subscripts,
                ..scop.accesses_to(array).next().expect("it is used").1.clone()
            };
            let to = Address::Array(array, scop.offset(&element).expect("it is in memory"));
            let repeat = |body, (dim, Interval { first, last }): (usize, Interval)| {
                Code::For(
                    Loop { variable: VariableId(dim), first, last, step: 1, role: Role::Plain },
                    Box::new(body),
                )
            };
            let loops = elements
                .into_iter()
                .enumerate()
                .rev()
                .fold(Code::Copy { to, from, ty: element.ty }, repeat);
            all.push(Code::choice(runs, loops, Code::nothing()));
        }
        Ok(Code::Block(all))
    }
}

impl LeafMemory<'_, '_> {
    /// The offset of a new buffer.
    pub fn allocate(&mut self, bytes: Expr) -> Expr {
        let start = self.end.clone();
        self.end = start.clone() + bytes.round_up(ALIGNMENT);
        self.own_buffers.clone() + start
    }

    pub fn finish(self) {
        self.scratch.demand(self.end);
    }

    pub fn instance(&self, point: &Point) -> Instance {
        let (piece, address) =
            (&self.placed.piece, |access| self.address(access).map(|expr| point.apply(expr)));
        let index = |(id, node): (usize, &Node)| match node {
            Node::Index(expr, _) => Some((NodeId(id), point.apply(expr))),
            _ => None,
        };
        Instance {
            leaf: self.number,
            statement: piece.statement(),
            body: piece.body.clone(),
            point: Expr::counters(piece.depth()).iter().map(|each| point.apply(each)).collect(),
            reads: piece.body.reads.iter().map(address).collect(),
            writes: piece.body.writes().map(address).collect(),
            indices: piece.body.nodes.iter().enumerate().filter_map(index).collect(),
        }
    }

    /// In the leaf's coordinates.
    fn address(&self, access @ &Access { array, .. }: &Access) -> Address {
        let is_own = |(mapping, ..): &&(&Mapping, _, _)| {
            mapping.buffered().is_some_and(|(own, _)| own == array)
        };
        if let Some((mapping, layout, start)) = self.buffered.iter().find(is_own) {
            let in_tile =
                |tile: &Band| Expr::counter(self.placed.piece.level(tile).dim).modulo(tile.tile);
            let copy = match mapping {
                Mapping::Expanded { tiles, .. } => tiles.iter().map(in_tile).collect(),
                Mapping::Contracted { dim, .. } => vec![access.subscripts[*dim].clone()],
                _ => unreachable!("only these have buffers"),
            };
            let offset = layout.offset(copy.into_iter(), &access.subscripts);
            return match start {
                Some(start) => Address::Scratch(start.clone() + offset),
                None => Address::Temporary(array, offset),
            };
        }
        match (self.scop.offset(access), self.scop.entry(access)) {
            (Some(offset), Some(entry)) => Address::Row { array, entry, offset },
            (Some(offset), None) => Address::Array(array, offset),
            (None, _) => Address::Slot(array),
        }
    }
}
