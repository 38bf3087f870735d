//! A leaf of the schedule that is being lowered.

use crate::loops::ir::{Band, Kernel, Leaf, Level, Piece, Scop, Turn};

pub struct Placed<'s, 'c> {
    pub leaf: Leaf<'s>,
    pub piece: Piece<'c>,
    pub kernel: Option<Kernel>,
    /// The turns before its kernel, or else all.
    pub outside: usize,
}

impl<'s, 'c> Placed<'s, 'c> {
    pub fn of(scop: &Scop<'c>, leaf: Leaf<'s>) -> Self {
        let piece = Piece::of(scop, &leaf).expect("the schedule was checked");
        let (start, kernel) = Kernel::read(&leaf.path, &piece.indices).unzip();
        Self { outside: start.unwrap_or(leaf.path.len()), leaf, piece, kernel }
    }

    /// The loops around it, without a kernel's own.
    pub fn bands(&self) -> impl Iterator<Item = &'s Band> {
        self.leaf.path[..self.outside].iter().filter_map(Turn::band)
    }

    pub fn levels(&self) -> Vec<Level> {
        self.bands().map(|band| self.piece.level(band)).collect()
    }
}
