//! Emits a statement's tree from the statement's own instructions: once, or widened and repeated
//! over a register tile.
//!
//! A node is a vector only if it differs between the lanes, and is computed once for all the
//! positions that it is the same in.

use std::collections::HashMap;

use super::memory::{Element, Frame, Mask, Position};
use super::speculation::{Form, Scope, Shield, Subject, Test};
use super::subregions;
use crate::contraction;
use crate::exceptions::{Raises, propagates_nan, raises};
use crate::llvm::{Arithmetic, Builder, Instruction, Opcode, Type, Value};
use crate::loops::expr::{Atom, Condition, Expr, VariableId};
use crate::loops::model::{Access, ArrayId, Node, NodeId, Statement};
use crate::loops::plan::{Address, Filler, Instance, RegisterTile};
use crate::loops::reductions::{Operator, Reduction};

pub struct Operands<'e> {
    pub frame: &'e Frame<'e>,
    pub statement: &'e Statement<'e>,
    pub instance: &'e Instance,
    /// A node that is computed in any case.
    pub root: NodeId,
    pub fuses: bool,
    pub reduction: Option<Reduction>,
    /// Nodes that are read from buffers.
    pub packed: &'e [(NodeId, Address)],
    /// The register tile, in a step of it that has masks.
    pub masked: Option<&'e RegisterTile>,
    /// The value of the accumulator's read, at the position that is being emitted.
    pub accumulator: Option<Value>,
    /// The vectors of the scalars that have no more than a slot.
    pub temporaries: &'e [(ArrayId, Value)],
    pub emitted: HashMap<(NodeId, Vec<(VariableId, i64)>), Value>,
    pub moves: HashMap<(NodeId, VariableId), bool>,
}

