//! Recipes: each proposes transformations that suit some nests. `check` says whether they are legal.

mod base;
mod blocking;
mod diagonals;
pub mod fusion;
mod index_sets;
pub mod kinds;
mod sinking;
mod skewing;
mod storage;
pub mod threads;
pub mod time_tiling;

pub use base::Base;

use super::changes::Change;
use super::setting::Setting;
use crate::loops::ir::Schedule;
use crate::loops::rejection::Result;
use crate::loops::transform;
use crate::options::Feature;

/// The nest with its sums in their elements, where they are only copied there. That spares a kernel
/// their expansion.
pub fn simplified(setting: &Setting, source: &Schedule) -> Result<Base> {
    let is_deep = source.leaves().iter().any(|leaf| leaf.bands().count() > 2);
    let mapped = if is_deep {
        storage::scalars_to_elements(setting, source, storage::Scalars::Copied)?
    } else {
        None
    };
    Ok(Base { schedule: mapped.unwrap_or_else(|| source.clone()), changes: Vec::new() })
}

/// The other bases of a nest.
pub fn bases(setting: &Setting, own: &Base) -> Result<Vec<Base>> {
    let mut bases = Vec::new();
    if setting.allows(Feature::Fission) {
        bases.extend(own.then(setting, index_sets::split, Some(Change::IndexSetSplit))?);
    }
    if setting.allows(Feature::Fission) && setting.allows(Feature::Expansion) {
        bases.extend(own.then(setting, spilled, None)?);
    }
    if setting.allows(Feature::Expansion) {
        bases.extend(own.then(setting, storage::expand_rows, Some(Change::ArrayExpanded))?);
    }
    if setting.allows(Feature::Interchange) {
        bases.extend(own.then(setting, skewing::skew, Some(Change::Skewed))?);
    }
    bases.extend(with_locality(setting, own)?);

    let mapped = storage::scalars_to_elements(setting, &own.schedule, storage::Scalars::All)?;
    let mut factorizations =
        vec![Base { schedule: mapped.unwrap_or_else(|| own.schedule.clone()), ..own.clone() }];
    if setting.allows(Feature::Interchange) {
        factorizations.extend(factorizations[0].then(
            setting,
            diagonals::straighten,
            Some(Change::DiagonalsToRows),
        )?);
        bases.extend(factorizations[1..].iter().cloned());
    }
    for base in factorizations {
        if setting.allows(Feature::Interchange) {
            bases.extend(base.then(setting, sinking::sink, None)?);
        }
        if setting.allows(Feature::Tiling) && setting.allows(Feature::Fission) {
            for recipe in [blocking::block, blocking::block_inner] {
                bases.extend(base.then(setting, recipe, Some(Change::Blocked))?);
            }
        }
    }
    Ok(bases)
}

/// A base with its inner loops fused, and both with their temporaries contracted.
pub fn with_locality(setting: &Setting, own: &Base) -> Result<Vec<Base>> {
    let mut bases = Vec::new();
    if setting.allows(Feature::Fusion) {
        bases.extend(own.then(setting, fusion::inner, Some(Change::Fused))?);
    }
    // Threads could not share a loop around rows that take turns.
    if setting.allows(Feature::Expansion) && !setting.options.threads {
        for base in [own.clone()].into_iter().chain(bases.clone()) {
            bases.extend(base.then(setting, storage::contract, Some(Change::Contracted))?);
        }
    }
    Ok(bases)
}

/// The stores of each body apart, with the costly values that they share kept in scalars.
fn spilled(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let slices = schedule.slices();
    let has_spill = |id| setting.scop.statement(id).body.stores.iter().any(|store| store.is_spill);
    let is_split = slices.iter().all(|slice| slice.stores.len() == 1)
        && !matches!(schedule, Schedule::Storage(..));
    if !is_split || !slices.iter().any(|slice| has_spill(slice.statement)) {
        return Ok(None);
    }
    setting.if_legal(transform::spill(setting.scop, &transform::join_bodies(schedule)))
}
