//! Moves the integers and pointers that no iteration changes into the entry block: bounds, strides
//! and the addresses of arrays. The checks show later that no store reaches those that are loaded.
//!
//! A load moves if it cannot fault, or if the first iteration makes it whenever some invariant tests
//! hold. If those fail, it reads a zero that nothing uses. It runs before the checks, so neither its
//! address nor those tests may follow from a load that an earlier store of the iteration may reach.

use rustc_hash::FxHashSet;

use super::{Iteration, nans, reloads};
use crate::analysis::hoisting::{is_copyable_anywhere, relies_on_operands};
use crate::analysis::pointer_uses::PointerUses;
use crate::exceptions::is_float;
use crate::generated::is_generated;
use crate::llvm::{Arithmetic, Block, Builder, Instruction, Module, Opcode, Value};
use crate::loops::vectorizer::flow::Flow;
use crate::loops::vectorizer::obstacle::Result;
use crate::loops::vectorizer::screen::is_arithmetic_call;
use crate::loops::{limits, sanitizers};

/// Each makes the loads through the pointers of the one before it one.
const ROUNDS: usize = 6;

/// The smallest page, and the most bytes between two fields that are taken to be on one.
pub const PAGE: i64 = 4096;
const FIELDS: u64 = 256;

/// Tests, each with the outcome that it must have.
type Guard = Vec<(Value, bool)>;

pub fn hoist(iteration: &Iteration) -> Result<()> {
    let (analyses, entry) = (iteration.analyses, iteration.analyses.function.entry());
    // Simplification has merged it with the body.
    let (rest, is_slot) = (entry.start(), |each: &Instruction| each.slot_bytes().is_some());
    let slots = Vec::from_iter(entry.instructions().filter(is_slot));
    let jump = Builder::at_end_of(rest.cut_before()).jump(rest.block());
    slots.into_iter().for_each(|slot| slot.move_before(jump));
    for _ in 0..ROUNDS {
        analyses.forget();
        analyses.run_passes_quietly("early-cse<memssa>,loop-simplify");
        let flow = Flow::of(analyses)?;
        if !(hoist_once(iteration, &flow) | reloads::merge(iteration, &flow)?) {
            break;
        }
    }
    Ok(())
}

/// Returns whether a load has moved.
fn hoist_once(iteration: &Iteration, flow: &Flow) -> bool {
    let (end, mut has_loaded) = (flow.blocks[0].terminator(), false);
    let stores = Vec::from_iter(flow.instructions().filter(|each| each.opcode() == Opcode::Store));
    let (mut guards, mut errors) = (vec![Some(Guard::new())], Some(Guard::new()));
    let (mut known, mut earlier) = (Known::of(iteration), 0);
    // Error tests that some paths skip. The checks may let those fail, unless a preload relies on them.
    let mut skippable = Guard::new();
    for (at, block) in flow.blocks.iter().enumerate().skip(1) {
        let parent = flow.parents[at];
        let own = match flow.test_for(parent, at) {
            _ if flow.is_certain[at] => Some(None),
            Some(test) if flow.predecessors[at] == [parent] && iteration.is_invariant(test.0) => {
                Some(Some(test))
            }
            _ => None,
        };
        guards.push(
            guards[parent].clone().zip(own).map(|(all, own)| [all, Vec::from_iter(own)].concat()),
        );
        let guard = guards[at].clone().zip(errors.clone()).map(|(a, b)| [a, b].concat());
        for each in Vec::from_iter(block.instructions()) {
            earlier += usize::from(each.opcode() == Opcode::Store);
            let values = || each.operands().into_iter().chain([each.value()]);
            let is_candidate = each.ty().is_element()
                && !values().any(|value| is_float(value.ty()))
                && each.operands().into_iter().all(|operand| iteration.is_invariant(operand));
            match each.opcode() {
                _ if iteration.is_equality(each) || nans::is_assumed(iteration, each) => {}
                _ if !is_candidate => continue,
                Opcode::Load => {
                    let guard = guard
                        .clone()
                        .filter(|all| !all.iter().any(|(test, _)| known.doubtful.contains(test)));
                    let guard = guard.map(|own| [own, known.assumed.clone()].concat());
                    let is_doubtful = stores[..earlier]
                        .iter()
                        .any(|&store| iteration.analyses.touch_of_access(store, each).writes());
                    let pointer = each.operand(0);
                    if known.doubtful.contains(&pointer)
                        || !preload(iteration, each, guard.as_ref(), &stores)
                    {
                        continue;
                    }
                    has_loaded = true;
                    each.move_before(end);
                    if guard.is_some() && each.operand(0) != pointer {
                        for (test, outcome) in skippable.drain(..) {
                            iteration.equate(
                                &Builder::before(end),
                                [test, test.ty().constant(outcome.into())],
                            );
                        }
                    }
                    if is_doubtful {
                        iteration.equate(&Builder::before(end), [each.value(); 2]);
                        known.doubtful.insert(each.value());
                    }
                    continue;
                }
                Opcode::Alloca if !outlives_its_step(iteration, flow, each) => {}
                _ if is_copyable_anywhere(each) && !relies_on_operands(each) => {}
                _ => continue,
            }
            each.move_before(end);
            known.note(iteration, each);
        }
        if let Some(test) = flow.error_test(at) {
            let known = errors.filter(|_| iteration.is_invariant(test.0) && !test.0.is_constant());
            skippable.extend(guards[at].as_ref().is_none_or(|all| !all.is_empty()).then_some(test));
            errors = known.map(|all| [all, vec![test]].concat());
        }
    }
    has_loaded
}

