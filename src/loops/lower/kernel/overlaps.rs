//! Lowers the register tiles of a kernel over a box, so that those at its edges need no masks.
//!
//! A row or a vector that would reach beyond the edge is moved back into the tile. Some points are then
//! computed twice, from the same operands, and stored twice. The last tile of a row has at least one
//! whole vector, which the tile before it leaves to it.

use std::rc::Rc;

use super::{Lowering, holds};
use crate::loops::ir::Level;
use crate::loops::ir::code::{
    Code, Coverage, Filler, Instance, Loop, Phase, RegisterTile, Role, Span,
};
use crate::loops::ir::expr::{Condition, Expr, Interval, VariableId};
use crate::loops::lower::bounds::{Quantifier, Window, coefficient};
use crate::loops::lower::storage::Point;
use crate::loops::lower::{clamps, runs};
use crate::loops::rejection::Result;

/// The fewest lanes that are worth a tile.
const NARROWEST: i64 = 4;

/// The loops over the coordinates that the accumulator does not depend on.
type Steps = [(VariableId, Interval)];

fn header(variable: VariableId, Interval { first, last }: Interval, step: i64) -> Loop {
    Loop { variable, first, last, step, role: Role::Control }
}

fn inside(loops: &Steps, body: Code) -> Code {
    let wrap = |body, (variable, range): &(_, Interval)| {
        Code::For(header(*variable, range.clone(), 1), Box::new(body))
    };
    loops.iter().rev().fold(body, wrap)
}

