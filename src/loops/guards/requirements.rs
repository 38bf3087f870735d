//! What one run-time check asks for.

use crate::llvm::Value;
use crate::loops::frontend::ByteSpan;
use crate::loops::ir::expr::{Condition, Expr, Interval};

pub struct Check {
    /// As `-ferrite-trace` shows it.
    pub name: String,
    pub requirement: Requirement,
}

pub enum Requirement {
    Holds(Condition),
    Apart([ByteSpan; 2]),
    /// No written row shares a byte with any other.
    RowsApart(Vec<RowSet>),
    /// From each entry of a table to the pointer `gap` bytes after it, the distance is the same.
    RowsAlike {
        table: Value,
        entries: Entries,
        gap: Expr,
        distance: Expr,
        /// Whether the original may end before it has read all those entries.
        is_doubtful: bool,
    },
    /// Each preload that the model runs has been made.
    Preloaded,
}

impl Requirement {
    pub fn spans(&self) -> Vec<&ByteSpan> {
        match self {
            Self::Apart(spans) => spans.iter().collect(),
            Self::RowsApart(sets) => sets.iter().map(|set| &set.span).collect(),
            _ => Vec::new(),
        }
    }

    /// The pointers that it looks at.
    pub fn bases(&self) -> Vec<Value> {
        match self {
            Self::RowsAlike { table, .. } => vec![*table],
            _ => self.spans().into_iter().filter_map(|span| span.base).collect(),
        }
    }
}

/// Offsets into a table. A step of zero stands for an array without rows.
pub struct Entries {
    pub range: Interval,
    pub step: i64,
}

/// The same bytes of each of some rows.
pub struct RowSet {
    pub span: ByteSpan,
    pub entries: Entries,
    pub is_written: bool,
}

impl RowSet {
    pub fn flat(span: ByteSpan, is_written: bool) -> Self {
        Self { span, entries: Entries { range: Interval::from(0.into(), 1), step: 0 }, is_written }
    }
}
