//! Emits the nodes of a body from the source's own instructions: once, or widened and repeated
//! over a register tile.
//!
//! A node is a vector only if it differs between the lanes, and is computed once for all the
//! positions that it is the same in.

use std::collections::HashMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::frame::{Element, Frame, Mask, Position};
use super::short_circuits;
use super::speculation::{Form, Shield, Subject, Test};
use super::subregions;
use crate::exceptions::Raises;
use crate::llvm::{Arithmetic, Opcode, Type, Value};
use crate::loops::frontend::Bindings;
use crate::loops::ir::code::{Address, Filler, Instance, RegisterTile};
use crate::loops::ir::expr::{Atom, Condition, Expr, VariableId};
use crate::loops::ir::{Access, ArrayId, Body, Node, NodeId, Operation, OperationKind, Operator};

/// A node, with the offsets of the variables that it moves with.
type Key = (NodeId, Vec<(VariableId, i64)>);

pub struct Operands<'e> {
    frame: &'e Frame<'e>,
    bindings: &'e Bindings,
    body: &'e Body,
    instance: &'e Instance,
    fuses: bool,
    /// A node that is computed in any case.
    pub root: NodeId,
    /// Nodes that are read from buffers.
    pub packed: &'e [(NodeId, Address)],
    /// The register tile, in a step of it that has masks.
    pub masked: Option<&'e RegisterTile>,
    /// The accumulator's read, and its value at the position that is being emitted.
    pub accumulator: Option<(usize, Value)>,
    /// The vectors of the scalars that have no more than a slot.
    pub temporaries: HashMap<ArrayId, Value>,
    /// The operations of reductions, and the reads that are their accumulators or any other store's.
    steps: HashMap<NodeId, Operator>,
    accumulators: Vec<usize>,
    /// See [`short_circuits::find`].
    short_circuits: FxHashMap<NodeId, [NodeId; 3]>,
    emitted: IndexMap<Key, Value>,
    moves: FxHashMap<(NodeId, VariableId), bool>,
    /// The same for the loops around, which also change what they store.
    changes: FxHashMap<(NodeId, usize), bool>,
}

impl<'e> Operands<'e> {
    pub fn new(
        frame: &'e Frame<'e>,
        bindings: &'e Bindings,
        instance: &'e Instance,
        fuses: bool,
    ) -> Self {
        let body = &*instance.body;
        let reductions = body.stores.iter().flat_map(|store| &store.reduction);
        Self {
            frame,
            bindings,
            body,
            instance,
            fuses,
            root: body.stores[0].value,
            packed: &[],
            masked: None,
            accumulator: None,
            temporaries: HashMap::new(),
            steps: reductions
                .flat_map(|each| each.chain.iter().map(|&id| (id, each.operator)))
                .collect(),
            accumulators: body.stores.iter().filter_map(|store| body.accumulator(store)).collect(),
            short_circuits: short_circuits::find(body, bindings),
            emitted: IndexMap::new(),
            moves: FxHashMap::default(),
            changes: FxHashMap::default(),
        }
    }

