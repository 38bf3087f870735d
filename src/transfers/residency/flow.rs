//! The control flow from each launch up to the next barrier, where all arrays must be released.
//!
//! A step is one instruction, or a whole loop that has no launch.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::kernels::Kernel;
use crate::llvm::{Block, Instruction, Loop, LoopForest, Opcode, Predicate, Value};
use crate::transfers::bounds::InsertPoint;
use crate::transfers::host::{Effect, Host, LibraryCall};
use crate::transfers::rejection::{Cause, Stop};
use crate::transfers::sink::has_plain_entry;

/// The operations between a launch's status and a branch that are looked through.
const DEEPEST_TEST: usize = 4;

/// The first steps are the launches, with the numbers of their kernels.
pub type StepId = usize;

pub struct FlowStep {
    pub point: InsertPoint,
    pub action: Action,
    /// Its calls whose exceptions would leave the function at once.
    pub throwers: Vec<Instruction>,
    pub next: Vec<StepId>,
    pub previous: Vec<StepId>,
}

pub enum Action {
    Launch,
    Work(Vec<Rc<Effect>>),
    Barrier(Stop),
}

pub struct LaunchGraph {
    pub steps: Vec<FlowStep>,
    ids: HashMap<InsertPoint, StepId>,
}

struct Tracer<'t> {
    host: &'t Host,
    forest: Rc<LoopForest>,
    launches: HashSet<Instruction>,
    /// The loops that contain a launch.
    open: HashSet<Loop>,
}

impl LaunchGraph {
    pub fn of(host: &Host, kernels: &[Kernel]) -> Self {
        let forest = host.forest(host.analyses.function);
        let calls = kernels.iter().map(|kernel| kernel.offload.call);
        let open = calls.clone().flat_map(|call| forest.around(call.block())).collect();
        let tracer = Tracer { host, forest, launches: calls.clone().collect(), open };
        let mut flow = Self { steps: Vec::new(), ids: HashMap::new() };
        calls.for_each(|call| _ = flow.step(&tracer, InsertPoint::Before(call)));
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
            let action = tracer.action(point).unwrap_or_else(Action::Barrier);
            let mut throwers = match action {
                Action::Work(_) => tracer.instructions(point),
                _ => Vec::new(),
            };
            throwers.retain(|&each| tracer.throws_unseen(each));
            self.steps.push(FlowStep {
                point,
                action,
                throwers,
                next: Vec::new(),
                previous: Vec::new(),
            });
            self.steps.len() - 1
        })
    }

    pub fn at(&self, point: InsertPoint) -> Option<StepId> {
        self.ids.get(&point).copied()
    }

    pub fn is_launch(&self, id: StepId) -> bool {
        matches!(self.steps[id].action, Action::Launch)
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
    pub fn forwards(&self) -> Vec<StepId> {
        self.next.clone()
    }

    pub fn backwards(&self) -> Vec<StepId> {
        self.previous.clone()
    }

    pub fn effects(&self) -> &[Rc<Effect>] {
        match &self.action {
            Action::Work(effects) => effects,
            _ => &[],
        }
    }
}

/// The different library calls of some steps.
pub fn library_calls<'s>(steps: impl IntoIterator<Item = &'s FlowStep>) -> Vec<LibraryCall> {
    let mut calls = Vec::new();
    for &call in steps.into_iter().flat_map(FlowStep::effects).flat_map(|each| &each.library_calls)
    {
        if !calls.contains(&call) {
            calls.push(call);
        }
    }
    calls
}

impl Tracer<'_> {
    fn action(&self, point: InsertPoint) -> Result<Action, Stop> {
        match point {
            InsertPoint::Before(call) if self.launches.contains(&call) => Ok(Action::Launch),
            InsertPoint::Before(end) if matches!(end.opcode(), Opcode::Return | Opcode::Resume) => {
                Err(Cause::End.at(end))
            }
            // No code can be put before this loop.
            InsertPoint::Before(inside) if self.closed_loop(inside.block()).is_some() => {
                Err(Cause::Limit.at(inside))
            }
            _ => {
                let effects =
                    self.instructions(point).into_iter().map(|each| self.effect(point, each));
                effects.collect::<Result<_, _>>().map(Action::Work)
            }
        }
    }

    fn instructions(&self, point: InsertPoint) -> Vec<Instruction> {
        match point {
            InsertPoint::Before(instruction) => vec![instruction],
            InsertPoint::Entering(entered) => {
                self.forest.blocks(entered).iter().flat_map(|block| block.instructions()).collect()
            }
        }
    }

    /// An exception that leaves `main` ends the program. Any other must pass a release.
    fn throws_unseen(&self, instruction: Instruction) -> bool {
        self.host.effect(instruction).may_unwind
            && !instruction.sees_all_exceptions()
            && self.host.analyses.call_effects(instruction).may_unwind
            && self.host.analyses.function.name() != "main"
    }

    fn effect(&self, point: InsertPoint, instruction: Instruction) -> Result<Rc<Effect>, Stop> {
        let effect = self.host.effect(instruction);
        // A handler may count on getting only its own types, so it cannot be made a cleanup.
        let has_handler = instruction.opcode() == Opcode::Invoke;
        // A loop may never use its stream, which then need not be valid.
        let is_untestable = matches!(point, InsertPoint::Entering(_)) && !effect.streams.is_empty();
        match &effect.barrier {
            Some(stop) => Err(stop.clone()),
            None if is_untestable => Err(Cause::UnknownCall.at(instruction)),
            None if has_handler && self.throws_unseen(instruction) => {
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
        after_success(branch, earlier.find(|each| self.launches.contains(each))?)
    }
}

/// Where a branch goes if the launch succeeds, if that decides it.
pub fn after_success(branch: Instruction, launch: Instruction) -> Option<Block> {
    let holds = on_success(branch.branch_condition()?, launch, 0)?;
    Some(branch.block().successors()[usize::from(!holds)])
}

/// LLVM merges the test of the status with the first test of the host's version.
fn on_success(condition: Value, launch: Instruction, depth: usize) -> Option<bool> {
    let Some(test) = condition.as_instruction() else { return Some(condition.as_integer()? != 0) };
    let operand = |index| {
        (depth < DEEPEST_TEST).then(|| on_success(test.operand(index), launch, depth + 1))?
    };
    match test.opcode() {
        Opcode::And => [operand(0), operand(1)].contains(&Some(false)).then_some(false),
        Opcode::Or => [operand(0), operand(1)].contains(&Some(true)).then_some(true),
        Opcode::Select => match operand(0) {
            Some(holds) => operand(if holds { 1 } else { 2 }),
            None => operand(1).filter(|&both| operand(2) == Some(both)),
        },
        _ => match test
            .comparison()
            .filter(|&(status, _, other)| {
                status == launch.value() && other.as_integer() == Some(0)
            })?
            .1
        {
            Predicate::Equal => Some(true),
            Predicate::NotEqual => Some(false),
            Predicate::Less { .. } => None,
        },
    }
}
