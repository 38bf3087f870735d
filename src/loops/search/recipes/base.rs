//! A schedule that the search starts from.

use crate::loops::ir::Schedule;
use crate::loops::rejection::Result;
use crate::loops::search::changes::Change;
use crate::loops::search::setting::Setting;

/// It is legal, and has its mappings at its root.
#[derive(Clone)]
pub struct Base {
    pub schedule: Schedule,
    /// For the remark.
    pub changes: Vec<Change>,
}

impl Base {
    pub fn then(
        &self,
        setting: &Setting,
        recipe: fn(&Setting, &Schedule) -> Result<Option<Schedule>>,
        change: Option<Change>,
    ) -> Result<Option<Self>> {
        let mut changes = self.changes.clone();
        changes.extend(change.filter(|change| !self.changes.contains(change)));
        Ok(recipe(setting, &self.schedule)?.map(|schedule| Self { schedule, changes }))
    }
}

/// Transforms the loops below the mappings at a schedule's root.
pub fn below_mappings(schedule: &Schedule, change: impl FnOnce(&Schedule) -> Schedule) -> Schedule {
    match schedule {
        Schedule::Storage(mapping, body) => below_mappings(body, change).under([mapping.clone()]),
        _ => change(schedule),
    }
}
