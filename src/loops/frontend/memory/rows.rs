//! Checks that row pointers and swapped pointers can be read before the SCoP.

use super::members::{Member, Target};
use crate::loops::frontend::domains::BlockDomains;
use crate::loops::frontend::evolution::{Bytes, Rotation};
use crate::loops::rejection::{Reason, Result};

/// The program compares all rows that the model may use. So each must be loaded whenever the model
/// says, and from a table that stays as it is.
pub fn check(domains: &BlockDomains, members: &[Member]) -> Result<()> {
    for member in members {
        let (table, row) = match (member.target, &member.row) {
            (Target::Rows(table), Some(row)) => (Target::Base(table), row),
            (Target::SwappedRows(first), Some(row)) => (Target::Swapped(first), row),
            _ => continue,
        };
        let is_written = members.iter().any(|other| other.target == table && other.writes());
        if is_written || !domains.is_unguarded(row.load) {
            return Err(Reason::VariantBase.at(row.load));
        }
    }
    Ok(())
}

/// Whether something but a rotation's own writes may change its cells. A write through another base is
/// kept away by a check, or else is among the members of this one.
pub fn is_disturbed(rotation: &Rotation, members: &[Member]) -> bool {
    let disturbs = |member: &Member| {
        let Target::Base(base) = member.target else { return false };
        let known = member.range.as_ref().and_then(|range| {
            Some(Bytes {
                base,
                offset: range.value.0.as_constant()?,
                length: range.value.1.as_constant()?,
            })
        });
        rotation
            .bytes
            .iter()
            .any(|cell| known.map_or(cell.base == base, |known| known.meets(*cell)))
    };
    members
        .iter()
        .filter(|member| member.writes() && !rotation.writes.contains(&member.instruction))
        .any(disturbs)
}
