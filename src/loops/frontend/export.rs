//! Merges assignments into statements, and describes them without LLVM.
//!
//! ```text
//! b[i] = sqrt(a[i]) * 2;          becomes    let v = sqrt(a[i])
//! c[i] = sqrt(a[i]) + 1;                     b[i] = v * 2
//!                                            c[i] = v + 1
//! ```
//!
//! Adjacent assignments over one domain make one body. Their equal nodes become one, unless a store
//! between them may change what those read. A costly value that several stores share also gets a
//! spill.

use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::Itertools;

use super::arrays::{Array, Rows, ScalarKind, Storage};
use super::assignment::{self, Assignment, value_type};
use super::bindings::{Bindings, Bound};
use super::operations;
use super::subregions::Enclosed;
use super::uses::{Forwarded, OperandUse};
use crate::exceptions::Raises;
use crate::isl::Result;
use crate::llvm::{self, Instruction, Module, Value};
use crate::loops::ir::expr::Expr;
use crate::loops::ir::{
    self, Access, AccessKind, ArrayId, Body, Input, Node, NodeId, Operation, OperationKind, Shape,
    Statement, Store, Type,
};
use crate::loops::limits;

/// Operations below which a shared value is as well computed again. A division or a call counts as
/// many.
const SPILL_COST: usize = 8;

pub struct Exporter<'a> {
    module: Module,
    /// Set where inputs are to have their names in the source, as seen from here.
    named_at: Option<Instruction>,
    /// Each spill adds a scalar.
    arrays: &'a mut Vec<Array>,
    pub bindings: Bindings,
    inputs: HashMap<Value, Rc<Input>>,
    operations: HashMap<Bound, Rc<Operation>>,
}

/// A body that is being merged.
#[derive(Default)]
struct Merged {
    /// Each with a number that keeps it apart from equal ones, if it must be.
    nodes: IndexSet<(Node, usize)>,
    reads: Vec<Access>,
    /// The reads whose elements no store has changed since.
    current: HashMap<ArrayId, Vec<usize>>,
    stores: Vec<Store>,
}

pub type Uses = Vec<Vec<(Vec<OperandUse>, Forwarded)>>;

impl<'a> Exporter<'a> {
    pub fn new(module: Module, named_at: Option<Instruction>, arrays: &'a mut Vec<Array>) -> Self {
        Self {
            module,
            named_at,
            arrays,
            bindings: Bindings::default(),
            inputs: HashMap::new(),
            operations: HashMap::new(),
        }
    }

