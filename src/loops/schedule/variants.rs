//! Other statements that do the same as a SCoP's own, and may have a better schedule.

use super::{diagonals, search, sinking, splitting};
use crate::loops::model::{Scop, Statement, StatementId, Storage};
use crate::loops::rejection::{Reason, Result};
use crate::loops::verify::verify;
use crate::options::{Feature, Options};

pub struct Variant<'c> {
    pub statements: Vec<Statement<'c>>,
    /// For the remark, if the schedule alone does not show it.
    pub change: Option<&'static str>,
}

pub fn of<'c>(scop: &mut Scop<'c>, options: &Options) -> Result<Vec<Variant<'c>>> {
    let mut variants = Vec::new();
    let mut add = |statements: Option<_>, change| {
        variants.extend(statements.map(|statements| Variant { statements, change }))
    };
    if options.allows(Feature::Fission) {
        add(splitting::split(scop)?, Some("index set split"));
    }
    if options.allows(Feature::Interchange) {
        add(sinking::sink(scop)?, None);
        add(by_rows(scop)?, Some("diagonals turned into rows"));
    }
    Ok(variants)
}

fn by_rows<'c>(scop: &mut Scop<'c>) -> Result<Option<Vec<Statement<'c>>>> {
    // A scalar that lives through a diagonal has no place in a row.
    let lives_long = |storage: &Storage| matches!(storage, Storage::Scalar { private: 1, .. });
    if scop.arrays.iter().any(|array| lives_long(&array.storage)) {
        return Ok(None);
    }
    for candidate in diagonals::straighten(scop) {
        let own = std::mem::replace(&mut scop.statements, candidate);
        let all: Vec<StatementId> = scop.statement_ids().collect();
        let loops = |id: StatementId| &scop.statement(id).loops[..];
        let sunk = match verify(scop, &search::source_order(&loops, &all, &Default::default())) {
            Ok(_) => Some(sinking::sink(scop)?),
            Err(why) if matches!(why.reason, Reason::IllegalSchedule(_)) => None,
            Err(why) => return Err(why),
        };
        let candidate = std::mem::replace(&mut scop.statements, own);
        if let Some(sunk) = sunk {
            return Ok(Some(sunk.unwrap_or(candidate)));
        }
    }
    Ok(None)
}
