//! Moves the wait down: follows every path from a transfer to the first thing that needs it done.
//!
//! A wait does nothing once the transfer is complete. So each path gets its own, and paths may
//! merge with others that have waited already. An access that may alias gets a run-time test, which
//! waits only if the bytes really overlap. A loop gets one test, before it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::bounds::{Formula, FormulaBuilder, InsertPoint};
use super::hazards::{Footprint, Suspect};
use super::host::{Effect, Host, HostAccess, LibraryCall, Work, library_calls};
use super::libomptarget::OffloadKind;
use super::limits;
use super::offload::Offload;
use super::rejection::{Cause, Stop};
use super::status::after_success;
use crate::llvm::{Block, Instruction, Loop, LoopForest, Opcode};

#[derive(Default)]
pub struct Window {
    pub waits: Vec<(InsertPoint, Stop)>,
    pub tests: Vec<(InsertPoint, Formula)>,
    /// Known library calls, which are tested at run time too.
    pub library_calls: Vec<(InsertPoint, LibraryCall)>,
    /// The transfers inside. They have to queue up behind this one.
    pub followers: Vec<Instruction>,
    pub work: Vec<Work>,
}

pub struct Sinker<'s> {
    host: &'s Host,
    forest: Rc<LoopForest>,
    /// The data calls that can be issued.
    issuable: &'s HashSet<Instruction>,
    /// The instructions from which some path meets work before it meets a barrier.
    before_work: HashSet<Instruction>,
}

/// One search, of the whole function or of one loop.
struct Walk<'w> {
    sinker: &'w Sinker<'w>,
    footprint: &'w Footprint,
    origin: Instruction,
    within: Option<Loop>,
    window: Window,
    pending: Vec<Instruction>,
    visited: HashSet<Block>,
    entered: HashSet<Loop>,
    /// The edges that leave `within`.
    exits: Vec<(Block, Block)>,
}

impl<'s> Sinker<'s> {
    pub fn new(host: &'s Host, issuable: &'s HashSet<Instruction>) -> Self {
        let forest = host.forest(host.analyses.function);
        let mut sinker = Self { host, forest, issuable, before_work: HashSet::new() };
        sinker.mark_what_precedes_work();
        sinker
    }

    fn is_barrier(&self, instruction: Instruction) -> bool {
        self.host.effect(instruction).barrier.is_some() && !self.issuable.contains(&instruction)
    }

    fn instructions(&self, of: Loop) -> impl Iterator<Item = Instruction> {
        self.forest.blocks(of).iter().flat_map(|block| block.instructions())
    }

    fn mark_what_precedes_work(&mut self) {
        let (host, function) = (self.host, self.host.analyses.function);
        let is_work = |call: &Instruction| host.effect(*call).work.is_some();
        let mut pending: Vec<Instruction> = function.instructions().filter(is_work).collect();
        let mut has_barrier: HashMap<Loop, bool> = HashMap::new();
        for block in function.blocks() {
            let stops = block.instructions().any(|each| host.effect(each).barrier.is_some());
            self.forest
                .around(block)
                .for_each(|around| *has_barrier.entry(around).or_default() |= stops);
        }
        let loops = has_barrier.into_iter().filter(|&(each, stops)| !stops && host.is_long(each));
        pending.extend(loops.map(|(each, _)| each.header().start()));

        while let Some(instruction) = pending.pop() {
            if !self.is_barrier(instruction) && self.before_work.insert(instruction) {
                match instruction.previous() {
                    Some(previous) => pending.push(previous),
                    None => pending.extend(
                        instruction.block().predecessors().into_iter().map(Block::terminator),
                    ),
                }
            }
        }
    }

    pub fn window(&self, offload: &Offload) -> Window {
        let footprint = Footprint::of(self.host, offload);
        let mut walk = Walk::new(self, &footprint, offload.call, None);
        walk.pending.extend(offload.call.next());
        walk.run();
        walk.window
    }
}

