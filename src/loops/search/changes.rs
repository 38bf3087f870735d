//! What was done to a nest. The `Optimized` remark lists these.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Change {
    Fused,
    Contracted,
    IndexSetSplit,
    ArrayExpanded,
    Skewed,
    DiagonalsToRows,
    Blocked,
    TiledInTime,
    ScalarsExpanded,
    Distributed,
    Interchanged,
    Tiled,
    Jammed(i64),
    Kernel {
        rows: i64,
        columns: i64,
        packed: usize,
    },
    /// The order is the source's, which gains from the run-time checks alone.
    Cleared,
    /// The same, and it gains from vectors that the build's target lacks.
    Widened,
    Shared,
}

impl Change {
    /// Whether the cost model can tell what it gains at any size.
    pub fn is_modelled(self) -> bool {
        use Change::*;
        !matches!(
            self,
            Fused | Contracted | Skewed | DiagonalsToRows | Blocked | TiledInTime | Shared
        )
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match *self {
            Self::Fused => "loops fused",
            Self::Contracted => "temporary array contracted",
            Self::IndexSetSplit => "index set split",
            Self::ArrayExpanded => "temporary array expanded",
            Self::Skewed => "skewed",
            Self::DiagonalsToRows => "diagonals turned into rows",
            Self::Blocked => "blocked in stages",
            Self::TiledInTime => "skewed and tiled in time",
            Self::ScalarsExpanded => "scalars expanded",
            Self::Distributed => "loops split",
            Self::Interchanged => "loops interchanged",
            Self::Tiled => "loops tiled",
            Self::Cleared => "cleared for the vectorizer",
            Self::Widened => "compiled for wider vectors",
            Self::Shared => "shared among threads",
            Self::Jammed(count) => return write!(f, "{count} iterations at a time"),
            Self::Kernel { rows, columns, packed } => {
                write!(f, "{rows}x{columns} register kernel")?;
                return match packed {
                    0 => Ok(()),
                    1 => f.write_str(" with 1 packed operand"),
                    _ => write!(f, " with {packed} packed operands"),
                };
            }
        })
    }
}
