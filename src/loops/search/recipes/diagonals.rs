//! Fills a table row by row where the source goes diagonal by diagonal.
//!
//! ```text
//! for (length...) for (i...)     becomes    for (i downwards) for (j...)
//!   t[i][i + length] = ...;                   t[i][j] = ...;
//! ```

use crate::loops::ir::expr::Expr;
use crate::loops::ir::{Index, Piece, Schedule};
use crate::loops::rejection::Result;
use crate::loops::search::setting::Setting;
use crate::loops::transform;

/// Tries each direction that the rows and the columns could run in.
pub fn straighten(setting: &Setting, schedule: &Schedule) -> Result<Option<Schedule>> {
    let pieces = setting.pieces(schedule);
    let Some((writer, place)) = pieces.iter().find_map(|piece| Some((piece, place(piece)?))) else {
        return Ok(None);
    };
    if !pieces.iter().all(|piece| piece.loops.starts_with(&writer.loops)) {
        return Ok(None);
    }
    for signs in [[-1, 1], [1, -1], [1, 1]] {
        let moved = (0..2).fold(schedule.clone(), |schedule, dim| {
            let old: &Index = &writer.indices[dim];
            transform::reindex(&schedule, old, &old.map(|_, _| place[dim].clone() * signs[dim]))
        });
        if let Some(legal) = setting.if_legal(moved)? {
            return Ok(Some(legal));
        }
    }
    Ok(None)
}

/// The row and the column that a piece two loops deep writes, if its inner loop walks a diagonal.
fn place(piece: &Piece) -> Option<[Expr; 2]> {
    piece.source.writes().filter(|_| piece.depth() == 2).find_map(|write| {
        let place: [Expr; 2] = write.subscripts.clone().try_into().ok()?;
        let [[a, b], [c, d]] =
            [[place[0].step(0)?, place[0].step(1)?], [place[1].step(0)?, place[1].step(1)?]];
        (b != 0 && d != 0 && (a * d - b * c).abs() == 1).then_some(place)
    })
}
