//! The new version of a SCoP, as plain loops, tests and statements.

use std::rc::Rc;

use super::Filler;
use crate::loops::expr::{Atom, Condition, Expr, Interval, VariableId};
use crate::loops::model::{ArrayId, NodeId, StatementId};

#[derive(Clone)]
pub enum Code {
    Block(Vec<Code>),
    For(Loop, Box<Code>),
    If(Condition, Box<[Code; 2]>),
    /// Names a value for the rest of the block.
    Let(VariableId, Expr),
    Run(Instance),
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
    /// Keeps what some guarded statements write in registers, and stores it after the body. With
    /// each, whether it is read too.
    Held(Span, Vec<(Instance, bool)>, Box<Code>),
    /// The body for each thread's parts of a range.
    Threads(Team, Box<Code>),
    Prefetch(Address),
    Pack(Rc<Pack>, Extent),
    Tile(Rc<RegisterTile>, Phase, Coverage),
    /// Takes the first arm if an accumulator holds a NaN.
    IfNan(Rc<RegisterTile>, Box<[Code; 2]>),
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
    /// A scalar with a single copy.
    Slot(ArrayId),
}

/// A statement, with its counters replaced by the variables of the code around it.
#[derive(Clone)]
pub struct Instance {
    pub statement: StatementId,
    pub reads: Vec<Address>,
    pub write: Address,
    pub indices: Vec<(NodeId, Expr)>,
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
pub enum Extent {
    /// All points of the span, as one vector.
    Whole,
    /// The point that the span's variable names.
    Point,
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
            Self::Slot(array) => Self::Slot(*array),
        }
    }

    pub fn offset(&self) -> Option<&Expr> {
        match self {
            Self::Array(_, offset) | Self::Row { offset, .. } | Self::Scratch(offset) => {
                Some(offset)
            }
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
            statement: self.statement,
            reads: self.reads.iter().map(|read| read.map(&change)).collect(),
            write: self.write.map(&change),
            indices: self.indices.iter().map(|(node, index)| (*node, change(index))).collect(),
        }
    }

    pub fn index(&self, node: NodeId) -> &Expr {
        &self.indices.iter().find(|(id, _)| *id == node).expect("the node is an index").1
    }
}

impl Code {
    pub fn nothing() -> Self {
        Self::Block(Vec::new())
    }

    pub fn choice(condition: Condition, yes: Self, no: Self) -> Self {
        match condition.as_constant() {
            Some(true) => yes,
            Some(false) => no,
            None => Self::If(condition, Box::new([yes, no])),
        }
    }

    /// The statements in it, if it has no loop and no kernel.
    pub fn plain_statements(&self) -> Option<Vec<StatementId>> {
        let parts = match self {
            Self::Run(instance) => return Some(vec![instance.statement]),
            Self::Block(parts) => &parts[..],
            Self::If(_, arms) => &arms[..],
            _ => return None,
        };
        Some(parts.iter().map(Self::plain_statements).collect::<Option<Vec<_>>>()?.concat())
    }

    /// The code directly inside it.
    fn parts(&self) -> &[Self] {
        match self {
            Self::Block(parts) => parts,
            Self::If(_, arms) | Self::IfNan(_, arms) => &arms[..],
            Self::For(_, body)
            | Self::Held(.., body)
            | Self::Steps { body, .. }
            | Self::Threads(_, body) => std::slice::from_ref(body),
            _ => &[],
        }
    }

    /// The first result of a search through it, at any depth.
    fn find<T>(&self, search: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        search(self).or_else(|| self.parts().iter().find_map(|part| part.find(search)))
    }

    pub fn has_loop(&self) -> bool {
        self.find(&|code| matches!(code, Self::For(..)).then_some(())).is_some()
    }

    /// Whether it has a loop that LLVM will not unroll away.
    pub fn has_lasting_loop(&self) -> bool {
        let lasts = |Loop { first, last, role, .. }: &Loop| {
            *role == Role::Control || (last.clone() - first.clone()).as_constant().is_none()
        };
        self.find(&|code| matches!(code, Self::For(header, _) if lasts(header)).then_some(()))
            .is_some()
    }

    /// The scalars with a single copy that it sets.
    pub fn written_slots(&self) -> Vec<ArrayId> {
        let instances = match self {
            Self::Run(instance) => std::slice::from_ref(instance),
            Self::Lanes(_, instances) => instances,
            _ => return self.parts().iter().flat_map(Self::written_slots).collect(),
        };
        let slot =
            |each: &Instance| if let Address::Slot(slot) = each.write { Some(slot) } else { None };
        instances.iter().filter_map(slot).collect()
    }

    pub fn has_threads(&self) -> bool {
        self.find(&|code| matches!(code, Self::Threads(..)).then_some(())).is_some()
    }

    pub fn first_statement(&self) -> Option<StatementId> {
        self.find(&|code| match code {
            Self::Run(instance) => Some(instance.statement),
            Self::Tile(tile, ..) => Some(tile.instance.statement),
            _ => None,
        })
    }
}
