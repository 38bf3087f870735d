//! The launches and data directives of a function, with what each may do to its sections.

use super::guests::Scope;
use super::usage::Usage;
use crate::llvm::{Instruction, Opcode, Value};
use crate::transfers::eligibility::{self, manages};
use crate::transfers::host::{ContextValue, Host, Objects, is_main};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::offload::{self, Entry, Offload};
use crate::transfers::records::Records;
use crate::transfers::rejection::TransferRejection;

/// In a mask of sections, all those that other functions may reach.
pub const REACHABLE: u64 = 1 << 63;

pub struct Construct {
    pub offload: Offload,
    /// Without a record of its kernel, a launch may read and write through all entries.
    pub usage: Option<Usage>,
    pub idle_attachments: Vec<usize>,
    /// The sections that could stay on the device. `regions` keeps the profitable ones.
    pub sections: Vec<Section>,
}

pub struct Section {
    pub entry: usize,
    /// Its bit in a mask of sections. In a large function, several share one.
    pub bit: u32,
    pub objects: Objects,
    /// Whether another launch may map a little more of the same array.
    pub may_grow: bool,
    /// Whether it is in a variable or an allocation whose address no other code has.
    pub is_private: bool,
    /// Whether it may also stay across unknown code. That may jump out of the function, so its
    /// address must not come to be used again then.
    pub is_sheltered: bool,
    /// See [`directives::is_sealed`](super::directives::is_sealed).
    pub is_sealed: bool,
}

/// Each construct that is not managed already.
pub fn all(
    host: &Host,
    records: &Records,
    scope: &Scope,
) -> Vec<(Instruction, Result<Construct, TransferRejection>)> {
    let function = host.analyses.function;
    let mut bits = (0..REACHABLE.ilog2()).cycle();
    let is_jumped_to = function.instructions().any(|call| call.is_call() && call.returns_twice());
    let is_sheltered = |&root: &Value| {
        let is_slot = root.as_instruction().is_some_and(|it| it.opcode() == Opcode::Alloca);
        scope.hides(host, root) && !is_jumped_to && (!is_slot || is_main(function))
    };
    let mut describe = |offload: Offload| {
        eligibility::check(host, &offload)?;
        let usage = match offload.kind {
            OffloadKind::Launch => records
                .for_launch(offload.call)
                .and_then(|record| Usage::of(host, &offload, record)),
            _ => Some(Usage::default()),
        };
        let section = |entry: usize| {
            let objects = objects_of(host, &offload.entries[entry]);
            let is_private =
                objects.is_listed() && objects.roots.iter().all(|&root| host.is_private(root));
            Section {
                entry,
                bit: bits.next().expect("they cycle"),
                may_grow: false,
                is_private,
                is_sheltered: is_private && objects.roots.iter().all(is_sheltered),
                is_sealed: false,
                objects,
            }
        };
        let sections = (0..offload.entries.len())
            .filter(|&entry| could_stay(&offload, entry))
            .map(section)
            .collect();
        let idle_attachments = (0..offload.entries.len())
            .filter(|&entry| offload.entries[entry].is_idle_attachment(host))
            .collect();
        Ok(Construct { offload, usage, idle_attachments, sections })
    };
    let recovered = offload::recover_all(host).into_iter();
    recovered
        .filter(|&(call, _)| !manages(call))
        .map(|(call, offload)| (call, offload.and_then(&mut describe)))
        .collect()
}

pub fn objects_of(host: &Host, entry: &Entry) -> Objects {
    host.objects(entry.pointer.values.iter().copied().map(ContextValue::top))
}

fn could_stay(offload: &Offload, index: usize) -> bool {
    let entry = &offload.entries[index];
    offload.kind != OffloadKind::Update
        && (offload.stands_alone(index) || entry.is_pointee())
        && !entry.ty.has(flag::ALWAYS | flag::CLOSE | flag::PRESENT)
        && !is_scalar(entry)
}

pub fn is_scalar(entry: &Entry) -> bool {
    entry
        .size
        .values
        .iter()
        .all(|size| size.as_integer().is_some_and(|size| size <= limits::SCALAR_BYTES))
}

impl Construct {
    pub fn is_launch(&self) -> bool {
        self.offload.kind == OffloadKind::Launch
    }

    pub fn entry(&self, section: &Section) -> &Entry {
        &self.offload.entries[section.entry]
    }

    pub fn writes_through(&self, entry: usize) -> bool {
        self.usage.as_ref().is_none_or(|usage| usage.written.contains(&entry))
    }

    /// Whether it writes through an entry with this section's pointer. At run time, other entries
    /// may alias the section too.
    pub fn changes(&self, section: &Section) -> bool {
        let pointer = &self.entry(section).pointer.values;
        let mut entries = self.offload.entries.iter().enumerate();
        entries.any(|(index, entry)| self.writes_through(index) && entry.pointer.values == *pointer)
    }

    pub fn is_unread(&self, section: &Section) -> bool {
        self.usage.as_ref().is_some_and(|usage| usage.unread.contains(&section.entry))
    }

    pub fn overwrites(&self, section: &Section) -> bool {
        self.usage.as_ref().is_some_and(|usage| usage.overwritten.contains_key(&section.entry))
    }
}
