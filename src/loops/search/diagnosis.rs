//! Says why no schedule of a nest gains: it is good as it is, or something blocks a better one.

use super::cost::tuning::LINE_BYTES;
use super::cost::work::{Stream, Work};
use super::nests::Nests;
use crate::loops::dependences::{Dependence, Kind, PieceId, Sign};
use crate::loops::ir::{LoopId, Scop};
use crate::loops::rejection::{Blocker, Reason};

pub fn reason(scop: &Scop, nests: &Nests, is_meant: impl Fn(LoopId) -> bool) -> Reason {
    let depth = |work: &Work| work.depth();
    let profiles = || {
        let meant = nests.all.iter().filter(|nest| nest.outermost(scop).into_iter().any(&is_meant));
        meant.map(|nest| &nest.original)
    };
    let deepest = profiles().flat_map(|profile| profile.works()).map(depth).max().unwrap_or(0);
    for profile in profiles().filter(|_| deepest > 0) {
        for (at, work) in profile.works().iter().enumerate().filter(|own| depth(own.1) == deepest) {
            let dependences = profile.dependences_from(PieceId(at));
            let is_recurrence = |own: &&Dependence| {
                matches!(own.kind, Kind::Accumulation | Kind::Flow)
                    && !own.commutes
                    && own.sink.0 <= at
                    && own.signs.iter().position(|&sign| sign != Sign::Zero) == Some(deepest - 1)
            };
            let name = |stream: &Stream| scop.array(stream.array).name.clone();
            let is_strided = |stream: &&Stream| {
                stream.strides.as_ref().is_some_and(|own| own[deepest - 1].abs() >= LINE_BYTES)
            };
            let is_read = |stream: &&Stream| {
                profile
                    .works()
                    .iter()
                    .flat_map(|own| &own.reads)
                    .any(|own| own.array == stream.array)
            };
            let carried = dependences.iter().find(is_recurrence).filter(|_| !work.is_delay);
            let blocker = if let Some((own, stream)) = carried.zip(work.writes.iter().find(is_read))
            {
                let array = stream.strides.is_some().then(|| name(stream));
                match own.kind {
                    Kind::Accumulation => Blocker::OrderedSum(array),
                    _ => Blocker::Recurrence(array),
                }
            } else if work.has_opaque_accesses {
                Blocker::OpaqueAccess
            } else if let Some(stream) = work.streams().find(is_strided) {
                Blocker::Stride(name(stream))
            } else if !work.has_vector_form {
                Blocker::ScalarOperation
            } else {
                continue;
            };
            return Reason::Blocked(blocker);
        }
    }
    Reason::AlreadyGood
}
