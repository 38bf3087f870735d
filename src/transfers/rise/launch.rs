//! Chooses the entries of a launch whose upload moves out of it.
//!
//! ```text
//! launch(to: a, from: c);      becomes    begin(to: a); launch(to: a, from: c); end(to: a);
//! ```
//!
//! The launch finds those sections present, and copies nothing for them. The end has the same flags,
//! so it downloads what the launch would have. Sections that stay must not overlap those that move:
//! which of two overlapping entries copies depends on their order.

use super::Rise;
use crate::llvm::Value;
use crate::transfers::host::{ContextValue, Host, ReachingValues};
use crate::transfers::map_type::MapType;
use crate::transfers::offload::{Entry, Offload};

/// A section's pointer and size.
pub type Reserved = (ReachingValues, ReachingValues);

/// Tries to move all uploads, then drops the blocked ones one by one.
pub fn best_rise(
    host: &Host,
    launch: &Offload,
    climb: impl Fn(Offload, Vec<Reserved>) -> Rise,
) -> Rise {
    let entries = &launch.entries;
    let is_empty = |entry: &Entry| entry.size.exactly().and_then(Value::as_integer) == Some(0);
    let has_no_upload =
        |&index: &usize| !launch.uploads(&entries[index]) || is_empty(&entries[index]);
    let mut staying: Vec<usize> = (0..entries.len())
        .filter(|&index| launch.stands_alone(index))
        .filter(has_no_upload)
        .collect();

    let objects =
        |entry: &Entry| host.objects(entry.pointer.values.iter().copied().map(ContextValue::top));
    let try_without = |staying: &[usize]| {
        let mut moved = launch.clone();
        staying.iter().for_each(|&index| moved.entries[index].ty = MapType::IGNORED);
        let mut reserved = Vec::new();
        for entry in staying.iter().map(|&index| &entries[index]).filter(|entry| !is_empty(entry)) {
            let may_overlap = |other: &&Entry| {
                other.is_section() && !host.never_alias(&objects(entry), &objects(other))
            };
            let near: Vec<&Entry> = moved.entries.iter().filter(may_overlap).collect();
            // The run-time test compares with the uploads alone.
            near.iter().all(|other| moved.uploads(other)).then_some(())?;
            reserved
                .extend((!near.is_empty()).then(|| (entry.pointer.clone(), entry.size.clone())));
        }
        Some(climb(moved, reserved))
    };

    let mut rise = try_without(&staying).unwrap_or_else(|| climb(launch.clone(), Vec::new()));
    while let Some(blocked) = rise
        .stop
        .cause
        .entry()
        .filter(|&index| launch.stands_alone(index) && !staying.contains(&index))
    {
        staying.push(blocked);
        let is_better = |other: &Rise| {
            !other.offload.is_surely_small() && other.attempts.len() >= rise.attempts.len()
        };
        // Once a large section can rise, it is not given up for a longer window of the rest.
        let gives_up_little = rise.attempts.is_empty()
            || entries[blocked].size.values.iter().all(|size| size.as_integer().is_some());
        match try_without(&staying).filter(is_better) {
            Some(other) if gives_up_little => rise = other,
            _ => break,
        }
    }
    rise
}
