//! The new version of a SCoP, as plain loops, tests and statements.

mod tree;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::access::ArrayId;
use super::body::{Body, NodeId, Store};
use super::expr::{Atom, Condition, Expr, Interval, VariableId};
use super::operations::Type;
use super::scop::StatementId;

/// Above the number of every variable but those of a team.
const FIRST_SIZE: usize = 2000;

/// Code, and the memory that it needs.
pub struct Program {
    pub code: Code,
    pub scratch: Scratch,
}

/// Scratch memory, in terms of the nest's actual extents.
#[derive(Default)]
pub struct Scratch {
    /// The extents of buffers, each with its largest value. They have names, since each address in a
    /// buffer needs some.
    sizes: Vec<(Expr, i64)>,
    /// For each leaf that has buffers, their bytes. All leaves use the same memory in turn.
    demands: Vec<Expr>,
    /// The bytes of each array that is kept in a buffer. All threads share those.
    pub temporaries: Vec<(ArrayId, Expr)>,
}

#[derive(Clone)]
pub enum Code {
    Block(Vec<Code>),
    For(Loop, Box<Code>),
    If(Condition, Box<[Code; 2]>),
    /// Names a value for the rest of the block.
    Let(VariableId, Expr),
    Run(Instance),
    /// Moves one element.
    Copy {
        to: Address,
        from: Address,
        ty: Type,
    },
    /// Each statement in turn, for all points of the span at once.
    Lanes(Span, Vec<Instance>),
    /// The body for `count` values of the variable, from its current one. Stores may wait until
    /// the last. The `recent` reads are of what the steps before have stored.
    Steps {
        variable: VariableId,
        count: i64,
        recent: Vec<Address>,
        body: Box<Code>,
    },
    /// Keeps what some guarded stores write in registers, and stores it after the body.
    Held(Span, Vec<Register>, Box<Code>),
    /// The body for each thread's parts of a range.
    Threads(Team, Box<Code>),
    Prefetch(Address),
    Pack(Rc<Pack>, Points),
    Tile(Rc<RegisterTile>, Phase, Coverage),
    /// Takes the first arm if an accumulator holds a NaN.
    IfNan(Rc<RegisterTile>, Box<[Code; 2]>),
}

#[derive(Clone)]
pub struct Register {
    pub instance: Instance,
    pub store: usize,
    pub is_read: bool,
}

/// What the points of a register tile that are outside the domain compute on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Filler {
    Nan,
    /// For additions and comparisons alone, as in a min-plus product. A NaN would not compare silently.
    Zero,
}

/// From `first` to `last`, both included.
#[derive(Clone)]
pub struct Loop {
    pub variable: VariableId,
    pub first: Expr,
    pub last: Expr,
    pub step: i64,
    pub role: Role,
}

#[derive(Clone)]
pub struct Team {
    pub range: Interval,
    /// Parts start at multiples of this from the range's first value.
    pub step: i64,
    /// Whether the work grows or shrinks along the range.
    pub is_uneven: bool,
    /// Whether more than one thread is to take part. Its arithmetic may wrap.
    pub is_worth: Condition,
}

impl Loop {
    /// Whether LLVM may unroll it in full. It rarely does so with 32 steps or more.
    pub fn is_short(&self) -> bool {
        let span = (self.last.clone() - self.first.clone()).as_constant();
        span.is_some_and(|span| span / i128::from(self.step) < 32)
    }
}

impl Team {
    /// The ends of the current part, and the offset of the thread's own buffers. Teams do not nest,
    /// and no other variable has so high a number.
    pub const FIRST: VariableId = VariableId(1000);
    pub const LAST: VariableId = VariableId(1001);
    pub const BUFFERS: VariableId = VariableId(1002);

