//! What the host must announce before one step, so that it finds its data as the original would.

use super::flow::{Action, FlowStep};
use super::frees::{self, Free};
use super::kept::ResidentSections;
use super::rows::Rows;
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::transfers::bounds::{Formula, FormulaBuilder, InsertPoint};
use crate::transfers::host::{AccessSize, DataUse, Host, HostAccess, LibraryCall, library_calls};
use crate::transfers::limits;

/// In the order of `Use` in `runtime/residency.h`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessMode {
    Read,
    Write,
    /// A write of every byte, which needs no download first.
    Overwrite,
    MaybeFree,
    Free,
}

pub struct AnnouncedAccess {
    pub how: AccessMode,
    /// An address and a length. Without them, it is anywhere in the sections.
    pub bytes: Option<(Value, Value)>,
    pub sections: u64,
}

#[derive(Default)]
pub struct Guard {
    /// The ranges of a loop or a call, with the sections that they may meet.
    pub ranges: Option<(Formula, u64)>,
    pub accesses: Vec<AnnouncedAccess>,
    pub rows: Option<Rows>,
    pub frees: Vec<Free>,
    /// All arrays are released unless each of these streams is on a file.
    pub streams: Vec<Value>,
    /// All arrays are released unless each of these passes the test in `runtime/hooks.h`.
    pub library_calls: Vec<LibraryCall>,
    /// All arrays but the sheltered ones leave.
    pub calls_unknown: bool,
    pub described: Vec<(Value, DataUse)>,
    /// The instructions of a loop before which all arrays are released.
    pub releases: Vec<Instruction>,
    /// The blocks of callees that release all arrays, on their way to an exit.
    pub exits: Vec<Block>,
    /// One of the accesses that need the guard, for remarks.
    pub cause: Option<Instruction>,
}

impl Guard {
    /// `None` if all arrays must be released instead.
    pub fn of(host: &Host, kept: &ResidentSections, step: &FlowStep) -> Option<Self> {
        if let InsertPoint::Before(end) = step.point {
            if matches!(step.action, Action::Return) || host.matching_save(end).is_some() {
                return Some(Self { frees: frees::of_frame(host, kept, end)?, ..Self::default() });
            }
            if let Some(frees) = frees::at(host, kept, end).filter(|_| step.unknown().is_none()) {
                return Some(Self { frees, ..Self::default() });
            }
        }
        let (accesses, suspects) = (accesses_of(step), suspects_of(host, kept, step));
        let cause = suspects.first().map(|(access, _)| access.origin());
        let guard = match step.point {
            _ if suspects.is_empty() => Self::default(),
            InsertPoint::Before(instruction) if is_plain(instruction) => {
                Self::exact(host, instruction, suspects)
            }
            _ => Self::bounded(host, step, &accesses, suspects),
        };
        let streams = step.effects().iter().flat_map(|effect| &effect.streams).copied().collect();
        Some(Self {
            streams,
            library_calls: library_calls(step.effects()),
            calls_unknown: step.unknown().is_some(),
            described: step
                .effects()
                .iter()
                .flat_map(|effect| &effect.described)
                .copied()
                .collect(),
            releases: step.inner_barriers.iter().map(|stop| stop.at).collect(),
            exits: step.effects().iter().flat_map(|effect| &effect.exits).copied().collect(),
            cause,
            ..guard
        })
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_none()
            && self.accesses.is_empty()
            && self.rows.is_none()
            && self.frees.is_empty()
            && self.streams.is_empty()
            && self.library_calls.is_empty()
            && !self.calls_unknown
            && self.described.is_empty()
            && self.releases.is_empty()
            && self.exits.is_empty()
    }

    /// The sections that it may update.
    pub fn sections(&self) -> u64 {
        let touched = self
            .accesses
            .iter()
            .chain(self.rows.iter().flat_map(|rows| &rows.rest))
            .map(|touch| touch.sections);
        touched
            .chain(self.ranges.as_ref().map(|&(_, sections)| sections))
            .fold(0, |all, mask| all | mask)
    }