    pub fn statements<'c>(
        &mut self,
        assignments: Vec<Assignment<'c>>,
    ) -> Result<(Vec<Statement<'c>>, Uses)> {
        let mut groups = Vec::<Vec<Assignment>>::new();
        for next in assignments {
            match groups.last_mut() {
                Some(group) if are_together(&group[0], &next)? => group.push(next),
                _ => groups.push(vec![next]),
            }
        }
        let statement = |group: Vec<Assignment<'c>>| {
            let mut merged = Merged::default();
            group.iter().for_each(|assignment| self.append(&mut merged, assignment));
            let (loops, domain) = (group[0].loops.clone(), group[0].domain.clone());
            let nodes = merged.nodes.into_iter().map(|(node, _)| node).collect();
            let body = self.with_spills(Body::new(nodes, merged.reads, merged.stores), loops.len());
            (
                Statement { loops, domain, body: Rc::new(body) },
                group.into_iter().map(|each| (each.uses, each.forwarded)).collect(),
            )
        };
        Ok(groups.into_iter().map(statement).unzip())
    }

    pub fn arrays(&mut self, is_live_out: impl Fn(ArrayId) -> bool) -> Vec<ir::Array> {
        let all = self.arrays.clone();
        let array = |(index, Array { name, storage }): (usize, Array)| {
            let shape = match storage {
                Storage::Memory { strides, rows, .. } => Shape::Memory {
                    strides,
                    rows: match rows {
                        Rows::None => ir::Rows::None,
                        Rows::Table => ir::Rows::Table,
                        Rows::Cycle(_) => ir::Rows::Cycle,
                    },
                },
                Storage::Scalar { ty, private, .. } => Shape::Scalar { ty: self.ty(ty), private },
                Storage::Errno { commutes } => Shape::Errno { commutes },
                Storage::Elsewhere => Shape::Elsewhere,
            };
            ir::Array { name, shape, is_live_out: is_live_out(ArrayId(index)) }
        };
        all.into_iter().enumerate().map(array).collect()
    }

    fn append(&mut self, merged: &mut Merged, assignment: &Assignment) {
        let mut ids = Vec::<NodeId>::new();
        for (index, node) in assignment.nodes.iter().enumerate() {
            let mut own = self.node(assignment, NodeId(index), merged);
            let is_shared = match node {
                assignment::Node::Operation(instruction, _) => instruction.is_pure(),
                node => !matches!(node, assignment::Node::Subregion(..)),
            };
            own.operands_mut().iter_mut().for_each(|operand| *operand = ids[operand.0]);
            ids.push(NodeId(
                merged
                    .nodes
                    .insert_full((own, if is_shared { 0 } else { 1 + merged.stores.len() }))
                    .0,
            ));
        }
        let store = Store {
            opaque: assignment.opaque.iter().map(|access| self.access(access)).collect(),
            border: assignment.border.map(|id| ids[id.0]),
            is_spill: assignment.is_test,
            source: Some(self.bindings.bind(Bound::Line(assignment.source))),
            ..Store::new(
                assignment.guard.map(|id| ids[id.0]),
                ids[assignment.value.0],
                self.access(&assignment.write),
            )
        };
        for write in store.opaque.iter().chain([&store.write]).filter(|access| access.writes()) {
            let reads = &merged.reads;
            merged
                .current
                .entry(write.array)
                .or_default()
                .retain(|&read| reads[read].is_always_apart_from(write));
        }
        merged.stores.push(store);
    }

    /// Its operands are still the assignment's.
    fn node(&mut self, assignment: &Assignment, id: NodeId, merged: &mut Merged) -> Node {
        use assignment::Node as Source;
        match assignment.node(id) {
            Source::Invariant(value) => Node::Invariant(self.input(*value)),
            Source::Index(expr, ty) => Node::Index(expr.clone(), self.ty(*ty)),
            Source::Read(read) => {
                let access = self.access(&assignment.reads[*read]);
                let current = merged.current.entry(access.array).or_default();
                let known = current.iter().copied().find(|&read| merged.reads[read] == access);
                Node::Read(known.unwrap_or_else(|| {
                    current.push(merged.reads.len());
                    merged.reads.push(access);
                    merged.reads.len() - 1
                }))
            }
            Source::Operation(instruction, operands) => {
                let is_invariant =
                    |index: usize| matches!(assignment.node(operands[index]), Source::Invariant(_));
                Node::Operation(self.operation(*instruction, is_invariant), operands.clone())
            }
            Source::Subregion(enclosed, inputs) => {
                Node::Subregion(self.subregion(enclosed), inputs.clone())
            }
            Source::Offset(operands) => Node::Offset(*operands),
            Source::Field(all, field, ty) => Node::Field(*all, *field, self.ty(*ty)),
            Source::Not(operand) => Node::Not(*operand),
            &Source::Choice { operands, repairs_nan } => Node::Choice { operands, repairs_nan },
            &Source::ShortCircuit { is_and, operands } => Node::ShortCircuit { is_and, operands },
        }
    }

    fn ty(&mut self, ty: llvm::Type) -> Type {
        self.bindings.bind_type(ty, self.module.size_of(ty))
    }

    fn access(&mut self, access: &assignment::Access) -> Access {
        let assignment::Access { array, kind, subscripts, extent, only_if, ty, location } =
            access.clone();
        Access { array, kind, subscripts, extent, only_if, ty: self.ty(ty), location }
    }

    fn input(&mut self, value: Value) -> Rc<Input> {
        if !self.inputs.contains_key(&value) {
            let (handle, ty) = (self.bindings.bind(Bound::Value(value)), self.ty(value.ty()));
            let name = |user| {
                (!value.is_literal())
                    .then(|| value.source_path(user))
                    .flatten()
                    .unwrap_or_else(|| value.label())
            };
            self.inputs.insert(
                value,
                Rc::new(Input { name: self.named_at.map(name).unwrap_or_default(), ty, handle }),
            );
        }
        self.inputs[&value].clone()
    }

    fn operation(
        &mut self,
        instruction: Instruction,
        is_invariant: impl Fn(usize) -> bool,
    ) -> Rc<Operation> {
        let bound = Bound::Operation(instruction);
        if !self.operations.contains_key(&bound) {
            let (handle, ty) =
                (self.bindings.bind(bound.clone()), self.ty(value_type(instruction)));
            self.operations.insert(
                bound.clone(),
                Rc::new(operations::describe(instruction, ty, handle, is_invariant)),
            );
        }
        self.operations[&bound].clone()
    }

    fn subregion(&mut self, enclosed: &Rc<Enclosed>) -> Rc<Operation> {
        let (handle, ty) =
            (self.bindings.bind(Bound::Subregion(enclosed.clone())), self.ty(enclosed.ty));
        let inside = enclosed
            .copied
            .iter()
            .map(|&each| operations::describe(each, self.ty(value_type(each)), handle, |_| false));
        Rc::new(Operation {
            name: "region".into(),
            symbol: None,
            kind: OperationKind::Subregion {
                operations: inside.collect(),
                loops: enclosed.subregion.loops.len(),
            },
            ty,
            raises: Raises::Never,
            propagates_nan: false,
            is_speculatable: false,
            has_vector_form: false,
            is_bound_to_thread: true,
            reduces: Vec::new(),
            handle,
        })
    }

    /// Adds a spill of each costly value that a store computes in any case, and that later ones
    /// need too.
    fn with_spills(&mut self, body: Body, depth: usize) -> Body {
        if !(2..=limits::SPLIT_STORES / 2).contains(&body.stores.len()) || depth == 0 {
            return body;
        }
        let needs =
            |store: &Store| Node::reached(&body.nodes, store.roots(), |_, node| node.operands());
        let needs: Vec<Vec<bool>> = body.stores.iter().map(needs).collect();
        let users = |id: usize| (0..needs.len()).filter(|&store| needs[store][id]).collect_vec();
        let is_step = |id: usize| {
            body.stores
                .iter()
                .flat_map(|each| &each.reduction)
                .any(|each| each.chain.contains(&NodeId(id)))
        };
        let mut stores = Vec::new();
        for (index, store) in body.stores.iter().enumerate() {
            // The walk stops at the first nodes that are shared, and stays out of what a test may
            // skip.
            let is_shared = |id: usize| users(id).len() > 1 && !is_step(id);
            let reached =
                Node::reached(&body.nodes, [store.guard.unwrap_or(store.value)], |id, node| {
                    match node {
                        _ if is_shared(id.0) => &[],
                        Node::Operation(operation, operands)
                            if !matches!(operation.kind, OperationKind::Select) =>
                        {
                            operands
                        }
                        _ => &node.operands()[..node.operands().len().min(1)],
                    }
                });
            for id in (0..reached.len())
                .filter(|&id| reached[id] && is_shared(id) && users(id)[0] == index)
                .map(NodeId)
            {
                if body.type_of(id).is_number()
                    && cost(&body, id) >= SPILL_COST
                    && stores.len() + body.stores.len() < limits::SPLIT_STORES
                {
                    let write = self.scalar(body.type_of(id), depth);
                    stores.push(Store {
                        is_spill: true,
                        source: store.source,
                        ..Store::new(None, id, write)
                    });
                }
            }
            stores.push(store.clone());
        }
        Body::new(body.nodes, body.reads, stores)
    }

    /// The write of a new scalar.
    fn scalar(&mut self, ty: Type, private: usize) -> Access {
        let (array, kind) = (ArrayId(self.arrays.len()), ScalarKind::Value);
        self.arrays.push(Array {
            name: format!("spill{}", array.0),
            storage: Storage::Scalar { kind, ty: self.bindings.ty(ty), private },
        });
        let (subscripts, extent) = (Expr::counters(private), ir::Extent::one());
        Access {
            array,
            kind: AccessKind::MustWrite,
            subscripts,
            extent,
            only_if: Vec::new(),
            ty,
            location: ir::Location::Scalar,
        }
    }
}

fn are_together<'c>(a: &Assignment<'c>, b: &Assignment<'c>) -> Result<bool> {
    Ok(a.loops == b.loops
        && [a, b].iter().all(|own| own.border.is_none() && !own.is_test)
        && a.domain.is_equal(&b.domain)?)
}

/// Nothing for a value that reads no memory, since LLVM hoists most of those.
fn cost(body: &Body, root: NodeId) -> usize {
    let nodes =
        body.nodes.iter().zip(Node::reached(&body.nodes, [root], |_, node| node.operands()));
    let weight = |node: &Node| match node {
        Node::Operation(each, _)
            if matches!(
                each.kind,
                OperationKind::Division | OperationKind::Root | OperationKind::Library
            ) =>
        {
            SPILL_COST
        }
        Node::Operation(..) => 1,
        _ => 0,
    };
    let weights = nodes.filter(|(_, is_needed)| *is_needed).map(|(node, _)| weight(node));
    if body.reads_of(&[root], &[]).is_empty() { 0 } else { weights.sum() }
}
