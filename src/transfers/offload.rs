//! Calls of libomptarget, with the entries of their offload arrays.

use super::host::{Host, ReachingValues};
use super::libomptarget::{OffloadKind, entry_point};
use super::limits;
use super::map_type::{self as flag, MapType};
use super::rejection::TransferRejection;
use crate::llvm::{Instruction, Type, Value};

/// The layout of a launch's argument block that this reads.
const LAUNCH_VERSION: i64 = 3;
const LAUNCH_FLAGS_OFFSET: i64 = 64;
const LAUNCH_NOWAIT: i64 = 1;

#[derive(Clone)]
pub struct Offload {
    pub call: Instruction,
    pub kind: OffloadKind,
    pub location: Value,
    pub device: Value,
    pub bases: Value,
    pub pointers: Value,
    pub sizes: Value,
    pub names: Value,
    pub has_mappers: bool,
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    pub base: ReachingValues,
    pub pointer: ReachingValues,
    pub size: ReachingValues,
    pub ty: MapType,
}

/// Recovers each offload call of a function, and tells `host` which stores of addresses only those
/// calls read.
pub fn recover_all(host: &Host) -> Vec<(Instruction, Result<Offload, TransferRejection>)> {
    let analyses = host.analyses;
    let calls = analyses
        .function
        .instructions()
        .filter(|&call| OffloadKind::of(call).is_some() && analyses.is_reachable(call.block()));
    let all: Vec<_> = calls.map(|call| (call, Offload::recover(host, call))).collect();
    let recovered = all.iter().filter_map(|(_, offload)| offload.as_ref().ok());
    // A mapper is the user's code, which may capture the addresses.
    let entries = recovered.filter(|offload| !offload.has_mappers).flat_map(|offload| {
        offload.entries.iter().filter(|entry| !offload.may_pass_host_address(entry))
    });
    for entry in entries {
        host.slots.note_offload_stores(&entry.base.stores, entry.ty.has(flag::ATTACH));
        host.slots.note_offload_stores(&entry.pointer.stores, false);
    }
    all
}

impl Offload {
    fn recover(host: &Host, call: Instruction) -> Result<Self, TransferRejection> {
        let (kind, is_nowait) = entry_point(call).expect("the call is an offload");
        if is_nowait {
            return Err(TransferRejection::Nowait);
        }
        let module = host.module();
        let (address, word) = (module.pointer_type(), module.integer_type(64));
        let read = |array, offset, ty: Type, what| {
            host.contents(array, offset, ty, call).ok_or(TransferRejection::UnknownArrays(what))
        };
        let (count, arrays) = match kind {
            OffloadKind::Launch => launch_arguments(host, call)?,
            _ => (call.operand(2), call.operands().split_off(3)),
        };
        let [bases, pointers, sizes, types, names, mappers] = arrays[..] else {
            unreachable!("there are six arrays")
        };
        let count = count.as_integer().filter(|count| (0..=limits::ENTRIES).contains(count));

        let entry = |index: i64| {
            let flags = module.fold_load(types, 8 * index, word).and_then(Value::as_integer);
            let ty = MapType(flags.ok_or(TransferRejection::UnknownArrays("map types"))?);
            let read = |array, offset, of, what| {
                read(array, offset, of, what)
                    .or_else(|why| ty.has(flag::LITERAL).then(ReachingValues::default).ok_or(why))
            };
            let pointer = read(pointers, 8 * index, address, "pointers")?;
            // The end of a region ignores its bases, which the beginning may have overwritten.
            let base = read(bases, 8 * index, address, "base pointers").or_else(|why| {
                if kind == OffloadKind::End { Ok(pointer.clone()) } else { Err(why) }
            })?;
            let size = read(sizes, 8 * index, word, "sizes")?;
            let is_typed =
                |cell: &ReachingValues, ty| cell.values.iter().all(|value| value.ty() == ty);
            let fits =
                is_typed(&base, address) && is_typed(&pointer, address) && is_typed(&size, word);
            (fits || ty.is_ignored())
                .then_some(Entry { base, pointer, size, ty })
                .ok_or(TransferRejection::UnknownArrays("pointers"))
        };
        let entries =
            (0..count.ok_or(TransferRejection::UnknownArrays("number of entries"))?).map(entry);
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let is_absent = |index| {
            let mapper = host.contents(mappers, 8 * index as i64, address, call);
            mapper.and_then(|mapper| mapper.exactly()).is_some_and(Value::is_null)
        };
        let has_mappers = !mappers.is_null() && !(0..entries.len()).all(is_absent);
        let (location, device) = (call.operand(0), call.operand(1));
        Ok(Self {
            call,
            kind,
            location,
            device,
            bases,
            pointers,
            sizes,
            names,
            has_mappers,
            entries,
        })
    }

    /// Whether another thread can make the call, and what it touches is known.
    pub fn check(&self) -> Result<(), TransferRejection> {
        let has = |flags| self.entries.iter().any(|entry| entry.ty.has(flags));
        let unknown = self.entries.iter().fold(0, |all, entry| all | entry.ty.unknown_flags());
        Err(match self.kind {
            _ if self.has_mappers => TransferRejection::Mapper,
            _ if unknown != 0 => TransferRejection::UnknownFlags(unknown),
            _ if has(flag::NON_CONTIG) => TransferRejection::NonContiguous,
            OffloadKind::Begin | OffloadKind::Launch if has(flag::RETURN_PARAM) => {
                TransferRejection::DevicePointer
            }
            _ => return Ok(()),
        })
    }