impl<'w> Walk<'w> {
    fn new(
        sinker: &'w Sinker,
        footprint: &'w Footprint,
        origin: Instruction,
        within: Option<Loop>,
    ) -> Self {
        let (window, pending, exits) = (Window::default(), Vec::new(), Vec::new());
        let (visited, entered) = (HashSet::new(), HashSet::new());
        Self { sinker, footprint, origin, within, window, pending, visited, entered, exits }
    }

    fn run(&mut self) {
        while let Some(instruction) = self.pending.pop() {
            if let Err(stop) = self.pass(instruction) {
                self.window.waits.push((InsertPoint::Before(instruction), stop));
            } else if let Some(next) = instruction.next() {
                // The walk began after the transfer, so it has already visited what follows that.
                self.pending.extend((instruction != self.origin).then_some(next));
            } else {
                let from = instruction.block();
                let ways =
                    self.after_success(instruction).map_or(from.successors(), |way| vec![way]);
                ways.into_iter().for_each(|to| self.follow(from, to));
            }
        }
    }

    /// A launch that fails issues no download.
    fn after_success(&self, branch: Instruction) -> Option<Block> {
        (branch.block() == self.origin.block()).then(|| after_success(branch, self.origin))?
    }

    fn is_worth_going_on(&self, at: Instruction) -> bool {
        self.sinker.before_work.contains(&at) || self.sinker.host.is_forced
    }

    fn pass(&mut self, instruction: Instruction) -> Result<(), Stop> {
        if matches!(instruction.opcode(), Opcode::Return | Opcode::Resume) {
            return Err(Cause::End.at(instruction));
        }
        if !self.sinker.host.afford(1) {
            return Err(Cause::Limit.at(instruction));
        }
        if self.sinker.issuable.contains(&instruction) && self.is_worth_going_on(instruction) {
            self.window.followers.push(instruction);
            return Ok(());
        }
        let host = self.sinker.host;
        // A branch skips a loop over the data only if the data is empty, so work on that path does
        // not count.
        if let Some(guarded) = guarded_loop(&self.sinker.forest, instruction)
            .filter(|_| self.after_success(instruction).is_none())
        {
            for effect in self.sinker.instructions(guarded).map(|each| host.effect(each)) {
                self.footprint.suspects(host, &effect.accesses.iter().collect::<Vec<_>>())?;
            }
        }
        let effect = host.effect(instruction);
        self.clear(InsertPoint::Before(instruction), instruction, std::slice::from_ref(&effect))?;
        self.window.work.extend(effect.work);
        Ok(())
    }

    /// Lets the transfer stay in flight during some effects, which begin at `point`.
    fn clear(
        &mut self,
        point: InsertPoint,
        sure: Instruction,
        effects: &[Rc<Effect>],
    ) -> Result<(), Stop> {
        let host = self.sinker.host;
        if let Some(barrier) = effects.iter().find_map(|effect| effect.barrier.clone()) {
            return Err(barrier);
        }
        if !host.afford(effects.len()) {
            return Err(Cause::Limit.at(point.next()));
        }
        let accesses: Vec<&HostAccess> =
            effects.iter().flat_map(|effect| &effect.accesses).collect();
        let suspects = self.footprint.suspects(host, &accesses)?;
        let calls = library_calls(effects);
        if !calls.is_empty() && !self.is_worth_going_on(point.next()) {
            return Err(Cause::UnknownCall.at(point.next()));
        }
        self.test(point, sure, &accesses, &suspects)?;
        self.window.library_calls.extend(calls.into_iter().map(|call| (point, call)));
        Ok(())
    }

    fn test(
        &mut self,
        point: InsertPoint,
        sure: Instruction,
        accesses: &[&HostAccess],
        suspects: &[Suspect],
    ) -> Result<(), Stop> {
        let host = self.sinker.host;
        let Some(first) = suspects.first() else { return Ok(()) };
        if !self.is_worth_going_on(point.next()) || self.window.tests.len() >= limits::TESTS {
            return Err(first.stop());
        }
        if !host.afford(limits::TEST_STEPS) {
            return Err(Cause::Limit.at(point.next()));
        }
        let mut builder = FormulaBuilder::new(host, point, accesses, sure);
        suspects.iter().try_for_each(|suspect| suspect.test(&mut builder))?;
        self.window.tests.push((point, builder.finish().map_err(|_| first.stop())?));
        Ok(())
    }

