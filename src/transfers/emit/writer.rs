//! Puts new code, with branches of its own, between the instructions of a function.

use std::collections::HashMap;

use crate::llvm::{Analyses, Arithmetic, Block, Builder, Instruction, Loop, Type, Value};
use crate::transfers::bounds::{Formula, FormulaNode, InsertPoint};

pub struct Writer {
    pub builder: Builder,
    /// For some loops, a counter of the completed iterations.
    pub iterations: HashMap<Loop, Value>,
}

/// The instruction that code for each point goes before. A loop gets a new block for it.
pub fn instructions_at(
    analyses: Analyses,
    points: impl Iterator<Item = InsertPoint>,
) -> HashMap<InsertPoint, Instruction> {
    let mut places = HashMap::new();
    for point in points {
        places.entry(point).or_insert_with(|| match point {
            InsertPoint::Before(instruction) => instruction,
            InsertPoint::Entering(entered) => {
                let (_, outside) = edges_into(analyses, entered);
                analyses.split_predecessors(entered.header(), &outside, ".ferrite").terminator()
            }
        });
    }
    places
}

/// The blocks that jump to a loop's header: from inside it, and from outside.
fn edges_into(analyses: Analyses, of: Loop) -> (Vec<Block>, Vec<Block>) {
    of.header()
        .predecessors()
        .into_iter()
        .partition(|&from| analyses.dominators(from).any(|block| block == of.header()))
}

impl Writer {
    pub fn new(analyses: Analyses) -> Self {
        Self { builder: Builder::at_end_of(analyses.function.entry()), iterations: HashMap::new() }
    }

    /// A stack slot whose first fields, of 64 bits each at most, start with these values.
    pub fn slot_with(&self, ty: Type, first: &[Value]) -> Value {
        let builder = &self.builder;
        builder.move_to(builder.block().function().entry());
        let slot = builder.slot(ty);
        builder.move_before(
            slot.as_instruction().and_then(Instruction::next).expect("the block goes on"),
        );
        for (index, &value) in (0..).zip(first) {
            let field =
                if index == 0 { slot } else { builder.offset(slot, builder.index(8 * index)) };
            builder.store(value, field, None);
        }
        slot
    }

    /// Whether the first word of a slot is set.
    pub fn is_set(&self, slot: Value) -> Value {
        let zero = self.builder.index(0);
        self.builder.not(self.builder.equal(self.builder.load(zero.ty(), slot, None), zero))
    }

    pub fn count_iterations<'f>(
        &mut self,
        analyses: Analyses,
        formulas: impl Iterator<Item = &'f Formula>,
    ) {
        let builder = &self.builder;
        for node in formulas.flat_map(|formula| &formula.nodes) {
            let &FormulaNode::Iteration(of) = node else { continue };
            self.iterations.entry(of).or_insert_with(|| {
                let (header, (inside, _)) = (of.header(), edges_into(analyses, of));
                builder.move_before(header.instructions().next().expect("the block is complete"));
                let count = builder.phi(builder.index(0).ty(), &[]);
                builder.move_before(header.start());
                let next = builder.arithmetic(Arithmetic::Add, count.value(), builder.index(1));
                for from in header.predecessors() {
                    let value = if inside.contains(&from) { next } else { builder.index(0) };
                    let edges = from.successors().into_iter().filter(|&to| to == header);
                    edges.for_each(|_| count.add_incoming(value, from));
                }
                count.value()
            });
        }
    }

    /// Puts what `code` emits, which may have blocks of its own, before an instruction.
    pub fn before(&self, instruction: Instruction, code: impl FnOnce()) {
        self.builder.move_to(instruction.cut_before());
        self.builder.locate_at(instruction.place());
        code();
        self.builder.jump(instruction.block());
    }

    /// `code` gets the block that follows, and may jump there itself.
    pub fn when(&self, condition: Value, code: impl FnOnce(Block)) {
        let (then, after) =
            (self.builder.new_block("ferrite.then"), self.builder.new_block("ferrite.after"));
        self.builder.branch(condition, then, after);
        self.builder.move_to(then);
        code(after);
        self.builder.jump(after);
        self.builder.move_to(after);
    }

    /// Goes on only if the condition holds.
    pub fn require(&self, condition: Value, otherwise: Block) {
        let onwards = self.builder.new_block("ferrite.passed");
        self.builder.branch(condition, onwards, otherwise);
        self.builder.move_to(onwards);
    }
}
