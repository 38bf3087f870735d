//! The scalars that assignments use, and the assignments that are yet to be built.

use super::LoopId;
use super::domains::{BlockDomain, BlockDomains};
use crate::llvm::{Block, Instruction, Value};

/// A phi, or one field of a phi of structs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Phi {
    pub of: Instruction,
    pub field: Option<u32>,
}

/// What a scalar holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Phi(Phi),
    /// An instruction's value, saved where it is computed.
    Saved(Instruction),
    /// The value that an instruction has when a loop ends.
    Last(Instruction, LoopId),
    /// A phi's next value, kept aside at a position while the phis before it are set.
    Next(Phi, usize),
    /// The value that an instruction has when the SCoP ends.
    Result(Instruction),
    /// The outputs of a subregion, by its index.
    Outputs(usize),
    ReadOnly(Value),
    /// Whether a branch has the outcome that is presumed.
    Test(Instruction, bool),
}

/// What a statement computes.
#[derive(Clone, Copy)]
pub enum Source {
    Value(Value),
    /// A phi's next value, from where it was kept aside.
    Aside(Phi, usize),
    /// All that a subregion does.
    Subregion(usize),
    /// The value that a subregion has chosen for a phi of its exit.
    Merged(usize, Instruction),
}

/// A statement that is yet to be built.
#[derive(Clone)]
pub struct Pending<'c> {
    pub place: BlockDomain<'c>,
    pub position: usize,
    /// Orders the assignments at one position.
    pub rank: Option<(usize, Option<u32>)>,
    pub source: Source,
    /// The blocks in which, or at whose end, it runs.
    pub blocks: Vec<Block>,
    /// The exit of the loop that it comes just after.
    pub leaves_to: Option<Block>,
    pub origin: Instruction,
    /// `None` for the store `origin`.
    pub scalar: Option<Scalar>,
}

impl Phi {
    pub fn whole(of: Instruction) -> Self {
        Self { of, field: None }
    }

    /// Orders the writes on one edge.
    pub fn rank(self) -> (usize, Option<u32>) {
        (self.of.block().phis().take_while(|&other| other != self.of).count(), self.field)
    }
}

impl<'c> Pending<'c> {
    /// The one field of its source that it writes, if not all.
    pub fn field(&self) -> Option<u32> {
        match self.scalar? {
            Scalar::Phi(phi) | Scalar::Next(phi, _) => phi.field,
            _ => None,
        }
    }

    pub fn at(
        domains: &BlockDomains<'c>,
        origin: Instruction,
        source: Source,
        scalar: Option<Scalar>,
    ) -> Self {
        let (place, position) = (domains.of(origin).clone(), domains.positions[&origin]);
        Self {
            blocks: vec![place.block],
            leaves_to: None,
            place,
            position,
            rank: None,
            source,
            origin,
            scalar,
        }
    }

    pub fn on(
        place: &BlockDomain<'c>,
        origin: Instruction,
        source: Source,
        scalar: Scalar,
    ) -> Self {
        let rank = match scalar {
            Scalar::Phi(phi) => Some(phi.rank()),
            _ => None,
        };
        Self {
            blocks: vec![place.block],
            leaves_to: None,
            place: place.clone(),
            position: place.position,
            rank,
            source,
            origin,
            scalar: Some(scalar),
        }
    }
}
