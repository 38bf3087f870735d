//! The control flow from each construct up to the next barrier, where all arrays must be released.
//!
//! A step is one instruction, or a whole loop that has no construct and no call of a guest.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::constructs::Construct;
use super::guests::Scope;
use crate::llvm::{Block, Instruction, Loop, LoopForest, Opcode};
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::{Effect, Host, is_main};
use crate::transfers::rejection::{Cause, Stop};
use crate::transfers::sink::has_plain_entry;
use crate::transfers::status::after_success;

/// The first steps are the constructs, with their numbers.
pub type StepId = usize;

pub struct FlowStep {
    pub point: InsertPoint,
    pub action: Action,
    /// Its calls whose exceptions would leave the function at once.
    pub throwers: Vec<Instruction>,
    /// The barriers of a loop that it may never reach. Each gets a release of its own.
    pub inner_barriers: Vec<Stop>,
    pub next: Vec<StepId>,
    pub previous: Vec<StepId>,
}

pub enum Action {
    Construct,
    /// A call whose callee may take part, with the effect of passing its arguments.
    Guest(Vec<Rc<Effect>>),
    /// The return of a function that is a guest itself.
    Return,
    Work(Vec<Rc<Effect>>),
    Barrier(Stop),
}

pub struct LaunchGraph {
    pub steps: Vec<FlowStep>,
    /// In a guest, the step at which its caller's arrays arrive.
    pub entry: Option<StepId>,
    ids: HashMap<InsertPoint, StepId>,
}

struct Tracer<'t> {
    host: &'t Host,
    scope: &'t Scope,
    forest: Rc<LoopForest>,
    constructs: HashMap<Instruction, &'t Construct>,
    /// The loops that contain a construct or a call of a guest.
    open: HashSet<Loop>,
    /// Whether any array could stay across unknown code.
    passes_unknown: bool,
    has_only_sheltered: bool,
}

impl LaunchGraph {
    pub fn of(host: &Host, all: &[Construct], scope: &Scope) -> Self {
        let function = host.analyses.function;
        let forest = host.forest(function);
        let calls = all.iter().map(|each| each.offload.call).chain(scope.guests.iter().copied());
        let open = calls.clone().flat_map(|call| forest.around(call.block())).collect();
        let passes_unknown = scope.is_guest
            || all.iter().flat_map(|each| &each.sections).any(|each| each.is_sheltered);
        let has_only_sheltered = !scope.is_guest
            && passes_unknown
            && all.iter().flat_map(|each| &each.sections).all(|each| each.is_sheltered);
        let constructs = all.iter().map(|each| (each.offload.call, each)).collect();
        let tracer =
            Tracer { host, scope, forest, constructs, open, passes_unknown, has_only_sheltered };
        let mut flow = Self { steps: Vec::new(), entry: None, ids: HashMap::new() };
        calls.for_each(|call| _ = flow.step(&tracer, InsertPoint::Before(call)));
        let first = function.entry().instructions().find(|each| each.slot_bytes().is_none());
        flow.entry = first
            .filter(|_| scope.is_guest)
            .map(|first| flow.step(&tracer, InsertPoint::Before(first)));
        let mut from = 0;
        while let Some(step) = flow.steps.get(from) {
            if !matches!(step.action, Action::Barrier(_)) {
                for point in tracer.after(step.point) {
                    let to = flow.step(&tracer, point);
                    flow.steps[from].next.push(to);
                    flow.steps[to].previous.push(from);
                }
            }
            from += 1;
        }
        flow
    }

    fn step(&mut self, tracer: &Tracer, point: InsertPoint) -> StepId {
        *self.ids.entry(point).or_insert_with(|| {
            let mut inner_barriers = tracer.inner_barriers(point);
            let action = tracer.action(point, &inner_barriers).unwrap_or_else(Action::Barrier);
            if matches!(action, Action::Barrier(_)) {
                inner_barriers.clear();
            }
            let mut throwers = match action {
                Action::Work(_) => tracer.instructions(point, &inner_barriers),
                Action::Guest(_) if tracer.passes_unknown => vec![point.next()],
                _ => Vec::new(),
            };
            let is_guest = matches!(action, Action::Guest(_));
            throwers.retain(|&each| {
                (is_guest || tracer.host.effect(each).may_unwind) && tracer.throws_unseen(each)
            });
            self.steps.push(FlowStep {
                throwers,
                inner_barriers,
                ..FlowStep::alone(point, action)
            });
            self.steps.len() - 1
        })
    }

