//! The body of a statement: values in SSA form, and the stores that use them.
//!
//! The stores run in their order, and each evaluates the nodes that it needs. A node that several
//! need has the same value for all of them. So it may be computed once, or once for each, or be
//! kept in memory.

use std::rc::Rc;

use itertools::Itertools;

use super::access::{Access, AccessKind, ArrayId};
use super::expr::Expr;
use super::operations::{Handle, Input, Operation, Operator, Type};

/// Operands come before their users.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct NodeId(pub usize);

/// The front end has LLVM's values, instructions, subregions and types for the parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node<V = Rc<Input>, O = Rc<Operation>, R = Rc<Operation>, T = Type> {
    Invariant(V),
    /// An induction variable, recomputed from the counters.
    Index(Expr, T),
    /// One of the body's `reads`.
    Read(usize),
    /// What it does to memory is among its store's opaque accesses.
    Operation(O, Vec<NodeId>),
    /// A pointer, and the bytes to add to it.
    Offset([NodeId; 2]),
    /// Control flow that is copied whole, with its inputs. Its value is a struct of its outputs.
    Subregion(R, Vec<NodeId>),
    Field(NodeId, usize, T),
    Not(NodeId),
    /// `test ? a : b`, which evaluates only one of the two.
    Choice {
        operands: [NodeId; 3],
        /// Whether the test can hold only if `b` is a NaN.
        repairs_nan: bool,
    },
    /// `a && b` or `a || b`. The second is evaluated only if the first does not decide.
    ShortCircuit {
        is_and: bool,
        operands: [NodeId; 2],
    },
}

#[derive(Clone)]
pub struct Body {
    pub nodes: Vec<Node>,
    pub reads: Vec<Access>,
    pub stores: Vec<Store>,
    /// For each node, its number in the whole statement.
    pub origins: Vec<NodeId>,
}

/// `if (guard) write = value`.
#[derive(Clone)]
pub struct Store {
    pub guard: Option<NodeId>,
    pub value: NodeId,
    pub write: Access,
    /// The accesses that its calls and subregions make through pointers of their own.
    pub opaque: Vec<Access>,
    /// For the few instances near some padding: the test on the counters that its guard starts with.
    pub border: Option<NodeId>,
    /// Whether the source has no such store. It saves a shared value in a scalar, for a schedule that
    /// would otherwise compute that twice.
    pub is_spill: bool,
    /// The instruction whose line it has.
    pub source: Option<Handle>,
    /// The reads that it needs. `Body::new` sets this and the next.
    pub reads: Vec<usize>,
    pub reduction: Option<Reduction>,
}

/// An accumulation whose steps may run in any order.
#[derive(Clone)]
pub struct Reduction {
    pub operator: Operator,
    /// The operations from the value down to the accumulator. In a new order they may overflow.
    pub chain: Vec<NodeId>,
    pub accumulator: NodeId,
}

/// One access of a body.
pub struct Use<'b> {
    pub access: &'b Access,
    /// The first and the last store that make it.
    pub stores: [usize; 2],
    /// Whether it only reads the element that its store goes on to write.
    pub is_accumulator: bool,
    /// Set for the write and the accumulator of a reduction.
    pub operator: Option<Operator>,
}

impl<V, O, R, T> Node<V, O, R, T> {
    pub fn operands(&self) -> &[NodeId] {
        match self {
            Self::Invariant(_) | Self::Index(..) | Self::Read(_) => &[],
            Self::Operation(_, operands) | Self::Subregion(_, operands) => operands,
            Self::Not(operand) | Self::Field(operand, ..) => std::slice::from_ref(operand),
            Self::ShortCircuit { operands, .. } | Self::Offset(operands) => operands,
            Self::Choice { operands, .. } => operands,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [NodeId] {
        match self {
            Self::Invariant(_) | Self::Index(..) | Self::Read(_) => &mut [],
            Self::Operation(_, operands) | Self::Subregion(_, operands) => operands,
            Self::Not(operand) | Self::Field(operand, ..) => std::slice::from_mut(operand),
            Self::ShortCircuit { operands, .. } | Self::Offset(operands) => operands,
            Self::Choice { operands, .. } => operands,
        }
    }

    /// The operands of its vector form, which lets a NaN through and does not repair it.
    pub fn fast_operands(&self) -> &[NodeId] {
        match self {
            Self::Choice { operands, repairs_nan: true } => &operands[2..],
            _ => self.operands(),
        }
    }

    /// Marks the roots, and all that they lead to through the operands that `follow` names.
    pub fn reached<'n>(
        nodes: &'n [Self],
        roots: impl IntoIterator<Item = NodeId>,
        follow: impl Fn(NodeId, &'n Self) -> &'n [NodeId],
    ) -> Vec<bool> {
        let (mut marked, mut pending) = (vec![false; nodes.len()], Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut marked[id.0], true) {
                pending.extend(follow(id, &nodes[id.0]));
            }
        }
        marked
    }

    /// The reads below some nodes, without those that are only at or below the `leaves`.
    pub fn reads_below(nodes: &[Self], roots: &[NodeId], leaves: &[NodeId]) -> Vec<usize> {
        let marked = Self::reached(nodes, roots.iter().copied(), |id, node| {
            if leaves.contains(&id) { &[] } else { node.operands() }
        });
        let read = |(index, node): (usize, &Self)| match node {
            Self::Read(read) if marked[index] && !leaves.contains(&NodeId(index)) => Some(*read),
            _ => None,
        };
        nodes.iter().enumerate().filter_map(read).collect()
    }
}

impl Store {
    pub fn new(guard: Option<NodeId>, value: NodeId, write: Access) -> Self {
        let (opaque, reads) = (Vec::new(), Vec::new());
        let (border, source, reduction) = (None, None, None);
        Self { guard, value, write, opaque, border, is_spill: false, source, reads, reduction }
    }

