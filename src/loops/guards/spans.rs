//! The bytes that the accesses to an array reach.

use crate::loops::frontend::{ByteSpan, Model};
use crate::loops::ir::expr::Interval;
use crate::loops::ir::{Access, ArrayId, Ranges, Rows, Shape};
use crate::loops::rejection::Result;

/// The bytes of each array in memory that is used, unless some are not known.
pub fn extents(model: &Model, ranges: &mut Ranges) -> Result<Option<Vec<(ArrayId, Interval)>>> {
    let (scop, mut extents) = (ranges.scop, Vec::new());
    for array in scop.array_ids() {
        if scop.has_opaque_access(array) || scop.array(array).rows() != Rows::None {
            return Ok(None);
        }
        extents.extend(span(model, ranges, array)?.map(|span| (array, span.bytes)));
    }
    Ok(Some(extents))
}

/// The bytes that an array's accesses reach, as far as those are known.
pub fn span(model: &Model, ranges: &mut Ranges, array: ArrayId) -> Result<Option<ByteSpan>> {
    let scop = ranges.scop;
    if let Shape::Errno { .. } = scop.array(array).shape {
        return Ok(Some(ByteSpan::errno()));
    }
    let ends = |_, access: &Access| {
        scop.bytes(access).into_iter().flat_map(|bytes| [bytes.last, bytes.first])
    };
    let padded = model.padded.iter().filter(|(of, _)| *of == array).map(|(_, bytes)| bytes.clone());
    let hull = ranges.hull(array, ends)?.filter(|_| model.array(array).base().is_some());
    let hull = hull.map(|hull| padded.fold(hull, Interval::within));
    Ok(hull.map(|bytes| ByteSpan { base: model.array(array).base(), bytes }))
}