    pub fn at(&self, point: InsertPoint) -> Option<StepId> {
        self.ids.get(&point).copied()
    }

    pub fn is_construct(&self, id: StepId) -> bool {
        matches!(self.steps[id].action, Action::Construct)
    }

    /// Whether other functions' arrays may arrive at a step, or its own go on to them.
    pub fn is_boundary(&self, id: StepId) -> bool {
        self.entry == Some(id) || matches!(self.steps[id].action, Action::Guest(_) | Action::Return)
    }

    /// The steps that the seeds lead to, through those that `admits` takes. Nearer ones come first.
    pub fn reach<I: IntoIterator<Item = StepId>>(
        &self,
        seeds: impl IntoIterator<Item = StepId>,
        ways: impl Fn(&FlowStep) -> I,
        admits: impl Fn(StepId) -> bool,
    ) -> Vec<StepId> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        let mut is_new = |&id: &StepId| admits(id) && seen.insert(id);
        found.extend(seeds.into_iter().filter(&mut is_new));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(ways(&self.steps[id]).into_iter().filter(&mut is_new));
            next += 1;
        }
        found
    }
}

impl FlowStep {
    pub fn alone(point: InsertPoint, action: Action) -> Self {
        Self {
            point,
            action,
            throwers: Vec::new(),
            inner_barriers: Vec::new(),
            next: Vec::new(),
            previous: Vec::new(),
        }
    }

    pub fn forwards(&self) -> Vec<StepId> {
        self.next.clone()
    }

    pub fn backwards(&self) -> Vec<StepId> {
        self.previous.clone()
    }

    pub fn effects(&self) -> &[Rc<Effect>] {
        match &self.action {
            Action::Work(effects) | Action::Guest(effects) => effects,
            _ => &[],
        }
    }

    /// The unknown code that all arrays but the sheltered ones leave before.
    pub fn unknown(&self) -> Option<&Stop> {
        self.effects().iter().find_map(|effect| effect.unknown.as_ref())
    }

    /// Whether nothing but its accesses and its known library calls can need an array back.
    pub fn is_transparent(&self) -> bool {
        let is_known = |effect: &Rc<Effect>| {
            effect.unknown.is_none() && effect.described.is_empty() && effect.exits.is_empty()
        };
        self.inner_barriers.is_empty()
            && matches!(&self.action, Action::Work(effects) if effects.iter().all(is_known))
    }
}

