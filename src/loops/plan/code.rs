//! The new version of a SCoP, as plain loops, tests and statements. It prints as pseudo-C.

use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

use crate::loops::expr::{Atom, Condition, Expr, VariableId};
use crate::loops::model::{ArrayId, NodeId, StatementId};

#[derive(Clone)]
pub enum Code {
    Block(Vec<Code>),
    For(Loop, Box<Code>),
    If(Condition, Box<[Code; 2]>),
    /// Names a value for the rest of the block.
    Let(VariableId, Expr),
    Run(Instance),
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

#[derive(Clone)]
pub enum Address {
    /// Bytes from an array's base.
    Array(ArrayId, Expr),
    /// Bytes from the row whose pointer is at `entry` in an array's table.
    Row { array: ArrayId, entry: Expr, offset: Expr },
    /// Bytes into the one heap block of the SCoP.
    Heap(Expr),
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
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// All points of the span, as one vector.
    Whole,
    /// The point that the span's variable names.
    Point,
    /// Zero for that point, which is outside the domain.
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
}

#[derive(Clone, Copy, Debug)]
pub enum Phase {
    Load,
    Step,
    Store,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Coverage {
    Full,
    Masked,
}

impl Address {
    pub fn offset(&self) -> Option<&Expr> {
        match self {
            Self::Array(_, offset) | Self::Row { offset, .. } | Self::Heap(offset) => Some(offset),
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

    pub fn has_loop(&self) -> bool {
        match self {
            Self::For(..) => true,
            Self::Block(parts) => parts.iter().any(Self::has_loop),
            Self::If(_, arms) | Self::IfNan(_, arms) => arms.iter().any(Self::has_loop),
            _ => false,
        }
    }

    fn write(&self, f: &mut Formatter, depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        match self {
            Self::Block(parts) => parts.iter().try_for_each(|part| part.write(f, depth)),
            Self::For(Loop { variable: c, first, last, step, .. }, body) => {
                writeln!(f, "{indent}for ({c} = {first}; {c} <= {last}; {c} += {step})")?;
                body.write(f, depth + 1)
            }
            Self::If(condition, arms) => {
                writeln!(f, "{indent}if ({condition})")?;
                arms[0].write(f, depth + 1)?;
                if !matches!(&arms[1], Self::Block(parts) if parts.is_empty()) {
                    writeln!(f, "{indent}else")?;
                }
                arms[1].write(f, depth + 1)
            }
            Self::IfNan(_, arms) => {
                writeln!(f, "{indent}if (an accumulator is a NaN)")?;
                arms[0].write(f, depth + 1)?;
                writeln!(f, "{indent}else")?;
                arms[1].write(f, depth + 1)
            }
            Self::Let(variable, value) => writeln!(f, "{indent}{variable} = {value}"),
            Self::Run(instance) => writeln!(f, "{indent}{}", instance.statement),
            Self::Pack(_, Extent::Padding) => writeln!(f, "{indent}pad"),
            Self::Pack(pack, _) => writeln!(
                f,
                "{indent}pack operand {} of {}",
                pack.operand.0, pack.instance.statement
            ),
            Self::Tile(tile, phase, coverage) => {
                writeln!(f, "{indent}{coverage:?} {phase:?} of {}", tile.instance.statement)
            }
        }
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, 0)
    }
}
