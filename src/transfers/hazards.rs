//! Whether accesses of the host conflict with a transfer in flight.

use super::bounds::FormulaBuilder;
use super::host::{AccessSize, ContextValue, Host, HostAccess, Objects};
use super::libomptarget::OffloadKind;
use super::limits;
use super::map_type as flag;
use super::offload::Offload;
use super::rejection::{Cause, Stop};
use crate::llvm::{Evolution, EvolutionKind, Value};

/// The host's memory that a transfer reads or writes. `runtime/transfers.c` has the same rule.
pub struct Footprint(Vec<CopiedSection>);

struct CopiedSection {
    entry: usize,
    /// The whole allocations, where a download may also restore attached pointers.
    objects: Objects,
    is_written: bool,
    /// Its start, and its known or assumed length.
    known: Option<(Address, i64)>,
}

/// A base pointer and a constant offset.
type Address = (ContextValue, i64);

impl Footprint {
    pub fn of(host: &Host, offload: &Offload) -> Self {
        let section = |entry, pointers: &[Value], bytes: Option<i64>, is_written| {
            let objects = host.objects(pointers.iter().copied().map(ContextValue::top));
            let known = match pointers {
                &[only] => Some((
                    first_address(host, &ContextValue::top(only)),
                    bytes.unwrap_or(limits::MIN_BYTES / 2),
                )),
                _ => None,
            };
            CopiedSection { entry, objects, is_written, known }
        };
        let mut sections = Vec::new();
        for (index, entry) in offload.entries.iter().enumerate() {
            let bytes = entry.size.exactly().and_then(Value::as_integer);
            if (offload.uploads(entry) || offload.downloads(entry)) && bytes != Some(0) {
                sections.push(section(
                    index,
                    &entry.pointer.values,
                    bytes,
                    offload.downloads(entry),
                ));
            }
            if offload.kind != OffloadKind::End
                && !entry.ty.is_ignored()
                && entry.ty.has(flag::ATTACH | flag::PTR_AND_OBJ)
            {
                sections.push(section(index, &entry.base.values, Some(8), false));
            }
        }
        Self(sections)
    }

    /// The accesses that may alias the transfer, each with an entry that it may overlap. Fails if
    /// one almost certainly overlaps.
    pub fn suspects<'a>(
        &self,
        host: &Host,
        accesses: &[&'a HostAccess],
    ) -> Result<Vec<Suspect<'a>>, Stop> {
        let mut suspects = Vec::new();
        for &access in accesses {
            if !host.afford(1) {
                return Err(Cause::Limit.at(access.origin()));
            }
            let may_clash = |section: &&CopiedSection| {
                (access.writes || section.is_written)
                    && !host.never_alias(&access.objects, &section.objects)
            };
            let clashing: Vec<&CopiedSection> = self.0.iter().filter(may_clash).collect();
            if let Some(section) = clashing.iter().find(|section| section.is_hit_by(host, access)) {
                return Err(Cause::Touches(section.entry).at(access.origin()));
            }
            let is_in_buffer =
                |root| clashing.iter().any(|section| section.objects.roots.contains(root));
            let is_in_buffer = access.objects.roots.iter().any(is_in_buffer);
            suspects.extend(clashing.first().map(|section| Suspect {
                access,
                entry: section.entry,
                is_in_buffer,
            }));
        }
        Ok(suspects)
    }
}

pub struct Suspect<'a> {
    access: &'a HostAccess,
    entry: usize,
    /// Whether it is in the same object as the section, so that the bounds of that object cannot
    /// separate them.
    is_in_buffer: bool,
}

impl Suspect<'_> {
    pub fn stop(&self) -> Stop {
        Cause::MayTouch(self.entry).at(self.access.origin())
    }

    /// Leaves the decision to a test at run time.
    pub fn test(&self, builder: &mut FormulaBuilder) -> Result<(), Stop> {
        if builder.cover(self.access, !self.is_in_buffer) { Ok(()) } else { Err(self.stop()) }
    }
}

impl CopiedSection {
    /// Whether the access almost certainly overlaps. This heuristic only saves a test that would
    /// fail.
    fn is_hit_by(&self, host: &Host, access: &HostAccess) -> bool {
        let Some(((base, start), bytes)) = &self.known else { return false };
        let (other, at) = first_address(host, &access.pointer);
        let is_near = (-limits::MIN_BYTES / 2..*bytes).contains(&at.saturating_sub(*start));
        let is_fixed = access.pointer.base_and_offset(host.module()).0 == other;
        other == *base
            && match access.extent {
                AccessSize::Unbounded => true,
                AccessSize::Bytes(size) if is_fixed => is_near && at.saturating_add(size) > *start,
                _ => is_near && at >= *start,
            }
    }
}

/// The address in the first iteration of every loop, as far as constants give it.
fn first_address(host: &Host, pointer: &ContextValue) -> Address {
    let (mut base, mut offset) = (pointer.clone(), 0_i64);
    for _ in 0..limits::ORIGINS {
        let from_loops = || {
            let instruction =
                base.value.as_instruction().filter(|it| it.ty().address_space().is_some())?;
            let (start, step) = start_of(host, host.around(instruction).evolution(base.value))?;
            (start != base.value).then(|| (base.sibling(start), step))
        };
        let nearer = base
            .strip_offset(host.module())
            .or_else(|| Some((host.forwarded(&base)?, 0)))
            .or_else(from_loops);
        let Some((nearer, step)) = nearer else { break };
        (base, offset) = (nearer, offset.wrapping_add(step));
    }
    (base, offset)
}

fn start_of(host: &Host, evolution: Evolution) -> Option<(Value, i64)> {
    let parts = host.analyses.parts(evolution);
    match (parts.kind, &parts.operands[..]) {
        (EvolutionKind::Leaf, _) => Some((parts.leaf?, 0)),
        (EvolutionKind::Recurrence, &[start, ..]) => start_of(host, start),
        (EvolutionKind::Sum, &[number, rest]) => {
            let (number, (start, offset)) =
                (host.analyses.parts(number).leaf?.as_integer()?, start_of(host, rest)?);
            Some((start, offset.wrapping_add(number)))
        }
        _ => None,
    }
}