impl Tracer<'_> {
    /// A sheltered array needs no release there, and so does better without.
    fn inner_barriers(&self, point: InsertPoint) -> Vec<Stop> {
        let InsertPoint::Entering(entered) = point else { return Vec::new() };
        let is_conditional = |&&block: &&Block| {
            let header = self.forest.innermost(block).unwrap_or(entered).header();
            let mut latches = header
                .predecessors()
                .into_iter()
                .filter(|&from| self.host.analyses.block_dominates(header, from));
            latches.any(|latch| !self.host.analyses.block_dominates(block, latch))
        };
        let barrier = |each: Instruction| {
            let unknown = self
                .effect(point, each)
                .map(|effect| effect.unknown.clone().filter(|_| !self.has_only_sheltered));
            unknown
                .unwrap_or_else(Some)
                .filter(|stop| stop.cause != Cause::Limit)
                .map(|stop| stop.cause.at(each))
        };
        let blocks = self.forest.blocks(entered).iter().filter(is_conditional);
        blocks
            .flat_map(|block| block.instructions())
            .filter(|each| each.is_call())
            .filter_map(barrier)
            .collect()
    }

    fn action(&self, point: InsertPoint, inner_barriers: &[Stop]) -> Result<Action, Stop> {
        match point {
            InsertPoint::Before(call) if self.constructs.contains_key(&call) => {
                Ok(Action::Construct)
            }
            InsertPoint::Before(call) if self.scope.has_guest(call) => {
                Ok(Action::Guest(vec![self.host.effect_of_arguments(call)]))
            }
            InsertPoint::Before(end) if end.opcode() == Opcode::Return && self.scope.is_guest => {
                Ok(Action::Return)
            }
            InsertPoint::Before(end) if matches!(end.opcode(), Opcode::Return | Opcode::Resume) => {
                Err(Cause::End.at(end))
            }
            // No code can be put before this loop.
            InsertPoint::Before(inside) if self.closed_loop(inside.block()).is_some() => {
                Err(Cause::Limit.at(inside))
            }
            _ => {
                let effects = self
                    .instructions(point, inner_barriers)
                    .into_iter()
                    .map(|each| self.effect(point, each));
                let effects: Vec<Rc<Effect>> = effects.collect::<Result<_, _>>()?;
                // Unknown code may jump out, and leave an exposed residence behind.
                match effects
                    .iter()
                    .find_map(|effect| effect.unknown.clone())
                    .or(inner_barriers.first().cloned())
                {
                    Some(stop) if effects.iter().any(|effect| !effect.exits.is_empty()) => {
                        Err(stop)
                    }
                    _ => Ok(Action::Work(effects)),
                }
            }
        }
    }

    fn instructions(&self, point: InsertPoint, left_out: &[Stop]) -> Vec<Instruction> {
        let InsertPoint::Entering(entered) = point else { return vec![point.next()] };
        let left_out = HashSet::<Instruction>::from_iter(left_out.iter().map(|stop| stop.at));
        let all = self.forest.blocks(entered).iter().flat_map(|block| block.instructions());
        all.filter(|each| !left_out.contains(each)).collect()
    }

    /// An exception that leaves `main` ends the program. Any other must pass a release.
    fn throws_unseen(&self, call: Instruction) -> bool {
        !call.sees_all_exceptions()
            && self.host.analyses.call_effects(call).may_unwind
            && !is_main(self.host.analyses.function)
    }

    fn effect(&self, point: InsertPoint, instruction: Instruction) -> Result<Rc<Effect>, Stop> {
        let effect = match point {
            InsertPoint::Before(_) => self.host.effect(instruction),
            InsertPoint::Entering(_) => self.host.effect_in_loop(instruction),
        };
        // A handler may count on getting only its own types, so it cannot be made a cleanup.
        let has_handler = instruction.opcode() == Opcode::Invoke;
        // A loop may never use its stream, which then need not be valid.
        let is_untestable = matches!(point, InsertPoint::Entering(_)) && !effect.streams.is_empty();
        let unknown = effect.unknown.as_ref().filter(|_| !self.passes_unknown);
        match unknown.or(effect.barrier.as_ref()) {
            Some(stop) => Err(stop.clone()),
            None if is_untestable => Err(Cause::UnknownCall.at(instruction)),
            None if has_handler && effect.may_unwind && self.throws_unseen(instruction) => {
                Err(Cause::MayThrow.at(instruction))
            }
            None => Ok(effect),
        }
    }

    fn closed_loop(&self, block: Block) -> Option<Loop> {
        self.forest.innermost(block).filter(|around| !self.open.contains(around))
    }

    fn entering(&self, block: Block) -> InsertPoint {
        match self.closed_loop(block).filter(|&entered| has_plain_entry(&self.forest, entered)) {
            Some(entered) => InsertPoint::Entering(entered),
            None => InsertPoint::Before(block.start()),
        }
    }

    fn after(&self, point: InsertPoint) -> Vec<InsertPoint> {
        let blocks = match point {
            InsertPoint::Entering(entered) => {
                self.forest.exits(entered).map(|(_, to)| to).collect()
            }
            InsertPoint::Before(instruction) => match instruction.next() {
                Some(next) => return vec![InsertPoint::Before(next)],
                None => self
                    .after_success(instruction)
                    .map_or(instruction.block().successors(), |way| vec![way]),
            },
        };
        blocks.into_iter().map(|block| self.entering(block)).collect()
    }

    /// The successor of a branch on a launch's status, if the launch succeeds. After a failure, no
    /// array is left on the device.
    fn after_success(&self, branch: Instruction) -> Option<Block> {
        let mut earlier = std::iter::successors(branch.previous(), |each| each.previous());
        after_success(
            branch,
            earlier.find(|each| self.constructs.get(each).is_some_and(|it| it.is_launch()))?,
        )
    }
}
