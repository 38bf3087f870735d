//! The scheduler's result: a tree of loops, sequences and kernels.

use crate::loops::expr::Expr;
use crate::loops::model::{ArrayId, NodeId, StatementId};

#[derive(Clone, PartialEq, Debug)]
pub enum Tree {
    Sequence(Vec<Tree>),
    Loop(Level, Box<Tree>),
    /// Inside, each of these scalars has one copy for each point of a tile.
    Expand(Vec<Expansion>, Box<Tree>),
    /// Threads share the loop inside, or one axis of the kernel inside.
    Threads(Share, Box<Tree>),
    Statement(StatementId),
    Kernel(Kernel),
}

/// A loop over a source counter that all statements inside it share, or over tiles of one.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Level {
    pub dim: usize,
    /// Tiles start at multiples of this. It is 1 for a loop over the counter itself.
    pub step: i64,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Share {
    pub dim: usize,
    pub heaviest: StatementId,
    /// Its counters that have their loops inside, each with the most values that it takes there.
    pub lengths: Vec<(usize, Option<i64>)>,
    /// Below this product of those, one thread does all.
    pub least: i128,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Expansion {
    pub scalar: ArrayId,
    /// The tiles that it is expanded over, from the slowest in memory.
    pub tiles: Vec<Level>,
}

/// A statement that accumulates into `rows × vectors` vector registers.
///
/// ```text
/// for tiles of `jam`, of `inner[0]` (pack along `jam`), of `lane` (pack along `lane`)
///   for `jam` by rows, for `lane` by vectors × lanes
///     load the accumulators; for each of `inner`, update them; store them
/// ```
#[derive(Clone, PartialEq, Debug)]
pub struct Kernel {
    pub statement: StatementId,
    pub lane: Axis,
    pub jam: Option<Axis>,
    /// The counters that the accumulator does not depend on.
    pub inner: Vec<usize>,
    pub inner_tile: Option<i64>,
    /// In one vector. It divides `lane.width`.
    pub lanes: i64,
}

/// A parallel dimension of a kernel.
#[derive(Clone, PartialEq, Debug)]
pub struct Axis {
    pub dim: usize,
    /// The register tile's extent.
    pub width: i64,
    /// The cache tile's extent, a multiple of `width`.
    pub tile: Option<i64>,
    /// Operands that move with this axis and not with the other. They are copied into buffers.
    pub packed: Vec<NodeId>,
}

impl Level {
    pub fn point(dim: usize) -> Self {
        Self { dim, step: 1 }
    }

    /// The value that the loop counts.
    pub fn index(self) -> Expr {
        Expr::counter(self.dim).floor(self.step)
    }
}

impl Expansion {
    pub fn copies(&self) -> i64 {
        self.tiles.iter().map(|tile| tile.step).product()
    }
}

impl Axis {
    pub fn cache_level(&self) -> Option<Level> {
        self.tile.map(|step| Level { dim: self.dim, step })
    }
}

impl Kernel {
    pub fn axes(&self) -> impl Iterator<Item = &Axis> {
        self.jam.iter().chain([&self.lane])
    }

    /// The counters whose loops it has.
    pub fn dims(&self) -> impl Iterator<Item = usize> {
        self.axes().map(|axis| axis.dim).chain(self.inner.iter().copied())
    }

    pub fn packs(&self, node: NodeId) -> bool {
        self.axes().any(|axis| axis.packed.contains(&node))
    }

    pub fn rows(&self) -> i64 {
        self.jam.as_ref().map_or(1, |jam| jam.width)
    }

    /// The loops over cache tiles, from the outermost.
    pub fn cache_levels(&self) -> Vec<Level> {
        let inner = self.inner_tile.map(|step| Level { dim: self.inner[0], step });
        [self.jam.as_ref().and_then(Axis::cache_level), inner, self.lane.cache_level()]
            .into_iter()
            .flatten()
            .collect()
    }

    /// The loops over register tiles.
    pub fn register_levels(&self) -> Vec<Level> {
        self.axes().map(|axis| Level { dim: axis.dim, step: axis.width }).collect()
    }

    /// All its loops. The points of a register tile run at once, and have none.
    pub fn levels(&self) -> Vec<Level> {
        let inner = self.inner.iter().map(|&dim| Level::point(dim)).collect();
        [self.cache_levels(), self.register_levels(), inner].concat()
    }
}

/// A statement or a kernel, with what leads to it from the root.
pub struct Leaf<'t> {
    pub statement: StatementId,
    pub kernel: Option<&'t Kernel>,
    pub path: Vec<Turn>,
    pub expansions: Vec<&'t Expansion>,
    pub team: Option<Fork<'t>>,
}

