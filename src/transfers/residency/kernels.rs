//! The launches of a function, with what each may do to its sections.

use std::collections::{HashMap, HashSet};

use super::escapes;
use crate::llvm::{Function, Instruction, Value};
use crate::transfers::eligibility::{self, manages};
use crate::transfers::host::{ContextValue, Host, Objects};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::offload::{self, Entry, Offload};
use crate::transfers::records::{KernelPointer, Record, Records};
use crate::transfers::rejection::TransferRejection;

pub struct Kernel {
    pub offload: Offload,
    /// The entries that the kernel may write through. Without a record, it may write through all.
    pub written: Option<HashSet<usize>>,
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
}

pub fn launches(function: Function) -> impl Iterator<Item = Instruction> {
    function.instructions().filter(|&call| OffloadKind::of(call) == Some(OffloadKind::Launch))
}

/// Each launch that is not managed already.
pub fn all(
    host: &Host,
    records: &Records,
) -> Vec<(Instruction, Result<Kernel, TransferRejection>)> {
    let mut bits = (0..u64::BITS).cycle();
    let mut private = HashMap::new();
    let mut describe = |offload: Offload| {
        eligibility::check(host, &offload)?;
        let written =
            records.for_launch(offload.call).and_then(|record| written(host, &offload, record));
        let section = |entry: usize| {
            let objects = host.objects(
                offload.entries[entry].pointer.values.iter().copied().map(ContextValue::top),
            );
            let is_private = objects.is_listed()
                && objects.roots.iter().all(|&root| {
                    *private.entry(root).or_insert_with(|| escapes::is_private(host, root))
                });
            Section {
                entry,
                bit: bits.next().expect("they cycle"),
                objects,
                may_grow: false,
                is_private,
            }
        };
        let sections = (0..offload.entries.len())
            .filter(|&entry| could_stay(&offload, entry))
            .map(section)
            .collect();
        let idle_attachments = (0..offload.entries.len())
            .filter(|&entry| offload.entries[entry].is_idle_attachment(host))
            .collect();
        Ok(Kernel { offload, written, idle_attachments, sections })
    };
    let recovered = offload::recover_all(host).into_iter();
    recovered
        .filter(|&(call, _)| OffloadKind::of(call) == Some(OffloadKind::Launch) && !manages(call))
        .map(|(call, offload)| (call, offload.and_then(&mut describe)))
        .collect()
}

fn could_stay(offload: &Offload, index: usize) -> bool {
    let entry = &offload.entries[index];
    let is_scalar =
        |size: &Value| size.as_integer().is_some_and(|size| size <= limits::SCALAR_BYTES);
    offload.stands_alone(index)
        && !entry.ty.has(flag::ALWAYS | flag::CLOSE | flag::PRESENT)
        && !entry.size.values.iter().all(is_scalar)
}

fn written(host: &Host, offload: &Offload, record: &Record) -> Option<HashSet<usize>> {
    let entries = &offload.entries;
    let passed: Vec<usize> =
        (0..entries.len()).filter(|&index| entries[index].ty.has(flag::TARGET_PARAM)).collect();
    // The runtime adds a first parameter of its own.
    (passed.len() + 1 == record.parameters).then_some(())?;
    let entry_of = |parameter: usize| passed.get(parameter.checked_sub(1)?).copied();
    let base = |entry: &Entry| {
        Some(ContextValue::top(entry.base.exactly()?).base_and_offset(host.module()))
    };
    let mut written = HashSet::new();
    for &given in &record.written {
        match given {
            KernelPointer::Parameter(parameter) => written.extend([entry_of(parameter)?]),
            KernelPointer::Field(parameter, offset) => {
                let (anchor, start) = base(&entries[entry_of(parameter)?])?;
                let field = Some((anchor, start.checked_add(offset.into())?));
                let attaches = |&index: &usize| {
                    let ty = entries[index].ty;
                    (ty.has(flag::ATTACH) || ty.is_capture()) && base(&entries[index]) == field
                };
                let mut attachments = (0..entries.len()).filter(attaches).peekable();
                attachments.peek()?;
                written.extend(attachments);
            }
        }
    }
    Some(written)
}

impl Kernel {
    pub fn entry(&self, section: &Section) -> &Entry {
        &self.offload.entries[section.entry]
    }

    pub fn writes_through(&self, entry: usize) -> bool {
        self.written.as_ref().is_none_or(|written| written.contains(&entry))
    }

    /// Whether it writes through an entry with this section's pointer. At run time, other entries
    /// may alias the section too.
    pub fn changes(&self, section: &Section) -> bool {
        let pointer = &self.entry(section).pointer.values;
        let mut entries = self.offload.entries.iter().enumerate();
        entries.any(|(index, entry)| self.writes_through(index) && entry.pointer.values == *pointer)
    }
}
