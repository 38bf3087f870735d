//! Gives each access of a leaf its address, and lays out its buffers.

use std::collections::BTreeMap;

use super::ranges::Ranges;
use super::scratch::padded;
use super::{Address, Instance, Scratch, Team};
use crate::llvm::Module;
use crate::loops::expr::{Atom, Expr, Interval};
use crate::loops::model::{Access, Node, NodeId, Scop, StatementId, Storage};
use crate::loops::rejection::Result;
use crate::loops::schedule::{Expansion, Leaf, Level};

/// Buffers start on a cache line, so that no vector in them straddles two.
pub const ALIGNMENT: i64 = 64;

/// Rows of an expanded scalar are an odd multiple of this long. So they start on a line, and a column
/// spreads over the sets of the cache.
const ROW_ELEMENTS: i128 = 16;

/// An expanded scalar that is no larger has its full size at any extents. LLVM can then tell it from its
/// neighbours, and keep it in a register.
const FIXED_BYTES: i64 = 8 << 10;

/// How far into a tile a range of a counter reaches. It is at least the tile's size if the range
/// crosses into another.
pub fn reach(Interval { first, last }: Interval, tile: i64) -> Expr {
    last - first.round_down(tile) + 1
}

/// One leaf's view of memory. Leaves under the same expansions agree on where those are.
pub struct Frame<'s, 'a, 'c> {
    pub scratch: &'s mut Scratch,
    pub scop: &'a Scop<'c>,
    pub module: Module,
    pub statement: StatementId,
    expansions: Vec<(&'a Expansion, Expr)>,
    /// The end of what is allocated so far.
    end: Expr,
    /// Where the buffers that are allocated next start, in addition.
    own_buffers: Expr,
}

/// The value of each counter, and of each index of a tile, in the variables of the new code.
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

    /// Makes an atom stand for an expression of the counters.
    pub fn settle(&mut self, atom: Atom, value: &Expr) {
        self.0.insert(atom, self.apply(value));
    }

    pub fn get(&self, atom: &Atom) -> Option<Expr> {
        self.0.get(atom).cloned()
    }

    pub fn apply(&self, expr: &Expr) -> Expr {
        expr.replace(&|atom| self.get(atom))
    }
}

impl<'s, 'a, 'c> Frame<'s, 'a, 'c> {
    pub fn new(
        ranges: &mut Ranges<'a, 'c>,
        module: Module,
        leaf: &Leaf<'a>,
        scratch: &'s mut Scratch,
    ) -> Result<Self> {
        let scop = ranges.scop;
        let mut frame = Self {
            scratch,
            scop,
            module,
            statement: leaf.statement,
            expansions: Vec::new(),
            end: 0.into(),
            own_buffers: 0.into(),
        };
        let shared = leaf.expansions.len() - leaf.team.map_or(0, |fork| fork.expansions);
        let own_buffers = leaf.team.map_or(0.into(), |_| Expr::from(Team::BUFFERS));
        for (index, &expansion) in leaf.expansions.iter().enumerate() {
            if index == shared {
                frame.own_buffers = own_buffers.clone();
            }
            let Storage::Scalar { ty, .. } = scop.array(expansion.scalar).storage else {
                unreachable!("only scalars are expanded")
            };
            let (mut copies, mut position) = (Expr::from(1), Expr::default());
            for &tile in &expansion.tiles {
                let extent = match expansion.copies() * module.size_of(ty) <= FIXED_BYTES {
                    true => i128::from(tile.step).into(),
                    false => frame.extent(ranges, expansion, tile)?,
                };
                position = position * extent.clone() + Expr::counter(tile.dim).modulo(tile.step);
                copies = copies * extent;
            }
            let bytes = i128::from(module.size_of(ty));
            let offset = frame.allocate(copies * bytes) + position * bytes;
            frame.expansions.push((expansion, offset));
        }
        Ok(Self { own_buffers, ..frame })
    }

    /// The copies that an expanded scalar needs along one of its tiles.
    fn extent(&mut self, ranges: &mut Ranges, expansion: &Expansion, tile: Level) -> Result<Expr> {
        let whole = Expr::from(i128::from(tile.step));
        let counter = ranges.hull(expansion.scalar, |_| vec![Expr::counter(tile.dim)])?;
        let odd =
            |reach: Expr| (reach + ROW_ELEMENTS).round_up(2 * ROW_ELEMENTS as i64) - ROW_ELEMENTS;
        let reach = counter.map_or(whole, |range| odd(reach(range, tile.step)));
        Ok(self.scratch.size(reach, tile.step))
    }

    /// The offset of a new buffer.
    pub fn allocate(&mut self, bytes: Expr) -> Expr {
        let start = self.end.clone();
        self.end = start.clone() + padded(bytes);
        self.own_buffers.clone() + start
    }

    pub fn finish(self) {
        self.scratch.demand(self.end);
    }

    pub fn instance(&self, point: &Point) -> Instance {
        let statement = self.scop.statement(self.statement);
        let index = |(id, node): (usize, &Node)| match node {
            Node::Index(expr, _) => Some((NodeId(id), point.apply(expr))),
            _ => None,
        };
        Instance {
            statement: self.statement,
            reads: statement.reads.iter().map(|read| self.address(read, point)).collect(),
            write: self.address(&statement.write, point),
            indices: statement.nodes.iter().enumerate().filter_map(index).collect(),
        }
    }

    fn address(&self, access: &Access, point: &Point) -> Address {
        let expansion =
            self.expansions.iter().find(|(expansion, _)| expansion.scalar == access.array);
        match (self.scop.offset(access), expansion) {
            (Some(offset), _) if let Some(entry) = self.scop.entry(access) => Address::Row {
                array: access.array,
                entry: point.apply(&entry),
                offset: point.apply(&offset),
            },
            (Some(offset), _) => Address::Array(access.array, point.apply(&offset)),
            (None, Some((_, offset))) => Address::Scratch(point.apply(offset)),
            (None, None) => Address::Slot(access.array),
        }
    }
}
