//! The data regions during which the host's copy of an array is of no use.
//!
//! A kernel in a region overwrites the device's copy, which may be the only one of the host's value.
//! That needs a download first, unless the region is *sealed*.

use super::constructs::{Construct, Section, objects_of};
use super::flow::{FlowStep, LaunchGraph, StepId};
use crate::llvm::Value;
use crate::transfers::host::{ContextValue, Host, ReachingValues};
use crate::transfers::libomptarget::OffloadKind;
use crate::transfers::limits;
use crate::transfers::map_type as flag;
use crate::transfers::offload::Entry;

/// Whether each path from the beginning of a region downloads the section, before anything can read
/// it on the host.
pub fn is_sealed(
    host: &Host,
    flow: &LaunchGraph,
    all: &[Construct],
    id: StepId,
    section: &Section,
) -> bool {
    let (begin, own) = (&all[id].offload, all[id].entry(section));
    let exactly = |cell: &ReachingValues| {
        let forwarded = std::iter::successors(cell.exactly().map(ContextValue::top), |load| {
            host.forwarded(load)
        });
        Some(forwarded.take(limits::ORIGINS).last()?.value)
    };
    let (Some(pointer), Some(size)) = (exactly(&own.pointer), exactly(&own.size)) else {
        return false;
    };
    let downloads = |entry: &Entry| {
        entry.is_section()
            && entry.ty.has(flag::FROM)
            && exactly(&entry.pointer) == Some(pointer)
            && exactly(&entry.size) == Some(size)
    };
    let ends = |id: StepId| {
        all.get(id).is_some_and(|end| {
            end.offload.kind == OffloadKind::End
                && end.offload.device == begin.device
                && end.offload.entries.iter().any(downloads)
        })
    };
    let inside =
        flow.reach(flow.steps[id].forwards(), FlowStep::forwards, |id| !ends(id) && host.afford(1));
    let is_redefined = |value: Value, step: &FlowStep| {
        value.as_instruction().is_some_and(|definition| {
            [definition, definition.block().start()].contains(&step.point.next())
        })
    };
    let leaves_alone = |&id: &StepId| {
        let step = &flow.steps[id];
        if let Some(Construct { offload, .. }) = all.get(id) {
            let copies = |entry: &&Entry| {
                offload.kind != OffloadKind::Launch || entry.ty.has(flag::ALWAYS | flag::PRIVATE)
            };
            let mut copied =
                offload.entries.iter().filter(|entry| !entry.is_number()).filter(copies);
            return offload.device == begin.device
                && copied
                    .all(|entry| host.never_alias(&objects_of(host, entry), &section.objects));
        }
        let mut accesses = step.effects().iter().flat_map(|effect| &effect.accesses);
        step.is_transparent()
            && !step.next.is_empty()
            && step.effects().iter().all(|effect| effect.library_calls.is_empty())
            && ![pointer, size, begin.device].into_iter().any(|value| is_redefined(value, step))
            && accesses.all(|access| host.never_alias(&access.objects, &section.objects))
    };
    begin.kind == OffloadKind::Begin && inside.iter().all(leaves_alone) && host.afford(0)
}
