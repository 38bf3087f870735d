//! Builds, rewrites and queries trees of [`Code`].

use super::{Address, Code, Instance, Loop, Role};
use crate::loops::ir::Store;
use crate::loops::ir::access::ArrayId;
use crate::loops::ir::expr::{Condition, VariableId};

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

    /// The statements and loops of a block, at any depth of blocks.
    pub fn flattened(&self) -> Vec<&Self> {
        match self {
            Self::Block(all) => all.iter().flat_map(Self::flattened).collect(),
            other => vec![other],
        }
    }

    /// The same with other code directly inside it.
    pub fn map_parts(self, mut change: impl FnMut(Self) -> Self) -> Self {
        match self {
            Self::Block(parts) => Self::Block(parts.into_iter().map(change).collect()),
            Self::If(test, arms) => Self::If(test, Box::new(arms.map(change))),
            Self::For(header, body) => Self::For(header, Box::new(change(*body))),
            Self::Threads(team, body) => Self::Threads(team, Box::new(change(*body))),
            other => other,
        }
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

    /// Whether it has a loop that LLVM is unlikely to unroll away.
    pub fn has_lasting_loop(&self) -> bool {
        let lasts = |header: &Loop| header.role == Role::Control || !header.is_short();
        self.find(&|code| matches!(code, Self::For(header, _) if lasts(header)).then_some(()))
            .is_some()
    }

    /// In their order.
    fn instances(&self) -> Vec<&Instance> {
        match self {
            Self::Run(instance) => vec![instance],
            Self::Lanes(_, instances) => instances.iter().collect(),
            _ => self.parts().iter().flat_map(Self::instances).collect(),
        }
    }

    /// The scalars with a single copy that it sets.
    pub fn written_slots(&self) -> Vec<ArrayId> {
        let slot =
            |write: &Address| if let Address::Slot(slot) = write { Some(*slot) } else { None };
        self.instances().into_iter().flat_map(|each| &each.writes).filter_map(slot).collect()
    }

    /// Whether each step of a loop around it writes the same elements.
    pub fn writes_in_place(&self, variable: VariableId) -> bool {
        self.instances().iter().flat_map(|each| &each.writes).all(|to| !to.moves_with(variable))
    }

    /// Whether LLVM may be told that a loop around it is parallel. It then computes no dependences at
    /// all, and moves strided accesses to their neighbours, even past a store to the same element.
    pub fn survives_interleaving(&self, variable: VariableId) -> bool {
        let (instances, has_loop) = (self.instances(), self.has_loop());
        let is_safe = |own: &Instance, store: &Store, written: &Address| {
            let stays = |code: &Self| {
                matches!(code, Self::For(inner, _) if !written.moves_with(inner.variable))
                    .then_some(())
            };
            let is_apart = |other: &Address| {
                let offsets = written.offset().zip(other.offset());
                !has_loop && offsets.is_some_and(|(a, b)| a.is_parallel_to(b) && a != b)
            };
            let is_alone = |other: &&Instance| {
                let is_own = std::ptr::eq(*other, own);
                let reads = other.body.reads.iter().zip(&other.reads);
                let mut reads = reads.filter(|(read, _)| read.array == store.write.array);
                let mut writes =
                    other.stores().filter(|(each, _)| each.write.array == store.write.array);
                reads.all(|(_, read)| is_own && read == written || is_apart(read))
                    && writes.all(|(_, write)| std::ptr::eq(write, written) || is_apart(write))
            };
            written.slope(variable).is_none_or(|by| by.abs() <= store.write.ty.bytes.into())
                || self.find(&stays).is_none() && instances.iter().all(is_alone)
        };
        instances
            .iter()
            .all(|own| own.stores().all(|(store, written)| is_safe(own, store, written)))
    }

    /// In the bodies that it runs, outside any loop.
    pub fn nodes(&self) -> usize {
        match self {
            Self::Run(instance) => instance.body.nodes.len(),
            Self::Lanes(_, all) => all.iter().map(|each| each.body.nodes.len()).sum(),
            Self::For(..) => 0,
            _ => self.parts().iter().map(Self::nodes).sum(),
        }
    }

    /// The same once its loops are unrolled, if they all have a constant length.
    pub fn unrolled_nodes(&self) -> Option<usize> {
        match self {
            Self::For(Loop { first, last, step: 1, role, .. }, body) if *role != Role::Control => {
                let trips = (last.clone() - first.clone() + 1).as_constant()?;
                body.unrolled_nodes()?.checked_mul(trips.try_into().ok()?)
            }
            Self::For(..) => None,
            Self::Run(_) | Self::Lanes(..) => Some(self.nodes()),
            _ => {
                self.parts().iter().try_fold(0, |sum, part| part.unrolled_nodes()?.checked_add(sum))
            }
        }
    }

    pub fn has_threads(&self) -> bool {
        self.find(&|code| matches!(code, Self::Threads(..)).then_some(())).is_some()
    }

    /// One of the leaves that it runs.
    pub fn has_leaf(&self, leaf: usize) -> bool {
        let is_own = |code: &Self| match code {
            Self::Run(instance) => (instance.leaf == leaf).then_some(()),
            Self::Tile(tile, ..) => (tile.instance.leaf == leaf).then_some(()),
            _ => None,
        };
        self.find(&is_own).is_some()
    }

    pub fn first_leaf(&self) -> Option<usize> {
        self.find(&|code| match code {
            Self::Run(instance) => Some(instance.leaf),
            Self::Tile(tile, ..) => Some(tile.instance.leaf),
            _ => None,
        })
    }
}
