//! Whether host accesses can matter to a transfer in flight.

use super::bounds::Builder;
use super::host::{Access, Extent, Framed, Host, Objects};
use super::libomptarget::Kind;
use super::limits;
use super::map_type as flag;
use super::offload::Offload;
use super::rejection::{Cause, Stop};
use crate::llvm::{Evolution, EvolutionKind, Value};

/// The host's memory that a transfer reads or writes. `runtime/transfers.c` has the same rule.
pub struct Footprint(Vec<Section>);

struct Section {
    entry: usize,
    /// The whole allocations, where a download may also restore attached pointers.
    objects: Objects,
    is_written: bool,
    /// Where it starts, and how long it is taken to be.
    known: Option<(Address, i64)>,
}

/// Some bytes past a pointer.
type Address = (Framed, i64);

impl Footprint {
    pub fn of(host: &Host, offload: &Offload) -> Self {
        let section = |entry, pointers: &[Value], bytes: Option<i64>, is_written| {
            let objects = host.objects(pointers.iter().copied().map(Framed::top));
            let known = match pointers {
                &[only] => Some((
                    first_address(host, &Framed::top(only)),
                    bytes.unwrap_or(limits::LEAST_BYTES / 2),
                )),
                _ => None,
            };
            Section { entry, objects, is_written, known }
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
            if offload.kind != Kind::End
                && !entry.ty.is_ignored()
                && entry.ty.has(flag::ATTACH | flag::PTR_AND_OBJ)
            {
                sections.push(section(index, &entry.base.values, Some(8), false));
            }
        }
        Self(sections)
    }

    /// The accesses that analysis cannot clear, each with an entry that it may touch. Fails if one
    /// is all but sure to.
    pub fn suspects<'a>(
        &self,
        host: &Host,
        accesses: &[&'a Access],
    ) -> Result<Vec<Suspect<'a>>, Stop> {
        let mut suspects = Vec::new();
        for &access in accesses {
            if !host.afford(1) {
                return Err(Cause::Limit.at(access.origin()));
            }
            let may_clash = |section: &&Section| {
                (access.writes || section.is_written)
                    && !host.are_apart(&access.objects, &section.objects)
            };
            let clashing: Vec<&Section> = self.0.iter().filter(may_clash).collect();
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
    access: &'a Access,
    entry: usize,
    /// Then the bounds of its whole object are of no use.
    is_in_buffer: bool,
}

impl Suspect<'_> {
    pub fn stop(&self) -> Stop {
        Cause::MayTouch(self.entry).at(self.access.origin())
    }

    /// Leaves the decision to a test at run time.
    pub fn test(&self, builder: &mut Builder) -> Result<(), Stop> {
        if builder.cover(self.access, !self.is_in_buffer) { Ok(()) } else { Err(self.stop()) }
    }
}

impl Section {
    /// Only profit depends on this: it spares a test that would fail.
    fn is_hit_by(&self, host: &Host, access: &Access) -> bool {
        let Some(((base, start), bytes)) = &self.known else { return false };
        let (other, at) = first_address(host, &access.pointer);
        let is_near = (-limits::LEAST_BYTES / 2..*bytes).contains(&at.saturating_sub(*start));
        let is_fixed = access.pointer.anchor(host.module()).0 == other;
        other == *base
            && match access.extent {
                Extent::Unbounded => true,
                Extent::Bytes(size) if is_fixed => is_near && at.saturating_add(size) > *start,
                _ => is_near && at >= *start,
            }
    }
}

/// The address in the first iteration of every loop, as far as constants give it.
fn first_address(host: &Host, pointer: &Framed) -> Address {
    let (mut base, mut offset) = (pointer.clone(), 0_i64);
    for _ in 0..limits::ORIGINS {
        let from_loops = || {
            let instruction =
                base.value.as_instruction().filter(|it| it.ty().address_space().is_some())?;
            let (start, step) = start_of(host, host.around(instruction).evolution(base.value))?;
            (start != base.value).then(|| (base.beside(start), step))
        };
        let nearer = base
            .nearer(host.module())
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