impl Operands<'_> {
    fn moves_with(&mut self, id: NodeId, variable: VariableId) -> bool {
        if let Some(&known) = self.moves.get(&(id, variable)) {
            return known;
        }
        let mentions = |expr: &Expr| expr.mentions(&Atom::Variable(variable));
        let moves = match self.statement.node(id) {
            Node::Index(..) => mentions(self.instance.index(id)),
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

    fn temporary(&self, read: usize) -> Option<Value> {
        let array = self.statement.reads[read].array;
        self.temporaries.iter().rfind(|(scalar, _)| *scalar == array).map(|(_, vector)| *vector)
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
        let (frame, ty) = (self.frame, self.statement.type_of(id));
        if let Some((_, address)) = self.packed.iter().find(|(operand, _)| *operand == id) {
            return frame.load(&Element { address, ty, alignment: None, mask: None }, at);
        }
        match self.statement.node(id) {
            Node::Invariant(value) if value.is_literal() => *value,
            Node::Invariant(value) => frame.inputs[value],
            Node::Index(..) => frame.index(self.instance.index(id), ty, at),
            Node::Read(read) if let Some(vector) = self.temporary(*read) => vector,
            Node::Read(read) => match self.accumulator {
                Some(accumulator) if self.statement.accumulator() == Some(*read) => accumulator,
                _ => {
                    let mask = self
                        .masked
                        .map(|tile| Mask { touched: &tile.read_masks[*read], filler: tile.filler })
                        .filter(|mask| mask.touched.as_constant() != Some(true));
                    let alignment = self.statement.reads[*read].alignment;
                    frame.load(
                        &Element { address: &self.instance.reads[*read], ty, alignment, mask },
                        at,
                    )
                }
            },
            Node::Operation(instruction, operands) => {
                self.operation(id, *instruction, operands, at)
            }
            Node::Offset([base, bytes]) => {
                frame.builder().offset(self.value(*base, at), self.value(*bytes, at))
            }
            Node::Subregion(enclosed, inputs) => {
                let inputs: Vec<Value> =
                    inputs.iter().map(|&input| self.value(input, at)).collect();
                subregions::copy(frame, enclosed, &inputs, self.fuses)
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
        instruction: Instruction,
        operands: &[NodeId],
        at: &Position,
    ) -> Value {
        let lanes = self.lanes(id, at);
        let emit = if lanes.is_some() { Self::vector } else { Self::value };
        let operands: Vec<Value> = match *operands {
            [test, yes, no] if instruction.opcode() == Opcode::Select => {
                self.arms([test, yes, no], at, emit).into()
            }
            _ => {
                let operand = |(index, &operand): (usize, &NodeId)| {
                    let stays_scalar = instruction.operand_stays_scalar(index);
                    if stays_scalar { self.value(operand, at) } else { emit(self, operand, at) }
                };
                operands.iter().enumerate().map(operand).collect()
            }
        };
        let shield = self.shield(id, instruction, at);
        let (builder, ty) = (
            self.frame.builder(),
            lanes.map_or(instruction.ty(), |lanes| instruction.ty().vector(lanes)),
        );
        let is_reordered = self.reduction.as_ref().filter(|each| each.chain.contains(&id));
        let wrapping = |operation| builder.arithmetic(operation, operands[0], operands[1]);
        let copy = match is_reordered.map(|each| (each.operator, instruction.opcode())) {
            // These lose their flags, which hold only for the source's partial results.
            Some((_, Opcode::Add)) => wrapping(Arithmetic::Add),
            Some((_, Opcode::Sub)) => wrapping(Arithmetic::Sub),
            Some((_, Opcode::Mul)) => wrapping(Arithmetic::Mul),
            Some((_, Opcode::Or)) => wrapping(Arithmetic::Or),
            Some((Operator::Extremum(name), _)) => builder.intrinsic(name, ty, &operands),
            _ => {
                let emit =
                    |operands: &[Value]| copy(builder, instruction, ty, operands, self.fuses);
                self.frame.speculation.silence(builder, shield, instruction, operands.clone(), emit)
            }
        };
        if ty.is_void() { builder.boolean(false) } else { copy }
    }

    /// The conditions outside of which an operation must raise nothing.
    fn shield(&mut self, id: NodeId, instruction: Instruction, at: &Position) -> Shield {
        if raises(instruction) == Raises::Never && !propagates_nan(instruction) {
            return Shield::default();
        }
        let (frame, statement) = (self.frame, self.statement);
        let reads = statement.reads_of(&[id], &[]);
        let changes_in = |scope: &Scope| {
            let changes = |&read: &usize| match &self.instance.reads[read] {
                Address::Slot(slot) => scope.slots.contains(slot),
                _ => statement.accumulator() == Some(read),
            };
            reads.iter().any(changes) || self.moves_with(id, scope.variable)
        };
        let changes: Vec<bool> = frame.speculation.scopes.iter().map(changes_in).collect();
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
        let mut is_nan = Vec::<bool>::new();
        for (index, node) in self.statement.nodes.iter().enumerate().take(id.0 + 1) {
            is_nan.push(match node {
                Node::Read(read) => {
                    let access = &self.statement.reads[*read];
                    !access.only_if.is_empty() && access.ty.is_floating_point()
                }
                Node::Operation(each, operands) if propagates_nan(*each) => {
                    let count = if index == id.0 { 2 } else { operands.len() };
                    operands.iter().take(count).any(|operand| is_nan[operand.0])
                }
                _ => false,
            });
        }
        is_nan[id.0] && self.masked.is_some_and(|tile| tile.filler == Filler::Nan)
    }

    pub fn subject(&self, test: NodeId) -> Subject {
        let is_inside = |read: &Access| {
            let inside = Condition::all(read.only_if.iter().map(|bound| bound.clone().at_least(0)));
            matches!(self.statement.node(test), Node::Index(own, _) if own.as_test() == Some(&inside))
        };
        match self.statement.reads_of(&[test], &[])[..] {
            [] if self.statement.reads.iter().any(is_inside) => Subject::Padding,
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
        let statement = self.statement;
        let value = emit(self, test, at);
        let [anyway, in_yes, in_no] = [self.root, yes, no].map(|from| self.unconditional(from));
        for index in 0..statement.nodes.len() {
            if in_yes[index] && in_no[index] || anyway[index] && (in_yes[index] || in_no[index]) {
                self.value(NodeId(index), at);
            }
        }
        let form = if at.lanes.is_some() { Form::Mask } else { Form::Select };
        let test = Test { value, form, subject: self.subject(test) };
        let [yes, no] = [(yes, true), (no, false)]
            .map(|(arm, outcome)| self.under(test, outcome, |own| emit(own, arm, at)));
        [self.frame.speculation.selector(self.frame.builder(), value), yes, no]
    }

    /// Marks the nodes that are computed whenever one is.
    fn unconditional(&self, root: NodeId) -> Vec<bool> {
        let mut marked = vec![false; self.statement.nodes.len()];
        marked[root.0] = true;
        for (index, node) in self.statement.nodes.iter().enumerate().take(root.0 + 1).rev() {
            let operands = match node {
                _ if !marked[index] || self.packed.iter().any(|(id, _)| id.0 == index) => &[],
                Node::Choice { repairs_nan: true, .. } => node.fast_operands(),
                Node::Choice { .. } | Node::ShortCircuit { .. } => &node.operands()[..1],
                Node::Operation(each, operands) if each.opcode() == Opcode::Select => {
                    &operands[..1]
                }
                _ => node.operands(),
            };
            operands.iter().for_each(|operand| marked[operand.0] = true);
        }
        marked
    }

    /// Emits what counts only for one outcome of a test.
    fn under(&mut self, test: Test, outcome: bool, emit: impl FnOnce(&mut Self) -> Value) -> Value {
        let outside = self.emitted.clone();
        self.frame.speculation.enter(test, outcome);
        let value = emit(self);
        self.frame.speculation.leave();
        self.emitted = outside;
        value
    }

    /// Evaluates one of two arms. A missing one has the value of the test.
    fn choose(&mut self, test: NodeId, arms: [Option<NodeId>; 2], at: &Position) -> Value {
        let (frame, subject) = (self.frame, self.subject(test));
        let (builder, value) = (frame.builder(), self.value(test, at));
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

/// A copy of an instruction that gives the same bits. `fuses` says that the target has a fused multiply-add.
pub fn copy(
    builder: &Builder,
    instruction: Instruction,
    ty: Type,
    operands: &[Value],
    fuses: bool,
) -> Value {
    // LLVM folds `fmuladd` of two constants unfused, and new loops can make operands constant.
    if fuses && contraction::is_multiply_add(instruction) {
        builder.intrinsic("llvm.fma", ty, operands)
    } else {
        builder.copy(instruction, ty, operands)
    }
}
