//! Moves the issue up, to before the host work that precedes a transfer.
//!
//! Before each piece of work there is an attempt: a copy of the instructions that compute the
//! arguments, and a run-time test of the accesses that may alias. The first attempt that passes
//! issues the transfer. If none does, it is issued where it was.

mod launch;
mod path;

use std::collections::HashMap;
use std::rc::Rc;

use super::bounds::{Formula, FormulaBuilder, InsertPoint, NodeId};
use super::hazards::Footprint;
use super::host::{Effect, Host, HostAccess, LibraryCall, ReachingValues, Work, library_calls};
use super::libomptarget::OffloadKind;
use super::limits;
use super::offload::Offload;
use super::rejection::{Cause, Stop};
use crate::llvm::{Instruction, Value};

pub struct Rise {
    /// What is issued. Of a launch, that is only some of the entries.
    pub offload: Offload,
    /// From the latest to the earliest.
    pub attempts: Vec<Attempt>,
    pub stop: Stop,
}

pub struct Attempt {
    pub before: Instruction,
    pub formula: Formula,
    /// Outcomes of branches, from the first, without which the transfer would not run.
    pub conditions: Vec<(NodeId, bool)>,
    /// The same branches, from the last.
    pub branches: Vec<(Instruction, bool)>,
    /// The known library calls between here and the transfer. Each must pass its run-time test.
    pub library_calls: Vec<LibraryCall>,
    /// The transfers between here and this one. They must have been issued already.
    pub overtaken: Vec<Instruction>,
    pub location: NodeId,
    pub device: NodeId,
    pub names: NodeId,
    /// The base, the pointer and the size of each entry that is not ignored.
    pub entries: Vec<Option<[NodeId; 3]>>,
    pub work: Vec<Work>,
}

/// What lies between a place and the transfer.
#[derive(Default)]
struct Passed {
    effects: Vec<Rc<Effect>>,
    branches: Vec<(Instruction, bool)>,
    overtaken: Vec<Instruction>,
    work: Vec<Work>,
    /// What blocked a path that was not chosen.
    avoided: Option<Stop>,
}

struct Riser<'r> {
    host: &'r Host,
    offload: &'r Offload,
    footprint: Footprint,
    /// Entries that stay with the launch, and that need a run-time test for overlap with the
    /// others.
    reserved: Vec<launch::Reserved>,
    earlier: &'r HashMap<Instruction, Rise>,
}

impl Rise {
    /// `earlier` has the rises of the transfers that dominate this one.
    pub fn of(host: &Host, offload: &Offload, earlier: &HashMap<Instruction, Rise>) -> Self {
        let climb = |offload: Offload, reserved| {
            let footprint = Footprint::of(host, &offload);
            let mut attempts = Vec::new();
            let stop = Riser { host, offload: &offload, footprint, reserved, earlier }
                .climb(&mut attempts);
            Self { offload, attempts, stop }
        };
        match offload.kind {
            OffloadKind::Launch => launch::best_rise(host, offload, climb),
            _ => climb(offload.clone(), Vec::new()),
        }
    }
}

