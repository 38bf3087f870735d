//! Gives each access of a leaf its address, and lays out the heap block.

use std::collections::BTreeMap;

use super::{Address, Instance, Team};
use crate::llvm::Module;
use crate::loops::expr::{Atom, Expr};
use crate::loops::model::{Access, Node, NodeId, Scop, StatementId, Storage};
use crate::loops::schedule::{Expansion, Leaf, Level};

/// Buffers start on a cache line, so that no vector in them straddles two.
pub const ALIGNMENT: i64 = 64;

/// One leaf's view of memory. Leaves under the same expansions agree on where those are.
pub struct Frame<'a, 'c> {
    pub scop: &'a Scop<'c>,
    pub module: Module,
    pub statement: StatementId,
    expansions: Vec<(&'a Expansion, Expr)>,
    /// The end of what is allocated so far.
    pub heap_bytes: i64,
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

impl<'a, 'c> Frame<'a, 'c> {
    pub fn new(scop: &'a Scop<'c>, module: Module, leaf: &Leaf<'a>) -> Self {
        let mut frame = Self {
            scop,
            module,
            statement: leaf.statement,
            expansions: Vec::new(),
            heap_bytes: 0,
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
            let bytes = module.size_of(ty);
            let offset = frame.allocate(expansion.copies() * bytes)
                + expansion.position() * i128::from(bytes);
            frame.expansions.push((expansion, offset));
        }
        Self { own_buffers, ..frame }
    }

    /// The offset of a new buffer.
    pub fn allocate(&mut self, bytes: i64) -> Expr {
        let start = self.heap_bytes;
        self.heap_bytes += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        self.own_buffers.clone() + i128::from(start)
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
            (None, Some((_, offset))) => Address::Heap(point.apply(offset)),
            (None, None) => Address::Slot(access.array),
        }
    }
}