impl Lowering<'_, '_, '_> {
    /// `None` unless the kernel and its domain allow it.
    pub(super) fn overlapping_tiles(&mut self, window: &Window) -> Result<Option<Code>> {
        let (kernel, lanes) = (self.kernel, i128::from(self.kernel.lanes));
        if !kernel.may_overlap() || !self.body.suits_overlaps() {
            return Ok(None);
        }
        let mut constraints = self.domain.shadow(|_| true, |_| false)?;
        let dims = |each: &Expr| kernel.dims().filter(|&dim| coefficient(each, dim) != 0).count();
        let (_, clamps) = clamps::interior(self.body, kernel.lane.dim, &self.outside);
        if !clamps.is_empty() || constraints.iter().any(|each| dims(each) > 1) {
            return Ok(None);
        }
        let context = Vec::from_iter(constraints.extract_if(.., |each| dims(each) == 0));
        let range = |dim| window.solve(dim, &constraints, Quantifier::All);
        let Interval { first, last } = range(kernel.lane.dim);
        if (last - first + 1).as_constant().is_some_and(|length| length < lanes) {
            return Ok(None);
        }

        let (mut block, mut point, mut steps) = (Vec::new(), self.outside.clone(), Vec::new());
        for &dim in &kernel.inner {
            let step = self.variable();
            point.set(Level::point(dim), step.into());
            steps.push((step, self.named_ends(range(dim), &mut block)));
        }
        let one_row = Interval::from(0.into(), 1);
        let rows = kernel.jam.as_ref().map_or(one_row, |jam| range(jam.dim));
        let [rows, columns] =
            [rows, range(kernel.lane.dim)].map(|own| self.named_ends(own, &mut block));
        let [row, column] = [(); 2].map(|()| self.variable());
        let tiles = self.tile_at(&point, &steps, [row, column], [&rows.last, &columns.last]);
        let tiles = Code::For(header(column, columns.clone(), kernel.lane.width), Box::new(tiles));
        let tiles = Code::For(header(row, rows.clone(), kernel.rows()), Box::new(tiles));
        let one = Code::Run(self.frame.instance(&self.at(&point, [row.into(), column.into()])));
        let one_by_one = inside(&[(column, columns.clone())], inside(&steps, one));
        let narrow = self.narrow_row(&point, &steps, row, &columns, one_by_one);
        let has_vector = (columns.last - columns.first + 1).at_least(lanes);
        // The accumulators may be touched only if there is a step.
        let has_steps = steps.into_iter().map(|(_, range)| range.first.at_most(range.last));
        let all = Code::choice(has_vector, tiles, inside(&[(row, rows)], narrow));
        block.push(Code::choice(Condition::all(has_steps), all, Code::nothing()));
        Ok(Some(Code::choice(holds(&context, &self.outside), Code::Block(block), Code::nothing())))
    }

    /// A row that is shorter than a vector takes a few narrower ones, if it fills one of those.
    fn narrow_row(
        &mut self,
        point: &Point,
        steps: &Steps,
        row: VariableId,
        columns: &Interval,
        otherwise: Code,
    ) -> Code {
        let lanes = (self.kernel.lanes / 4).max(NARROWEST);
        // The code of a deeper kernel, or of one that transposes, leaves no room for it.
        let ([(step, _)], true) = (steps, lanes < self.kernel.lanes) else { return otherwise };
        let [down, across] = [(); 2].map(|()| self.variable());
        let latest = columns.last.clone() - i128::from(lanes - 1);
        let start = columns.first.clone() + Expr::from(down) * i128::from(lanes);
        let point = self.at(point, [row.into(), start.lesser(latest.clone()) + across]);
        let whole = Span { variable: across, width: self.kernel.lanes };
        if self.run_length(&self.frame.instance(&point), *step, whole).is_some() {
            return otherwise;
        }
        let tile = self.tile(&point, [(down, self.kernel.lanes / lanes), (across, lanes)], steps);
        Code::choice(columns.first.clone().at_most(latest), tile, otherwise)
    }

    /// The steps that are taken at once, if some read is transposed.
    fn run_length(&self, instance: &Instance, step: VariableId, lanes: Span) -> Option<i64> {
        let reads = self.body.reads_of(&[self.body.stores[0].value], &[]);
        runs::steps_for_reads(instance, &reads, step, lanes)
    }

    fn at(&self, point: &Point, [row, column]: [Expr; 2]) -> Point {
        let mut point = point.clone();
        self.kernel.jam.iter().for_each(|jam| point.set(Level::point(jam.dim), row.clone()));
        point.set(Level::point(self.kernel.lane.dim), column);
        point
    }

    /// The tile with an origin, given the last row and the last column of the box.
    fn tile_at(
        &mut self,
        point: &Point,
        steps: &Steps,
        origin: [VariableId; 2],
        [last_row, last]: [&Expr; 2],
    ) -> Code {
        let (kernel, [row, column]) = (self.kernel, origin.map(Expr::from));
        let (width, vectors) = (i128::from(kernel.lane.width), kernel.lane.width / kernel.lanes);
        let (back, [down, across]) =
            (i128::from(kernel.lanes - 1), [(); 2].map(|()| self.variable()));
        let next = column.clone() + width;
        let last_vector = last.clone() - back;
        let is_whole = Condition::all([
            (row.clone() + i128::from(kernel.rows() - 1)).at_most(last_row.clone()),
            Condition::any([
                next.clone().at_most(last_vector.clone()),
                next.clone().equals(last.clone() + 1),
            ]),
        ]);
        let spans = [(down, kernel.rows()), (across, kernel.lane.width)];
        let whole =
            self.tile(&self.at(point, [row.clone() + down, column.clone() + across]), spans, steps);

        // Each vector of each row counts as a row here, since each has a start of its own.
        let before_next = next.clone().lesser(last_vector.clone()) - 1 - back;
        let mut block = Vec::new();
        let latest =
            self.named(next.at_most(last.clone()).select(before_next, last_vector), &mut block);
        let row = (row + Expr::from(down).floor(vectors)).lesser(last_row.clone());
        let start = (column + Expr::from(down).modulo(vectors) * (back + 1)).lesser(latest);
        let spans = [(down, kernel.rows() * vectors), (across, kernel.lanes)];
        block.push(self.tile(&self.at(point, [row, start + across]), spans, steps));
        Code::choice(is_whole, whole, Code::Block(block))
    }

    fn tile(&self, point: &Point, spans: [(VariableId, i64); 2], steps: &Steps) -> Code {
        let [rows, columns] = spans.map(|(variable, width)| Span { variable, width });
        let (instance, lanes) = (self.frame.instance(point), self.kernel.lanes.min(columns.width));
        let ((step, range), outer) = steps.split_last().expect("a kernel has an inner loop");
        let count = self.run_length(&instance, *step, Span { width: lanes, ..columns });
        let tile = Rc::new(RegisterTile {
            interior: instance.clone(),
            instance,
            rows,
            columns,
            lanes,
            packed: Vec::new(),
            accumulator_mask: true.into(),
            step_mask: true.into(),
            read_masks: vec![true.into(); self.body.reads.len()],
            filler: Filler::Nan,
            exposed: Vec::new(),
        });
        let [load, one, store] = [Phase::Load, Phase::Step, Phase::Store]
            .map(|phase| Code::Tile(tile.clone(), phase, Coverage::Full));
        let is_long = outer.is_empty() && columns.width > lanes;
        let role = if is_long { Role::Hot } else { Role::Control };
        let header = Loop { role, ..header(*step, range.clone(), 1) };
        let innermost = match count {
            Some(count) => runs::in_runs(header, count, Vec::new(), one),
            None => Code::For(header, Box::new(one)),
        };
        Code::Block(vec![load, inside(outer, innermost), store])
    }
}