/// What the entry block says so far.
#[derive(Default)]
pub struct Known {
    /// The preloads that may turn out to be stale, and what follows from them. Each is equated with itself.
    pub doubtful: FxHashSet<Value>,
    /// What the rest of the iteration has been simplified for.
    assumed: Guard,
}

impl Known {
    pub fn of(iteration: &Iteration) -> Self {
        let mut known = Self::default();
        iteration
            .analyses
            .function
            .entry()
            .instructions()
            .for_each(|each| known.note(iteration, each));
        known
    }

    fn note(&mut self, iteration: &Iteration, instruction: Instruction) {
        let operands = instruction.operands();
        if !iteration.is_equality(instruction) {
            let follows = operands.iter().any(|each| self.doubtful.contains(each));
            self.doubtful.extend(follows.then(|| instruction.value()));
        } else if operands[1] == operands[2] {
            let mut pending = vec![operands[1]];
            while let Some(value) = pending.pop().filter(|value| !value.is_constant()) {
                let users = value.users().into_iter().map(Instruction::value);
                let is_new = self.doubtful.insert(value);
                pending.extend(users.filter(|&user| is_new && iteration.is_invariant(user)));
            }
        } else {
            let builder = Builder::before(instruction);
            self.assumed.push((builder.equal(operands[1], operands[2]), true));
        }
    }
}

/// Whether a block that an inner loop allocates is still in use when the next one is.
fn outlives_its_step(iteration: &Iteration, flow: &Flow, slot: Instruction) -> bool {
    let is_carried = |each: &Instruction| {
        let mut around = flow.around(flow.position(slot.block()));
        each.opcode() == Opcode::Phi && around.any(|header| flow.blocks[header] == each.block())
    };
    PointerUses::of(iteration.analyses, slot.value())
        .is_none_or(|all| all.derived.iter().any(is_carried))
}

/// Makes a load safe to move, if it can.
fn preload(
    iteration: &Iteration,
    load: Instruction,
    guard: Option<&Guard>,
    stores: &[Instruction],
) -> bool {
    let (pointer, module) = (load.operand(0), iteration.analyses.function.module());
    let object = pointer.underlying_object();
    let overwrites = |store: &Instruction| {
        store.operand(1).underlying_object() == object
            && iteration.analyses.touch_of_access(*store, load).writes()
    };
    let is_local = object.as_instruction().is_some_and(|each| each.opcode() == Opcode::Alloca);
    if is_local || module.size_of(load.ty()) > 8 || stores.iter().any(overwrites) {
        return false;
    }
    let (base, offset) = field(module, pointer);
    let readable = iteration.in_source(base).map_or(0, |base| module.readable_bytes(base));
    if (0..=readable - module.size_of(load.ty())).contains(&offset) {
        return true;
    }
    let builder = Builder::before(iteration.analyses.function.entry().terminator());
    let holds = |&(test, outcome): &(Value, bool)| {
        builder.arithmetic(Arithmetic::Xor, builder.freeze(test), builder.boolean(!outcome))
    };
    let Some(guard) = guard else {
        // A field beside one that the program has read is on a mapped page, unless a page ends between.
        let Some(known) =
            neighbour(iteration, base).filter(|known| known.abs_diff(offset) < FIELDS)
        else {
            return false;
        };
        let page = |at: i64| {
            let address = builder.address_of(builder.offset(base, builder.index(at)));
            builder.arithmetic(Arithmetic::And, address, builder.index(-PAGE))
        };
        let is_near = builder.equal(page(known.min(offset)), page(known.max(offset + 7)));
        iteration.equate(&builder, [is_near, builder.boolean(true)]);
        load.set_operand(0, builder.select(is_near, pointer, iteration.zeros));
        return true;
    };
    let runs = guard.iter().map(holds).reduce(|a, b| builder.arithmetic(Arithmetic::And, a, b));
    runs.inspect(|&runs| load.set_operand(0, builder.select(runs, pointer, iteration.zeros)));
    true
}

/// A pointer without its constant offset.
fn field(module: Module, pointer: Value) -> (Value, i64) {
    let (mut base, mut offset) = (pointer, 0_i64);
    while let Some(step) = base.as_offset(module).filter(|step| step.indices.is_empty()) {
        (base, offset) = (step.pointer, offset.saturating_add(step.constant));
    }
    (base, offset)
}

/// The offset of a byte behind a pointer that is sure to be readable when the loop starts.
fn neighbour(iteration: &Iteration, base: Value) -> Option<i64> {
    let (source, module) = (iteration.source, iteration.analyses.function.module());
    let offset_in = |access: Instruction, base: Value| {
        Some(field(module, access.accessed()?.0)).filter(|own| own.0 == base).map(|own| own.1)
    };
    if sanitizers::tests_accesses(source.analyses.function) {
        return None;
    }
    let mut preloads = iteration.analyses.function.entry().instructions();
    preloads.find_map(|each| offset_in(each, base)).or_else(|| {
        let base = iteration.in_source(base)?;
        let mut earlier = source.analyses.dominators(source.entering).take(limits::ASSUMING_BLOCKS);
        let (block, offset) = earlier.find_map(|block| {
            Some((block, block.instructions().find_map(|each| offset_in(each, base))?))
        })?;
        let may_free = |each: Instruction| {
            each.is_call()
                && !each
                    .callee()
                    .is_some_and(|callee| callee.has_attribute("nofree") || is_generated(callee))
                && !is_arithmetic_call(source.analyses, each)
        };
        let between = Block::reaching(vec![source.entering], Some(block));
        (!between.into_iter().chain([block]).flat_map(Block::instructions).any(may_free))
            .then_some(offset)
    })
}