    fn exact(host: &Host, instruction: Instruction, mut suspects: Vec<(&HostAccess, u64)>) -> Self {
        // A copy may overwrite what it reads.
        suspects.sort_by_key(|(access, _)| access.writes);
        let module = host.module();
        let touch = |(access, sections): (&HostAccess, u64)| {
            let length = match (access.extent, instruction.accessed()) {
                (AccessSize::Bytes(_), Some((_, ty))) => {
                    Some(module.integer_type(64).constant(module.store_size_of(ty)))
                }
                (AccessSize::Length(length), _) => Some(length),
                _ => None,
            };
            let pointer = Some(access.pointer.value)
                .filter(|pointer| pointer.ty().address_space() == Some(0));
            AnnouncedAccess {
                how: if access.writes { AccessMode::Overwrite } else { AccessMode::Read },
                bytes: pointer.zip(length),
                sections,
            }
        };
        Self { accesses: suspects.into_iter().map(touch).collect(), ..Self::default() }
    }

    fn bounded(
        host: &Host,
        step: &FlowStep,
        work: &[&HostAccess],
        suspects: Vec<(&HostAccess, u64)>,
    ) -> Self {
        let sure = match step.point {
            InsertPoint::Before(call) => call,
            InsertPoint::Entering(entered) => entered.header().terminator(),
        };
        let mut builder = FormulaBuilder::new(host, step.point, work, sure);
        builder.may_end_early = !step.inner_barriers.is_empty()
            || step
                .effects()
                .iter()
                .any(|effect| effect.unknown.is_some() || !effect.exits.is_empty());
        let is_affordable = host.afford(limits::TEST_STEPS);
        let (mut covered, mut loose): (Vec<_>, Vec<_>) =
            suspects.into_iter().partition(|&(access, _)| {
                is_affordable && how(access) != AccessMode::MaybeFree && builder.cover(access, true)
            });
        let formula = builder
            .finish()
            .ok()
            .filter(|formula| !covered.is_empty() && formula.ranges.len() <= limits::RANGES);
        if formula.is_none() {
            loose.append(&mut covered);
        }
        Self {
            ranges: formula.map(|formula| (formula, union(&covered, None))),
            accesses: anywhere(&loose),
            ..Self::default()
        }
    }

    /// The accesses of a step, with no bounds.
    pub fn anywhere(host: &Host, kept: &ResidentSections, step: &FlowStep) -> Vec<AnnouncedAccess> {
        anywhere(&suspects_of(host, kept, step))
    }

    /// Itself, and those inside its loop.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        [self]
            .into_iter()
            .chain(self.rows.iter().flat_map(|rows| &rows.guards).map(|(_, guard)| guard))
    }
}

fn accesses_of(step: &FlowStep) -> Vec<&HostAccess> {
    step.effects().iter().flat_map(|effect| &effect.accesses).collect()
}

/// The accesses that may meet a section, each with the mask of those.
fn suspects_of<'s>(
    host: &Host,
    kept: &ResidentSections,
    step: &'s FlowStep,
) -> Vec<(&'s HostAccess, u64)> {
    let known = accesses_of(step).into_iter().filter(|access| !access.is_unknown_code());
    let masks = known.map(|access| (access, kept.mask(host, &access.objects, access.writes)));
    masks.filter(|&(_, mask)| mask != 0).collect()
}

fn union(suspects: &[(&HostAccess, u64)], only: Option<AccessMode>) -> u64 {
    let chosen = suspects.iter().filter(|(access, _)| only.is_none_or(|only| how(access) == only));
    chosen.fold(0, |all, (_, mask)| all | mask)
}

fn anywhere(suspects: &[(&HostAccess, u64)]) -> Vec<AnnouncedAccess> {
    let modes = [AccessMode::Read, AccessMode::Write, AccessMode::MaybeFree].into_iter();
    let all =
        modes.map(|how| AnnouncedAccess { how, bytes: None, sections: union(suspects, Some(how)) });
    all.filter(|access| access.sections != 0).collect()
}

/// Whether an instruction accesses exactly the bytes that its operands give.
fn is_plain(instruction: Instruction) -> bool {
    matches!(instruction.opcode(), Opcode::Load | Opcode::Store)
        || instruction.block_length().is_some()
}

/// A `free` or a lifetime marker appears as a write with no bounds.
fn how(access: &HostAccess) -> AccessMode {
    match (access.writes, access.extent) {
        (false, _) => AccessMode::Read,
        (true, AccessSize::Unbounded) => AccessMode::MaybeFree,
        (true, _) => AccessMode::Write,
    }
}
