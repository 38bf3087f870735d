//! Whether a body has a vector form.

use super::body::{Body, Node, NodeId, Store};
use super::operations::Class;

impl Body {
    /// Whether LLVM can vectorize it, with masks for what it evaluates under a test.
    pub fn suits_vectorizer(&self) -> bool {
        !self.has_opaque_accesses() && self.varying().all(|id| self.has_vector_form(id))
    }

    /// Whether all of it can be evaluated in lanes that are all inside its domain.
    pub fn suits_lanes(&self) -> bool {
        let always =
            self.always_evaluated(self.stores.iter().map(|each| each.guard.unwrap_or(each.value)));
        let is_safe = |id: NodeId| match *self.node(id) {
            Node::Read(read) => always[id.0] || self.reads[read].is_scalar(),
            Node::Choice { repairs_nan: true, .. } | Node::ShortCircuit { .. } => false,
            _ => true,
        };
        self.writes().all(|write| write.ty.is_number())
            && self.suits_vectorizer()
            && self.varying().all(is_safe)
    }

    /// Whether it is one accumulation that a kernel can evaluate in all lanes.
    pub fn suits_kernels(&self) -> bool {
        let [store @ Store { guard: None, value, write, .. }] = &self.stores[..] else {
            return false;
        };
        let needed = Node::reached(&self.nodes, [*value], |_, node| node.fast_operands());
        let always = self.always_evaluated([*value]);
        // A mask keeps such a read within its bounds, which are the whole test of its choice.
        let under_bounds = Node::reached(&self.nodes, [*value], |_, node| match node {
            Node::Choice { operands, repairs_nan: false } => {
                &operands[..1 + usize::from(matches!(self.node(operands[0]), Node::Index(..)))]
            }
            _ => node.fast_operands(),
        });
        let passes_nan = Node::reached(&self.nodes, [*value], |_, node| match node {
            Node::Operation(operation, operands) if operation.propagates_nan => operands,
            Node::Choice { repairs_nan: true, .. } => node.fast_operands(),
            _ => &[],
        });
        let (repairs, accumulator) = (self.repairs_nan(), self.accumulator(store));
        // A tile that ends with a NaN is done again, so every NaN must reach the accumulator and
        // stay.
        let is_safe = |id: NodeId| match *self.node(id) {
            Node::Choice { repairs_nan: true, .. } => passes_nan[id.0],
            Node::Read(read) if accumulator == Some(read) => {
                (always[id.0] || write.is_scalar()) && (!repairs || passes_nan[id.0])
            }
            Node::Read(read) => {
                let access = &self.reads[read];
                let is_padded = under_bounds[id.0] && !access.only_if.is_empty();
                (always[id.0] || access.is_scalar() || is_padded)
                    && !(repairs && access.array == write.array)
            }
            Node::ShortCircuit { .. } => false,
            _ => true,
        };
        let accumulates = |read| {
            self.nodes.iter().zip(&needed).any(|(node, &is)| is && *node == Node::Read(read))
        };
        accumulator.is_some_and(accumulates)
            && store.opaque.is_empty()
            && if repairs { write.ty.is_float() } else { write.ty.is_number() }
            && self
                .varying()
                .filter(|id| needed[id.0])
                .all(|id| is_safe(id) && self.has_vector_form(id))
    }

    /// Whether a kernel's points need no masks of their own, and no second attempt.
    pub fn suits_overlaps(&self) -> bool {
        !self.repairs_nan() && self.reads.iter().all(|read| read.only_if.is_empty())
    }

    pub fn repairs_nan(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Choice { repairs_nan: true, .. }))
    }

    pub fn always_evaluated(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        Node::reached(&self.nodes, roots, |_, node| match node {
            Node::Choice { operands, repairs_nan: false } => &operands[..1],
            _ => node.fast_operands(),
        })
    }

    /// The nodes that a vector form would widen. The others are invariant, and stay as they are.
    fn varying(&self) -> impl Iterator<Item = NodeId> {
        let mut is_fixed = Vec::<bool>::new();
        for node in &self.nodes {
            is_fixed.push(match node {
                Node::Operation(operation, operands) => {
                    operation.is_speculatable && operands.iter().all(|operand| is_fixed[operand.0])
                }
                _ => matches!(node, Node::Invariant(_)),
            });
        }
        (0..is_fixed.len()).filter(move |&index| !is_fixed[index]).map(NodeId)
    }

    fn has_vector_form(&self, id: NodeId) -> bool {
        let operands = self.node(id).fast_operands().iter().copied();
        operands.chain([id]).all(|each| self.type_of(each).class != Class::Other)
            && match self.node(id) {
                Node::Operation(operation, _) => operation.has_vector_form,
                Node::Subregion(..) | Node::Field(..) => false,
                _ => true,
            }
    }
}