impl Riser<'_> {
    fn climb(&self, attempts: &mut Vec<Attempt>) -> Stop {
        let (mut passed, mut at) = (Passed::default(), self.offload.call);
        loop {
            let known_work = passed.work.len();
            let outcome = self.step(at, &mut passed).and_then(|above| {
                at = above;
                if passed.work.len() > known_work {
                    attempts.push(self.attempt(at, &passed)?);
                }
                // The earliest attempts can gain the most.
                attempts.drain(..attempts.len().saturating_sub(limits::ATTEMPTS));
                Ok(())
            });
            if let Err(stop) = outcome {
                return passed.avoided.filter(|_| attempts.is_empty()).unwrap_or(stop);
            }
        }
    }

    /// Passes the instruction above, or all between a block and an earlier one.
    fn step(&self, at: Instruction, passed: &mut Passed) -> Result<Instruction, Stop> {
        let host = self.host;
        if at != at.block().start() {
            let above = at.previous().expect("it is not the first");
            match self.earlier.get(&above) {
                Some(rise)
                    if rise.offload.kind != OffloadKind::Launch
                        && !rise.attempts.is_empty()
                        && passed.overtaken.len() < limits::OVERTAKEN =>
                {
                    passed.overtaken.push(above)
                }
                _ => passed.work.extend(self.absorb(above, &mut passed.effects)?),
            }
            return Ok(above);
        }
        let mut first_stop = None;
        for path in path::all_into(host, at.block()) {
            match path.and_then(|path| self.follow(&path, passed)) {
                Ok(branch) => {
                    passed.avoided = passed.avoided.take().or(first_stop);
                    return Ok(branch);
                }
                Err(stop) => first_stop = first_stop.or(Some(stop)),
            }
        }
        Err(first_stop.expect("there is a path, or a reason why not"))
    }

    /// Changes `passed` only if all of the path can be passed.
    fn follow(&self, path: &path::Path, passed: &mut Passed) -> Result<Instruction, Stop> {
        let (mut calls, mut effects) = (Vec::new(), Vec::new());
        for instruction in
            path.blocks.iter().flat_map(|block| block.instructions()).chain([path.branch])
        {
            calls.extend(self.absorb(instruction, &mut effects)?);
        }
        let loops = path.loops.iter().filter(|&&each| self.host.is_long(each)).map(|_| Work::Loop);
        passed.work.extend(if calls.is_empty() { loops.collect() } else { calls });
        passed.effects.extend(effects);
        passed.branches.extend(path.outcome.map(|outcome| (path.branch, outcome)));
        Ok(path.branch)
    }

    fn absorb(
        &self,
        instruction: Instruction,
        effects: &mut Vec<Rc<Effect>>,
    ) -> Result<Option<Work>, Stop> {
        let effect = self.host.effect(instruction);
        effect.barrier.clone().map_or(Ok(()), Err)?;
        if effect.may_not_end {
            return Err(Cause::MayNotReach.at(instruction));
        }
        if !self.host.afford(1) {
            return Err(Cause::Limit.at(instruction));
        }
        self.footprint.suspects(self.host, &effect.accesses.iter().collect::<Vec<_>>())?;
        effects.push(effect.clone());
        Ok(effect.work)
    }

    fn attempt(&self, before: Instruction, passed: &Passed) -> Result<Attempt, Stop> {
        let (host, offload) = (self.host, self.offload);
        let is_ready = |other: &Instruction| {
            self.earlier[other].attempts.iter().any(|attempt| attempt.before == before)
        };
        if let Some(&other) = passed.overtaken.iter().find(|other| !is_ready(other)) {
            return Err(Cause::Transfer.at(other));
        }
        let accesses: Vec<&HostAccess> =
            passed.effects.iter().flat_map(|effect| &effect.accesses).collect();
        let suspects = self.footprint.suspects(host, &accesses)?;
        let mut builder =
            FormulaBuilder::new(host, InsertPoint::Before(before), &accesses, offload.call);

        let mut conditions = Vec::new();
        for &(branch, outcome) in passed.branches.iter().rev() {
            let condition = branch.branch_condition().expect("the branch has two ways");
            conditions.push((
                builder.condition(condition, branch).map_err(|_| Cause::MayNotReach.at(branch))?,
                outcome,
            ));
        }
        let mut argument =
            |value: Value, entry| builder.value(value).map_err(|at| Cause::Argument(entry).at(at));
        let location = argument(offload.location, None)?;
        let (device, names) = (argument(offload.device, None)?, argument(offload.names, None)?);
        let mut cell = |contents: &ReachingValues, entry| {
            let blamed = contents.stores.first().copied().unwrap_or(offload.call);
            argument(contents.exactly().ok_or(Cause::Argument(entry).at(blamed))?, entry)
        };
        let mut entries = Vec::new();
        for (index, entry) in offload.entries.iter().enumerate() {
            let index = Some(index);
            entries.push(match entry.ty.is_ignored() {
                true => None,
                false => Some([
                    cell(&entry.base, index)?,
                    cell(&entry.pointer, index)?,
                    cell(&entry.size, index)?,
                ]),
            });
        }
        let reserved = self
            .reserved
            .iter()
            .map(|(pointer, size)| Ok((cell(pointer, None)?, cell(size, None)?)));
        for (pointer, size) in reserved.collect::<Result<Vec<_>, Stop>>()? {
            builder.reserve(pointer, size);
        }
        suspects.iter().try_for_each(|suspect| suspect.test(&mut builder))?;
        let formula = builder.finish().map_err(|write| Cause::Argument(None).at(write))?;
        let (overtaken, work) = (passed.overtaken.clone(), passed.work.clone());
        Ok(Attempt {
            before,
            formula,
            conditions,
            library_calls: library_calls(&passed.effects),
            branches: passed.branches.clone(),
            overtaken,
            location,
            device,
            names,
            entries,
            work,
        })
    }
}