    pub fn roots(&self) -> Vec<NodeId> {
        self.guard.into_iter().chain([self.value]).collect()
    }
}

impl Use<'_> {
    /// Whether the two may run in either order, though not at once.
    pub fn commutes_with(&self, other: &Self) -> bool {
        self.operator.is_some()
            && (self.operator, self.access.ty) == (other.operator, other.access.ty)
    }
}

impl Body {
    pub fn new(nodes: Vec<Node>, reads: Vec<Access>, stores: Vec<Store>) -> Self {
        let origins = (0..nodes.len()).map(NodeId).collect();
        let mut body = Self { nodes, reads, stores: Vec::new(), origins };
        for mut store in stores {
            store.reads = body.reads_of(&store.roots(), &[]);
            store.reduction = body.reduction(&store);
            body.stores.push(store);
        }
        body
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }

    pub fn type_of(&self, id: NodeId) -> Type {
        match self.node(id) {
            Node::Invariant(input) => input.ty,
            Node::Index(_, ty) | Node::Field(.., ty) => *ty,
            Node::Read(read) => self.reads[*read].ty,
            Node::Operation(operation, _) | Node::Subregion(operation, _) => operation.ty,
            Node::Not(operand)
            | Node::Choice { operands: [.., operand], .. }
            | Node::Offset([operand, _])
            | Node::ShortCircuit { operands: [operand, _], .. } => self.type_of(*operand),
        }
    }

    pub fn reads_of(&self, roots: &[NodeId], leaves: &[NodeId]) -> Vec<usize> {
        Node::reads_below(&self.nodes, roots, leaves)
    }

    pub fn writes(&self) -> impl Iterator<Item = &Access> {
        self.stores.iter().map(|store| &store.write)
    }