/// Where on the way to a leaf the threads start.
#[derive(Clone, Copy)]
pub struct Fork<'t> {
    pub share: &'t Share,
    /// The turns and the expansions that are inside.
    pub turns: usize,
    pub expansions: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    /// To this child of a sequence.
    Child(usize),
    Into(Level),
}

impl Leaf<'_> {
    /// The turns that lead to where its threads start.
    pub fn before_threads(&self) -> Option<&[Turn]> {
        self.team.map(|fork| &self.path[..self.path.len() - fork.turns])
    }

    /// The loops around it, without a kernel's own.
    pub fn levels(&self) -> Vec<Level> {
        let level = |turn: &Turn| match turn {
            Turn::Into(level) => Some(*level),
            Turn::Child(_) => None,
        };
        self.path.iter().filter_map(level).collect()
    }
}

impl Tree {
    pub fn sequence(mut children: Vec<Self>) -> Self {
        if children.len() == 1 { children.remove(0) } else { Self::Sequence(children) }
    }

    /// Wraps the tree in loops, given from the outermost.
    pub fn inside(self, levels: &[Level]) -> Self {
        levels.iter().rev().fold(self, |body, &level| Self::Loop(level, Box::new(body)))
    }

    pub fn renumber(&mut self, change: &impl Fn(&mut StatementId)) {
        match self {
            Self::Statement(statement) | Self::Kernel(Kernel { statement, .. }) => {
                change(statement)
            }
            Self::Loop(_, body) | Self::Expand(_, body) => body.renumber(change),
            Self::Threads(share, body) => {
                change(&mut share.heaviest);
                body.renumber(change);
            }
            Self::Sequence(children) => {
                children.iter_mut().for_each(|child| child.renumber(change))
            }
        }
    }

    /// In the order in which they stand.
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        let leaf = |statement, kernel| {
            vec![Leaf { statement, kernel, path: Vec::new(), expansions: Vec::new(), team: None }]
        };
        fn behind(turn: Turn, tree: &Tree) -> Vec<Leaf<'_>> {
            let mut leaves = tree.leaves();
            leaves.iter_mut().for_each(|leaf| leaf.path.insert(0, turn));
            leaves
        }
        match self {
            Self::Statement(statement) => leaf(*statement, None),
            Self::Kernel(kernel) => leaf(kernel.statement, Some(kernel)),
            Self::Threads(share, body) => {
                let mut leaves = body.leaves();
                for leaf in &mut leaves {
                    let (turns, expansions) = (leaf.path.len(), leaf.expansions.len());
                    leaf.team = Some(Fork { share, turns, expansions });
                }
                leaves
            }
            Self::Loop(level, body) => behind(Turn::Into(*level), body),
            Self::Sequence(children) => children
                .iter()
                .enumerate()
                .flat_map(|(index, child)| behind(Turn::Child(index), child))
                .collect(),
            Self::Expand(expansions, body) => {
                let mut leaves = body.leaves();
                leaves.iter_mut().for_each(|leaf| drop(leaf.expansions.splice(..0, expansions)));
                leaves
            }
        }
    }
}