    fn follow(&mut self, from: Block, to: Block) {
        let forest = &self.sinker.forest;
        match forest.headed_by(to) {
            _ if self.within.is_some_and(|within| !forest.contains(within, to)) => {
                self.exits.push((from, to))
            }
            Some(inner) if !forest.contains(inner, from) && has_plain_entry(forest, inner) => {
                if self.entered.insert(inner) {
                    self.enter(inner);
                }
            }
            _ => self.visit(to),
        }
    }

    fn visit(&mut self, block: Block) {
        if self.visited.insert(block) {
            self.pending.push(block.start());
        }
    }

    fn enter(&mut self, entered: Loop) {
        let (sinker, point) = (self.sinker, InsertPoint::Entering(entered));
        let effects: Vec<Rc<Effect>> =
            sinker.instructions(entered).map(|each| sinker.host.effect(each)).collect();
        let inner_work = effects.iter().filter_map(|effect| effect.work).max();
        let Err(stop) = self.clear(point, entered.header().terminator(), &effects) else {
            self.window
                .work
                .extend(inner_work.or(sinker.host.is_long(entered).then_some(Work::Loop)));
            sinker.forest.exits(entered).for_each(|(from, to)| self.follow(from, to));
            return;
        };

        // Tests and waits inside an outer loop cost little, if they let some of its work overlap.
        let holds_origin = sinker.forest.contains(entered, self.origin.block());
        let is_outer = inner_work.is_some() || !sinker.forest.children(Some(entered)).is_empty();
        let mut inside = Walk::new(sinker, self.footprint, self.origin, Some(entered));
        if is_outer && !holds_origin {
            inside.visit(entered.header());
            inside.run();
        }
        if inside.window.work.is_empty() {
            return self.window.waits.push((point, stop));
        }
        self.window.waits.extend(inside.window.waits);
        self.window.tests.extend(inside.window.tests);
        self.window.library_calls.extend(inside.window.library_calls);
        self.window.followers.extend(inside.window.followers);
        self.window.work.extend(inside.window.work);
        inside.exits.into_iter().for_each(|(from, to)| self.follow(from, to));
    }
}

/// The loop that a branch enters or skips.
fn guarded_loop(forest: &LoopForest, branch: Instruction) -> Option<Loop> {
    branch.branch_condition()?;
    let (from, ways) = (branch.block(), branch.block().successors());
    let with_next = |block: Block| {
        [vec![block], Some(block.successors()).filter(|next| next.len() == 1).unwrap_or_default()]
            .concat()
    };
    [(ways[0], ways[1]), (ways[1], ways[0])].into_iter().find_map(|(inwards, around)| {
        let entered = with_next(inwards)
            .into_iter()
            .find_map(|block| forest.headed_by(block))
            .filter(|&each| !forest.contains(each, from))?;
        forest
            .exits(entered)
            .flat_map(|(_, to)| with_next(to))
            .any(|after| after == around)
            .then_some(entered)
    })
}

/// Whether code can be put on the edges into a loop.
pub fn has_plain_entry(forest: &LoopForest, of: Loop) -> bool {
    let mut outside =
        of.header().predecessors().into_iter().filter(|&from| !forest.contains(of, from));
    !of.header().is_landing_pad() && outside.all(Block::has_splittable_edges)
}

impl Window {
    /// The window of a transfer that is waited for where the original was.
    pub fn closed(offload: &Offload, stop: Option<Stop>) -> Self {
        let after = offload.call.next().filter(|_| offload.kind != OffloadKind::Launch);
        let stop = stop.unwrap_or(Cause::Launch.at(offload.call));
        Self {
            waits: Vec::from_iter(after.map(|next| (InsertPoint::Before(next), stop))),
            ..Self::default()
        }
    }
}