    fn buffer_of(&self, id: NodeId) -> Option<&'e Address> {
        self.packed.iter().find(|(operand, _)| *operand == id).map(|(_, address)| address)
    }

    pub fn type_of(&self, id: NodeId) -> Type {
        self.bindings.ty(self.body.type_of(id))
    }

    fn moves_with(&mut self, id: NodeId, variable: VariableId) -> bool {
        if let Some(&known) = self.moves.get(&(id, variable)) {
            return known;
        }
        let mentions = |expr: &Expr| expr.mentions(&Atom::Variable(variable));
        let moves = match self.body.node(id) {
            // A buffer has an element for each lane, even where the bounds leave a clamped subscript one value.
            _ if let Some(address) = self.buffer_of(id) => address.moves_with(variable),
            Node::Index(..) => mentions(&self.instance.indices[&id]),
            Node::Read(read) => {
                self.instance.reads[*read].moves_with(variable)
                    || self.temporary(*read).is_some()
                    || self.masked.is_some_and(|tile| {
                        tile.read_masks[*read].mentions(&Atom::Variable(variable))
                    })
            }
            node => node.fast_operands().iter().any(|&operand| self.moves_with(operand, variable)),
        };
        self.moves.insert((id, variable), moves);
        moves
    }

    /// Whether a node's value changes in one of the loops around it.
    fn changes_in(&mut self, id: NodeId, depth: usize) -> bool {
        if let Some(&known) = self.changes.get(&(id, depth)) {
            return known;
        }
        let scope = &self.frame.speculation.scopes[depth];
        let changes = self.moves_with(id, scope.variable)
            || match self.body.node(id) {
                Node::Read(read) if let Address::Slot(slot) = &self.instance.reads[*read] => {
                    scope.slots.contains(slot)
                }
                Node::Read(read) => self.accumulators.contains(read),
                node => node.operands().iter().any(|&operand| self.changes_in(operand, depth)),
            };
        self.changes.insert((id, depth), changes);
        changes
    }

    /// Whether it is in a loop, and the innermost one does not change it.
    pub fn is_steady(&mut self, id: NodeId) -> bool {
        let innermost = self.frame.speculation.scopes.len().checked_sub(1);
        innermost.is_some_and(|depth| !self.changes_in(id, depth))
    }

    fn temporary(&self, read: usize) -> Option<Value> {
        self.temporaries.get(&self.body.reads[read].array).copied()
    }

    /// The number of lanes, if the node is a vector.
    fn lanes(&mut self, id: NodeId, at: &Position) -> Option<u32> {
        at.lanes.filter(|&(along, _)| self.moves_with(id, along)).map(|(_, count)| count)
    }

    /// A node's value in each lane.
    pub fn vector(&mut self, id: NodeId, at: &Position) -> Value {
        let (value, (_, lanes)) = (self.value(id, at), at.lanes.expect("the position has lanes"));
        if self.lanes(id, at).is_some() { value } else { self.frame.builder().splat(value, lanes) }
    }

    pub fn value(&mut self, id: NodeId, at: &Position) -> Value {
        let offsets =
            at.offsets.iter().copied().filter(|&(variable, _)| self.moves_with(id, variable));
        let key = (id, offsets.collect());
        if let Some(&known) = self.emitted.get(&key) {
            return known;
        }
        let value = self.compute(id, at);
        self.emitted.insert(key, value);
        value
    }

    fn compute(&mut self, id: NodeId, at: &Position) -> Value {
        let (frame, ty) = (self.frame, self.type_of(id));
        if let Some(address) = self.buffer_of(id) {
            return frame.load(&Element { address, ty, alignment: None, mask: None }, at);
        }
        match self.body.node(id) {
            Node::Invariant(input) => {
                let value = self.bindings.value(input.handle);
                if value.is_literal() { value } else { frame.inputs[&value] }
            }
            Node::Index(..) => frame.index(&self.instance.indices[&id], ty, at),
            Node::Read(read) if let Some(vector) = self.temporary(*read) => vector,
            Node::Read(read) => match self.accumulator {
                Some((own, accumulator)) if own == *read => accumulator,
                _ => {
                    let mask = self
                        .masked
                        .map(|tile| Mask { touched: &tile.read_masks[*read], filler: tile.filler })
                        .filter(|mask| mask.touched.as_constant() != Some(true));
                    let alignment = self.body.reads[*read].location.alignment();
                    frame.load(
                        &Element { address: &self.instance.reads[*read], ty, alignment, mask },
                        at,
                    )
                }
            },
            Node::Operation(operation, operands) => self.operation(id, operation, operands, at),
            Node::Offset([base, bytes]) => {
                frame.builder().offset(self.value(*base, at), self.value(*bytes, at))
            }
            Node::Subregion(subregion, inputs) => {
                let inputs: Vec<Value> =
                    inputs.iter().map(|&input| self.value(input, at)).collect();
                subregions::copy(
                    frame,
                    self.bindings.subregion(subregion.handle),
                    &inputs,
                    self.fuses,
                )
            }
            Node::Field(all, field, _) => frame.builder().field(self.value(*all, at), *field),
            Node::Choice { operands: [.., fast], repairs_nan: true } if at.lanes.is_some() => {
                self.value(*fast, at)
            }
            Node::Choice { operands, .. } if self.lanes(id, at).is_some() => {
                let [test, yes, no] = self.arms(*operands, at, Self::vector);
                frame.builder().select(test, yes, no)
            }
            Node::Choice { operands: [test, yes, no], .. } => {
                self.choose(*test, [Some(*yes), Some(*no)], at)
            }
            Node::Not(operand) => frame.builder().not(self.value(*operand, at)),
            Node::ShortCircuit { is_and, operands: [first, second] } => {
                let arms = if *is_and { [Some(*second), None] } else { [None, Some(*second)] };
                self.choose(*first, arms, at)
            }
        }
    }

    fn operation(
        &mut self,
        id: NodeId,
        operation: &Operation,
        operands: &[NodeId],
        at: &Position,
    ) -> Value {
        let (instruction, lanes) =
            (self.bindings.instruction(operation.handle), self.lanes(id, at));
        let emit = if lanes.is_some() { Self::vector } else { Self::value };
        let operands: Vec<Value> = match *operands {
            [test, yes, no] if instruction.opcode() == Opcode::Select => {
                self.arms([test, yes, no], at, emit).into()
            }
            _ if let Some(&selection) = self.short_circuits.get(&id) => {
                let [first, yes, no] = self.arms(selection, at, emit);
                vec![first, if instruction.opcode() == Opcode::And { yes } else { no }]
            }
            _ => {
                let operand = |(index, &operand): (usize, &NodeId)| {
                    let stays_scalar = instruction.operand_stays_scalar(index);
                    if stays_scalar { self.value(operand, at) } else { emit(self, operand, at) }
                };
                operands.iter().enumerate().map(operand).collect()
            }
        };
        let shield = self.shield(id, operation, at);
        let (builder, ty) = (
            self.frame.builder(),
            lanes.map_or(instruction.ty(), |lanes| instruction.ty().vector(lanes)),
        );
        let wrapping = |operation| builder.arithmetic(operation, operands[0], operands[1]);
        let copy = match self.steps.get(&id).map(|&operator| (operator, instruction.opcode())) {
            // These lose their flags, which hold only for the source's partial results.
            Some((_, Opcode::Add)) => wrapping(Arithmetic::Add),
            Some((_, Opcode::Sub)) => wrapping(Arithmetic::Sub),
            Some((_, Opcode::Mul)) => wrapping(Arithmetic::Mul),
            Some((_, Opcode::Or)) => wrapping(Arithmetic::Or),
            Some((Operator::Extremum(name), _)) => builder.intrinsic(name, ty, &operands),
            _ => {
                let emit = |operands: &[Value]| {
                    subregions::copy_instruction(builder, instruction, ty, operands, self.fuses)
                };
                self.frame.speculation.silence(builder, shield, instruction, operands.clone(), emit)
            }
        };
        if ty.is_void() { builder.boolean(false) } else { copy }
    }

    /// The conditions outside of which an operation must raise nothing.
    fn shield(&mut self, id: NodeId, operation: &Operation, at: &Position) -> Shield {
        if operation.raises == Raises::Never && !operation.propagates_nan {
            return Shield::default();
        }
        let frame = self.frame;
        let changes: Vec<bool> =
            (0..frame.speculation.scopes.len()).map(|depth| self.changes_in(id, depth)).collect();
        let mut shield = frame.speculation.shield(frame.builder(), &changes, self.is_padded(id));
        if let Some(tile) = self.masked
            && let Some((_, mask)) = tile.exposed.iter().find(|(node, _)| *node == id)
        {
            shield.add_mask(frame.mask(mask, self.lanes(id, at), at), tile.filler == Filler::Zero);
        }
        shield
    }

    /// Whether an operation gets the NaN of a masked read wherever that is outside its array.
    fn is_padded(&self, id: NodeId) -> bool {
        if self.masked.is_none_or(|tile| tile.filler != Filler::Nan) {
            return false;
        }
        let mut is_nan = Vec::<bool>::new();
        for (index, node) in self.body.nodes.iter().enumerate().take(id.0 + 1) {
            is_nan.push(match node {
                Node::Read(read) => {
                    let access = &self.body.reads[*read];
                    !access.only_if.is_empty() && access.ty.is_float()
                }
                Node::Operation(each, operands) if each.propagates_nan => {
                    let count = if index == id.0 { 2 } else { operands.len() };
                    operands.iter().take(count).any(|operand| is_nan[operand.0])
                }
                _ => false,
            });
        }
        is_nan[id.0]
    }

    pub fn subject(&self, test: NodeId) -> Subject {
        let is_inside = |read: &Access| {
            let inside = Condition::all(read.only_if.iter().map(|bound| bound.clone().at_least(0)));
            matches!(self.body.node(test), Node::Index(own, _) if own.as_test() == Some(&inside))
        };
        match self.body.reads_of(&[test], &[])[..] {
            [] if self.body.reads.iter().any(is_inside) => Subject::Padding,
            [] => Subject::Counters,
            _ => Subject::Data,
        }
    }

    /// The operands of a selection. The source computes only the arm that is taken.
    fn arms(
        &mut self,
        [test, yes, no]: [NodeId; 3],
        at: &Position,
        emit: fn(&mut Self, NodeId, &Position) -> Value,
    ) -> [Value; 3] {
        let value = emit(self, test, at);
        let [anyway, in_yes, in_no] = [self.root, yes, no].map(|from| self.unconditional(from));
        for index in (0..anyway.len())
            .filter(|&at| in_yes[at] && in_no[at] || anyway[at] && (in_yes[at] || in_no[at]))
        {
            self.value(NodeId(index), at);
        }
        let form = if at.lanes.is_some() { Form::Mask } else { Form::Select };
        let test = Test { value, form, subject: self.subject(test) };
        let [yes, no] = [(yes, true), (no, false)]
            .map(|(arm, outcome)| self.under(test, outcome, |own| emit(own, arm, at)));
        [self.frame.speculation.selector(self.frame.builder(), value), yes, no]
    }

    /// Marks the nodes that are computed whenever one is.
    fn unconditional(&self, root: NodeId) -> Vec<bool> {
        Node::reached(&self.body.nodes, [root], |id, node| match node {
            _ if self.buffer_of(id).is_some() => &[],
            Node::Choice { repairs_nan: true, .. } => node.fast_operands(),
            Node::Choice { .. } | Node::ShortCircuit { .. } => &node.operands()[..1],
            Node::Operation(each, operands) if matches!(each.kind, OperationKind::Select) => {
                &operands[..1]
            }
            Node::Operation(_, operands)
                if let Some([first, ..]) = self.short_circuits.get(&id) =>
            {
                if operands[0] == *first { &operands[..1] } else { &operands[1..] }
            }
            _ => node.operands(),
        })
    }

    /// Emits what counts only for one outcome of a test.
    pub fn under<T>(&mut self, test: Test, outcome: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outside = self.emitted.len();
        self.frame.speculation.enter(test, outcome);
        let value = emit(self);
        self.frame.speculation.leave();
        self.emitted.truncate(outside);
        value
    }

    /// Evaluates one of two arms. A missing one has the value of the test.
    fn choose(&mut self, test: NodeId, arms: [Option<NodeId>; 2], at: &Position) -> Value {
        let (frame, subject) = (self.frame, self.subject(test));
        let (builder, value) = (frame.builder(), self.value(test, at));
        if self.is_steady(test) {
            builder.block().function().set_setting(super::unswitching::SKIPS, "");
        }
        let (blocks, join) =
            (["yes", "no"].map(|name| builder.new_block(name)), builder.new_block("chosen"));
        let test = Test {
            value,
            form: Form::Branch(builder.branch(value, blocks[0], blocks[1])),
            subject,
        };
        let incoming = [0, 1].map(|index| {
            builder.move_to(blocks[index]);
            let arm = |own: &mut Self| arms[index].map_or(value, |arm| own.value(arm, at));
            let value = self.under(test, index == 0, arm);
            let from = builder.block();
            builder.jump(join);
            (value, from)
        });
        builder.move_to(join);
        builder.phi(incoming[0].0.ty(), &incoming).value()
    }
}