    /// Whether the program or its kernel may get an entry's address as it is. A pointer with no
    /// section keeps its value if it finds no mapping.
    fn may_pass_host_address(&self, entry: &Entry) -> bool {
        let is_empty = |size: &Value| size.as_integer() == Some(0);
        entry.ty.has(flag::RETURN_PARAM | flag::LITERAL)
            || self.kind == OffloadKind::Launch
                && (entry.ty.parent().is_none() || entry.is_pointee())
                && entry.size.values.iter().any(is_empty)
    }

    /// The same without idle attachments, which would make the transfer depend on the pointer's
    /// variable.
    pub fn without_idle_attachments(mut self, host: &Host) -> Self {
        for entry in self.entries.iter_mut().filter(|entry| entry.is_idle_attachment(host)) {
            entry.ty = MapType::IGNORED;
        }
        self
    }

    /// Whether an entry is a section that is no struct, no member of one, and no pointer's target.
    pub fn stands_alone(&self, index: usize) -> bool {
        let entry = &self.entries[index];
        entry.is_section()
            && !entry.ty.has(flag::PTR_AND_OBJ)
            && entry.ty.parent().is_none()
            && self.entries.iter().all(|other| other.ty.parent() != Some(index))
    }

    /// Whether an entry is a part of a Fortran descriptor. flang maps that with `always`.
    pub fn is_descriptor(&self, entry: &Entry) -> bool {
        let leads_on = |other: &Entry| other.is_pointee() && other.ty.parent() == entry.ty.parent();
        self.call.block().function().module().is_from_flang()
            && !entry.is_pointee()
            && entry.ty.parent().is_some()
            && self.entries.iter().any(leads_on)
    }

    /// What follows a launch's kernel, as the end of a region around it.
    pub fn download_of_launch(&self) -> Option<Self> {
        let end = Self { kind: OffloadKind::End, ..self.clone() };
        (self.kind == OffloadKind::Launch && end.has_download()).then_some(end)
    }

    pub fn is_download_of_launch(&self) -> bool {
        self.kind == OffloadKind::End && OffloadKind::of(self.call) == Some(OffloadKind::Launch)
    }

    /// Of a launch, only what precedes the kernel counts.
    pub fn uploads(&self, entry: &Entry) -> bool {
        self.kind != OffloadKind::End && entry.ty.has(flag::TO) && entry.is_section()
    }

    pub fn downloads(&self, entry: &Entry) -> bool {
        matches!(self.kind, OffloadKind::End | OffloadKind::Update)
            && entry.ty.has(flag::FROM)
            && entry.is_section()
    }

    /// The entries that may be copied, with their numbers.
    pub fn copies(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let is_copied = |(_, entry): &(usize, &Entry)| self.uploads(entry) || self.downloads(entry);
        self.entries.iter().enumerate().filter(is_copied)
    }

    pub fn has_download(&self) -> bool {
        self.entries.iter().any(|entry| self.downloads(entry))
    }

    pub fn is_surely_small(&self) -> bool {
        let most = |(_, entry): (usize, &Entry)| {
            entry.size.values.iter().try_fold(0, |most, size| Some(size.as_integer()?.max(most)))
        };
        let bytes = self.copies().map(most).try_fold(0_i64, |sum, size| sum.checked_add(size?));
        bytes.is_some_and(|bytes| bytes < limits::MIN_BYTES)
    }

    /// What remarks call it.
    pub fn noun(&self) -> &'static str {
        match (self.entries.iter().any(|entry| self.uploads(entry)), self.has_download()) {
            _ if self.kind == OffloadKind::Launch => "kernel's upload",
            _ if self.is_download_of_launch() => "kernel's download",
            (true, false) => "upload",
            (false, true) => "download",
            _ => "transfer",
        }
    }
}

impl Entry {
    /// Whether it attaches a pointer that is never on a device, and so does nothing.
    pub fn is_idle_attachment(&self, host: &Host) -> bool {
        self.ty.has(flag::ATTACH)
            && self.base.values.iter().all(|&variable| host.is_never_mapped(variable))
    }

    /// Whether it is the section that a mapped pointer or descriptor leads to.
    pub fn is_pointee(&self) -> bool {
        self.is_section() && self.ty.has(flag::PTR_AND_OBJ)
    }

    /// Whether it passes a value that is no pointer.
    pub fn is_number(&self) -> bool {
        self.ty.has(flag::LITERAL)
            && !self.ty.is_capture()
            && self.pointer.values.iter().all(|value| value.ty().address_space().is_none())
    }

    /// Whether `pointer` and `size` give bytes of the host that get a copy on the device.
    pub fn is_section(&self) -> bool {
        !self.ty.is_ignored() && !self.ty.has(flag::ATTACH)
    }
}

/// The number of entries and the six arrays, from a launch's argument block.
fn launch_arguments(
    host: &Host,
    call: Instruction,
) -> Result<(Value, Vec<Value>), TransferRejection> {
    let (module, unknown) = (host.module(), || TransferRejection::UnknownArrays("argument block"));
    let field = |offset, ty: Type| {
        let value =
            host.contents(call.operand(5), offset, ty, call).and_then(|field| field.exactly());
        value.filter(|value| value.ty() == ty).ok_or_else(unknown)
    };
    let number =
        |offset, bits| field(offset, module.integer_type(bits))?.as_integer().ok_or_else(unknown);
    if number(0, 32)? != LAUNCH_VERSION {
        return Err(unknown());
    }
    if number(LAUNCH_FLAGS_OFFSET, 64)? & LAUNCH_NOWAIT != 0 {
        return Err(TransferRejection::Nowait);
    }
    let arrays = (1..=6).map(|index| field(8 * index, module.pointer_type()));
    Ok((field(4, module.integer_type(32))?, arrays.collect::<Result<_, _>>()?))
}
