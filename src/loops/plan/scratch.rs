//! The scratch memory of a plan, in terms of the nest's actual extents.

use super::{ALIGNMENT, Code};
use crate::loops::expr::{Expr, VariableId};
use crate::loops::model::ArrayId;

/// Above the number of every other variable.
const FIRST_SIZE: usize = 2000;

#[derive(Default)]
pub struct Scratch {
    /// The extents of buffers, each with its largest value. They have names, since each address in a buffer needs some.
    sizes: Vec<(Expr, i64)>,
    /// For each leaf that has buffers, their bytes. All leaves use the same memory in turn.
    demands: Vec<Expr>,
    /// The bytes of each temporary array.
    pub temporaries: Vec<(ArrayId, Expr)>,
}

impl Scratch {
    /// A name for a function of the parameters, limited to the values from zero to `most`.
    pub fn size(&mut self, value: Expr, most: i64) -> Expr {
        let value = value.lesser(i128::from(most).into()).greater(0.into());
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

/// Rounds a size up, so that what follows it starts on a cache line.
pub fn padded(bytes: Expr) -> Expr {
    bytes.round_up(ALIGNMENT)
}
