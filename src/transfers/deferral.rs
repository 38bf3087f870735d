//! flang optimizes the host's module twice: before it compiles for the devices, and after. Only the
//! second run has the kernels' records, so the pass works then.
//!
//! In between, LLVM would merge the stores to the offload arrays into vectors, and hide their values.
//! So the first run makes them volatile, and the second takes that back.

use super::host::Host;
use super::libomptarget::{self, OffloadKind};
use super::offload;
use crate::access_summaries::has_device_images;
use crate::analysis::pointer_uses::{PointerUses, UseKind};
use crate::llvm::{Analyses, Module};

const HELD: &str = "ferrite-held";

pub fn is_too_early(module: Module) -> bool {
    module.is_from_flang() && !has_device_images(module)
}

/// Each returns whether it has changed anything.
pub fn hold_stores(any: Analyses) -> bool {
    let mut stores = Vec::new();
    for analyses in
        libomptarget::callers(any.function.module()).into_iter().map(|each| any.of(each))
    {
        for offload in offload::recover_all(&Host::new(analyses, false))
            .into_iter()
            .filter_map(|(_, each)| each.ok())
        {
            let block = (offload.kind == OffloadKind::Launch).then(|| offload.call.operand(5));
            let slots = [offload.bases, offload.pointers, offload.sizes].into_iter().chain(block);
            let uses = slots
                .filter(|slot| !slot.is_constant())
                .filter_map(|slot| PointerUses::of(analyses, slot));
            stores.extend(
                uses.flat_map(|all| all.uses)
                    .filter(|each| each.kind == UseKind::Store)
                    .map(|each| each.user),
            );
        }
    }
    for store in &stores {
        store.set_volatile(true);
        store.annotate(HELD);
    }
    !stores.is_empty()
}

pub fn release_stores(any: Analyses) -> bool {
    let mut has_changed = false;
    for function in libomptarget::callers(any.function.module()) {
        for store in function
            .instructions()
            .filter(|each| each.is_volatile_or_atomic() && each.has_annotation(HELD))
        {
            store.set_volatile(false);
            has_changed = true;
        }
        any.of(function).forget();
    }
    has_changed
}