    pub fn part() -> Interval {
        Interval { first: Self::FIRST.into(), last: Self::LAST.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// LLVM may vectorize and unroll it.
    Plain,
    /// The same, and it carries no dependence.
    Parallel,
    /// The same, and where it has this many iterations they are to run in one vector.
    Vector(i64),
    /// The innermost loop of a kernel.
    Hot,
    /// A remainder, or any other loop of a kernel. Unrolling it would only cost compile time.
    Control,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Address {
    /// Bytes from an array's base.
    Array(ArrayId, Expr),
    /// Bytes from the row whose pointer is at `entry` in an array's table.
    Row { array: ArrayId, entry: Expr, offset: Expr },
    /// Bytes into the scratch block.
    Scratch(Expr),
    /// Bytes into the buffer of an array.
    Temporary(ArrayId, Expr),
    /// A scalar with a single copy.
    Slot(ArrayId),
}

/// A leaf of the schedule, with its coordinates replaced by the variables of the code around it.
#[derive(Clone)]
pub struct Instance {
    /// The leaf's place among all.
    pub leaf: usize,
    pub statement: StatementId,
    pub body: Rc<Body>,
    /// The value of each coordinate.
    pub point: Vec<Expr>,
    pub reads: Vec<Address>,
    /// For each store.
    pub writes: Vec<Address>,
    pub indices: BTreeMap<NodeId, Expr>,
}

/// A variable that counts the points of a register tile along one axis, from zero.
#[derive(Clone, Copy)]
pub struct Span {
    pub variable: VariableId,
    pub width: i64,
}

/// Computes an operand and stores it into its buffer.
pub struct Pack {
    pub instance: Instance,
    pub operand: NodeId,
    pub to: Address,
    pub filler: Filler,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Points {
    /// All points of the span, as one vector.
    Whole,
    /// The point that the span's variable names.
    One,
    /// The filler for that point, which is outside the domain.
    Padding,
}

pub struct RegisterTile {
    pub instance: Instance,
    /// The same for steps with full coverage, in which no subscript is clamped along the lanes.
    pub interior: Instance,
    pub rows: Span,
    pub columns: Span,
    /// Columns in one vector.
    pub lanes: i64,
    pub packed: Vec<(NodeId, Address)>,
    /// Where the original touches the accumulator.
    pub accumulator_mask: Condition,
    /// Where such a point is updated in this step.
    pub step_mask: Condition,
    /// For each read, where the original touches its element.
    pub read_masks: Vec<Condition>,
    pub filler: Filler,
    /// The operations that the filler does not keep silent in a masked step, each with where the
    /// original performs it.
    pub exposed: Vec<(NodeId, Condition)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Phase {
    Load,
    Step,
    /// Puts zeros in the place of the filler.
    Clear,
    Store,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Coverage {
    Full,
    Masked,
}

impl Address {
    pub fn map(&self, change: impl Fn(&Expr) -> Expr) -> Self {
        match self {
            Self::Array(array, offset) => Self::Array(*array, change(offset)),
            Self::Row { array, entry, offset } => {
                Self::Row { array: *array, entry: change(entry), offset: change(offset) }
            }
            Self::Scratch(offset) => Self::Scratch(change(offset)),
            Self::Temporary(array, offset) => Self::Temporary(*array, change(offset)),
            Self::Slot(array) => Self::Slot(*array),
        }
    }

    pub fn offset(&self) -> Option<&Expr> {
        match self {
            Self::Array(_, offset)
            | Self::Row { offset, .. }
            | Self::Scratch(offset)
            | Self::Temporary(_, offset) => Some(offset),
            Self::Slot(_) => None,
        }
    }

    pub fn entry(&self) -> Option<&Expr> {
        match self {
            Self::Row { entry, .. } => Some(entry),
            _ => None,
        }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.offset().into_iter().chain(self.entry())
    }

    pub fn moves_with(&self, variable: VariableId) -> bool {
        self.expressions().any(|expr| expr.mentions(&Atom::Variable(variable)))
    }

    /// The bytes that a step of a variable moves it by, if that is a constant.
    pub fn slope(&self, variable: VariableId) -> Option<i128> {
        let changes_row =
            self.entry().is_some_and(|entry| entry.mentions(&Atom::Variable(variable)));
        self.offset().filter(|_| !changes_row)?.slope(&Atom::Variable(variable))?.as_constant()
    }
}

impl Instance {
    pub fn map(&self, change: impl Fn(&Expr) -> Expr) -> Self {
        Self {
            point: self.point.iter().map(&change).collect(),
            reads: self.reads.iter().map(|read| read.map(&change)).collect(),
            writes: self.writes.iter().map(|write| write.map(&change)).collect(),
            indices: self.indices.iter().map(|(node, index)| (*node, change(index))).collect(),
            body: self.body.clone(),
            ..*self
        }
    }

    pub fn stores(&self) -> impl Iterator<Item = (&Store, &Address)> {
        self.body.stores.iter().zip(&self.writes)
    }

    /// In the order of `Body::accesses`.
    pub fn addresses(&self) -> impl Iterator<Item = &Address> {
        self.reads.iter().chain(&self.writes)
    }
}

impl RegisterTile {
    pub fn store(&self) -> &Store {
        &self.instance.body.stores[0]
    }
}

impl Scratch {
    /// A name for a function of the parameters, limited to the values from zero to `most`.
    pub fn size(&mut self, value: Expr, most: i64) -> Expr {
        self.define(value.lesser(i128::from(most).into()).greater(0.into()), most)
    }

    /// A name for any function of the parameters.
    pub fn name(&mut self, value: Expr) -> Expr {
        self.define(value, 1 << 60)
    }

    fn define(&mut self, value: Expr, most: i64) -> Expr {
        if value.as_constant().is_some() {
            return value;
        }
        let index = self.sizes.iter().position(|(known, _)| *known == value).unwrap_or_else(|| {
            self.sizes.push((value, most));
            self.sizes.len() - 1
        });
        VariableId(FIRST_SIZE + index).into()
    }

    /// Defines those names.
    pub fn definitions(&self) -> impl Iterator<Item = Code> {
        self.named().map(|(name, (size, _))| Code::Let(name, size.clone()))
    }

    pub fn largest_sizes(&self) -> impl Iterator<Item = (VariableId, i128)> {
        self.named().map(|(name, &(_, most))| (name, most.into()))
    }

    fn named(&self) -> impl Iterator<Item = (VariableId, &(Expr, i64))> {
        (FIRST_SIZE..).map(VariableId).zip(&self.sizes)
    }

    pub fn demand(&mut self, bytes: Expr) {
        if !bytes.is_zero() && !self.demands.contains(&bytes) {
            self.demands.push(bytes);
        }
    }

    /// The bytes of one thread's buffers.
    pub fn buffers(&self) -> Expr {
        self.demands.iter().cloned().reduce(Expr::greater).unwrap_or_default()
    }

    /// The bytes of one thread's buffers, and of all temporary arrays.
    pub fn bytes(&self) -> Expr {
        self.buffers() + self.temporaries.iter().map(|(_, bytes)| bytes.clone()).sum::<Expr>()
    }

    pub fn is_needed(&self) -> bool {
        !self.demands.is_empty() || !self.temporaries.is_empty()
    }
}
