//! Conditional constant propagation through slots, values and branches together.
//!
//! It is optimistic: a loop is first assumed to change nothing, and is visited again until the
//! state at its header holds on its back edges too. A loaded constant is used at once, so a chain
//! of indices needs no new round.

mod accesses;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{AddressSet, Locator};
use super::limits::{Budget, OverBudget};
use super::memory::SlotMemory;
use super::order;
use super::slots::Slots;
use crate::llvm::{Analyses, Block, Instruction, Module, Opcode, Value};

#[derive(Default)]
pub struct Facts {
    /// `None` for a value that was assumed to be constant, and turned out not to be.
    values: FxHashMap<Value, Option<Value>>,
    /// The reads that are not of one fixed field. One that cannot run has no entry.
    pub readings: FxHashMap<Instruction, Vec<Reading>>,
    /// For a load, the write that may or may not have changed its bytes.
    pub obstacles: FxHashMap<Instruction, Instruction>,
}

pub struct Reading {
    pub addresses: AddressSet,
    pub length: i64,
    pub memory: SlotMemory,
}

impl Facts {
    pub fn constant(&self, value: Value) -> Option<Value> {
        if value.is_constant() { Some(value) } else { *self.values.get(&value)? }
    }
}

struct Solver<'f> {
    module: Module,
    rounds_products: bool,
    slots: &'f Slots,
    locator: Locator<'f>,
    budget: &'f Budget,
    facts: Facts,
    /// Rises whenever a value changes, or an edge turns out to be taken.
    version: usize,
    taken: FxHashSet<(Block, Block)>,
    /// One store for each type that is stored at a run-time index.
    typed_stores: Vec<Instruction>,
}

#[derive(Default)]
struct Visit {
    /// Kept only for the target of a back edge.
    entry: Option<(SlotMemory, usize)>,
    exit: Option<SlotMemory>,
}

pub fn run(analyses: Analyses, slots: &Slots, budget: &Budget) -> Result<Facts, OverBudget> {
    budget.check()?;
    let (module, blocks) = (analyses.function.module(), order::blocks(analyses));
    let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let mut visits: Vec<Visit> = blocks.iter().map(|_| Visit::default()).collect();
    let mut flow = Solver {
        module,
        rounds_products: analyses.target().fuses == Some(false),
        slots,
        locator: Locator::new(analyses, slots),
        budget,
        facts: Facts::default(),
        version: 0,
        taken: FxHashSet::default(),
        typed_stores: Vec::new(),
    };

    let mut pending = BTreeSet::from([0]);
    while let Some(position) = pending.pop_first() {
        let block = blocks[position];
        let mut from: Vec<usize> =
            block.predecessors().iter().filter_map(|from| positions.get(from).copied()).collect();
        from.sort_unstable();
        let is_header = from.last().is_some_and(|&last| last >= position);
        let arriving = from.into_iter().filter(|&from| flow.taken.contains(&(blocks[from], block)));
        let earlier = visits[position].entry.take().map(|(memory, _)| memory);
        let states: Vec<SlotMemory> = earlier
            .into_iter()
            .chain(arriving.filter_map(|from| visits[from].exit.clone()))
            .collect();
        let mut memory = match states[..] {
            [] => SlotMemory::undefined(slots.end()),
            _ => SlotMemory::merged(&states, module, budget),
        };
        visits[position].entry = is_header.then(|| (memory.clone(), flow.version));

        for instruction in block.instructions() {
            budget.spend(1);
            flow.instruction(instruction, is_header, &mut memory);
        }
        for to in flow.ways_out(block) {
            flow.version += usize::from(flow.taken.insert((block, to)));
            // The header keeps the merged state, so the same state cannot cause another visit.
            let settles = |(entry, version): &mut (SlotMemory, usize)| {
                !entry.merge(&memory, module, budget) && *version == flow.version
            };
            if positions[&to] > position
                || !visits[positions[&to]].entry.as_mut().is_some_and(settles)
            {
                pending.insert(positions[&to]);
            }
        }
        visits[position].exit = Some(memory);
        budget.check()?;
    }
    Ok(flow.facts)
}

impl Solver<'_> {
    fn instruction(&mut self, instruction: Instruction, is_header: bool, memory: &mut SlotMemory) {
        let value = match instruction.opcode() {
            _ if self.slots.is_user(instruction) => self.access(instruction, memory),
            Opcode::Phi if is_header => None,
            Opcode::Phi => self.merged(instruction),
            _ => self.folded(instruction),
        };
        let value = value.filter(|value| !value.is_undefined());
        let settled = match self.facts.values.get(&instruction.value()) {
            None if value.is_some() => value,
            Some(&Some(old)) if Some(old) != value => None,
            _ => return,
        };
        self.facts.values.insert(instruction.value(), settled);
        self.version += 1;
    }

    fn merged(&self, phi: Instruction) -> Option<Value> {
        let taken = phi
            .incoming()
            .into_iter()
            .filter(|&(_, from)| self.taken.contains(&(from, phi.block())));
        taken.map(|(value, _)| self.facts.constant(value)).reduce(|a, b| a.filter(|_| a == b))?
    }

    fn folded(&self, instruction: Instruction) -> Option<Value> {
        if self.facts.values.is_empty() || instruction.ty().is_void() {
            return None;
        }
        let operands =
            instruction.operands().into_iter().map(|operand| self.facts.constant(operand));
        if instruction.opcode() == Opcode::Select {
            let test = self.facts.constant(instruction.operand(0))?.as_integer()?;
            return self.facts.constant(instruction.operand(if test != 0 { 1 } else { 2 }));
        }
        instruction.fold(&operands.collect::<Option<Vec<Value>>>()?, self.rounds_products)
    }

    fn ways_out(&self, block: Block) -> Vec<Block> {
        let branch = block.terminator();
        let tested = branch
            .branch_condition()
            .or((branch.opcode() == Opcode::Switch).then(|| branch.operand(0)));
        let decided = tested.and_then(|value| branch.successor_for(self.facts.constant(value)?));
        decided.map_or_else(|| block.successors(), |only| vec![only])
    }
}
