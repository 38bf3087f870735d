//! Checks that the tables of row pointers can be read as a whole, before the SCoP.

use super::members::{Member, Target};
use crate::loops::model::domains::Places;
use crate::loops::rejection::{Reason, Result};

/// The program compares all rows that the model may use. So each must be loaded whenever the model
/// says, and from a table that stays as it is.
pub fn check(places: &Places, members: &[Member]) -> Result<()> {
    for member in members {
        let (Target::Rows(table), Some(row)) = (member.target, &member.row) else { continue };
        let is_written =
            members.iter().any(|other| other.target == Target::Base(table) && other.writes());
        if is_written || !places.is_unguarded(row.load) {
            return Err(Reason::VariantBase.at(row.load));
        }
    }
    Ok(())
}