    /// The reads, and then the writes.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.reads.iter().chain(self.writes())
    }

    pub fn opaque_accesses(&self) -> impl Iterator<Item = &Access> {
        self.stores.iter().flat_map(|store| &store.opaque)
    }

    pub fn all_accesses(&self) -> impl Iterator<Item = &Access> {
        self.accesses().chain(self.opaque_accesses())
    }

    pub fn has_opaque_accesses(&self) -> bool {
        self.opaque_accesses().next().is_some()
    }

    /// The read of the very element that a store writes.
    pub fn accumulator(&self, store: &Store) -> Option<usize> {
        store.reads.iter().copied().find(|&read| self.reads[read].is_same_element(&store.write))
    }

    /// The read whose value a store writes, if it does nothing else.
    pub fn copied(&self, store: &Store) -> Option<&Access> {
        match self.node(store.value) {
            Node::Read(read) if store.guard.is_none() && store.opaque.is_empty() => {
                Some(&self.reads[*read])
            }
            _ => None,
        }
    }

    /// Whether a store leaves its element as it is.
    pub fn is_idle(&self, store: &Store) -> bool {
        self.copied(store).is_some_and(|read| read.is_same_element(&store.write))
    }

    pub fn uses(&self) -> Vec<Use<'_>> {
        let (mut reads, mut others) = (Vec::from_iter(self.reads.iter().map(|_| None)), Vec::new());
        for (index, store) in self.stores.iter().enumerate() {
            let (operator, accumulator) =
                (store.reduction.as_ref().map(|each| each.operator), self.accumulator(store));
            let plain =
                |access| Use { access, stores: [index; 2], is_accumulator: false, operator: None };
            for &read in &store.reads {
                let own = plain(&self.reads[read]);
                reads[read] = Some(match &reads[read] {
                    Some(Use { stores: [first, _], .. }) => Use { stores: [*first, index], ..own },
                    None if accumulator == Some(read) => {
                        Use { is_accumulator: true, operator, ..own }
                    }
                    None => own,
                });
            }
            others.push(Use { operator, ..plain(&store.write) });
            others.extend(store.opaque.iter().map(plain));
        }
        reads.into_iter().flatten().chain(others).collect()
    }

    /// A body with only some stores. It reads the values of the `reloaded` spills back from their
    /// scalars.
    pub fn select(&self, stores: &[usize], reloaded: &[usize]) -> Self {
        let spill_of =
            |id| reloaded.iter().map(|&at| &self.stores[at]).find(|each| each.value == id);
        let mut stores: Vec<Store> = stores.iter().map(|&at| self.stores[at].clone()).collect();
        let is_needed =
            Node::reached(&self.nodes, stores.iter().flat_map(Store::roots), |id, node| {
                if spill_of(id).is_some() { &[] } else { node.operands() }
            });
        let origins: Vec<NodeId> =
            (0..is_needed.len()).filter(|&at| is_needed[at]).map(NodeId).collect();
        let renumber = |id: &mut NodeId| id.0 = origins.binary_search(id).expect("it is needed");
        let mut reads = Vec::new();
        let copy = |&id: &NodeId| {
            match (spill_of(id), self.node(id)) {
                (Some(spill), _) => {
                    reads.push(Access { kind: AccessKind::Read, ..spill.write.clone() })
                }
                (_, Node::Read(read)) => reads.push(self.reads[*read].clone()),
                (_, node) => {
                    let mut node = node.clone();
                    node.operands_mut().iter_mut().for_each(renumber);
                    return node;
                }
            }
            Node::Read(reads.len() - 1)
        };
        let nodes = origins.iter().map(copy).collect();
        for store in &mut stores {
            store
                .guard
                .iter_mut()
                .chain(&mut store.border)
                .chain([&mut store.value])
                .for_each(renumber);
        }
        // A spill may hide a second use of the accumulator.
        let were_reductions: Vec<bool> =
            stores.iter().map(|store| store.reduction.is_some()).collect();
        let mut body = Self { origins, ..Self::new(nodes, reads, stores) };
        body.stores
            .iter_mut()
            .zip(were_reductions)
            .for_each(|(store, was)| drop(store.reduction.take_if(|_| !was)));
        body
    }

    pub fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        let of_stores =
            self.stores.iter_mut().flat_map(|each| each.opaque.iter_mut().chain([&mut each.write]));
        self.reads.iter_mut().chain(of_stores)
    }

    /// Puts a scalar into an element. A store that starts from that element may so become a
    /// reduction.
    pub fn redirect(&mut self, scalar: ArrayId, element: &Access) {
        let has_scalar = |store: &Store| {
            store.write.array == scalar
                || store.reads.iter().any(|&read| self.reads[read].array == scalar)
        };
        let users: Vec<usize> = self.stores.iter().positions(has_scalar).collect();
        for access in self.accesses_mut().filter(|access| access.array == scalar) {
            *access = Access { kind: access.kind, ..element.clone() };
        }
        for at in users {
            self.stores[at].reduction = self.reduction(&self.stores[at]);
        }
    }

    /// Changes all that may mention a counter.
    pub fn rewrite(&mut self, change: impl Fn(&Expr) -> Expr) {
        self.accesses_mut().flat_map(Access::expressions_mut).for_each(|expr| *expr = change(expr));
        for node in &mut self.nodes {
            if let Node::Index(expr, _) = node {
                *expr = change(expr);
            }
        }
    }

    fn reduction(&self, store: &Store) -> Option<Reduction> {
        let is_elsewhere = |access: &Access| !access.writes() && access.array != store.write.array;
        let accumulator =
            self.accumulator(store).filter(|_| store.opaque.iter().all(is_elsewhere))?;
        // Words that overlap in part do not commute.
        if [&store.write, &self.reads[accumulator]].iter().any(|each| !each.is_one_element()) {
            return None;
        }
        let mut is_partial = Vec::<bool>::new();
        for node in &self.nodes {
            let is_own =
                matches!(node, Node::Read(read) if self.reads[*read].is_same_element(&store.write));
            is_partial.push(is_own || node.operands().iter().any(|operand| is_partial[operand.0]));
        }
        if store.guard.is_some_and(|guard| is_partial[guard.0]) {
            return None;
        }
        let (mut at, mut chain, mut operator) = (store.value, Vec::new(), None);
        while let Node::Operation(operation, operands) = self.node(at) {
            let mut partial = (0..operands.len()).filter(|&index| is_partial[operands[index].0]);
            let (Some(index), None) = (partial.next(), partial.next()) else { return None };
            let own = operation.reduces[index]?;
            if *operator.get_or_insert(own) != own {
                return None;
            }
            chain.push(at);
            at = operands[index];
        }
        let operator = operator.filter(|_| *self.node(at) == Node::Read(accumulator))?;
        Some(Reduction { operator, chain, accumulator: at })
    }
}
