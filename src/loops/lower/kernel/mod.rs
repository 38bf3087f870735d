//! Lowers a kernel to its cache tiles, its packing and its register tiles.
//!
//! Loop bounds here only cover the domain. What makes the code exact is that a register tile runs
//! unmasked only where all its points are inside, and that each mask is a projection of the domain.
//! So no byte is touched that the original leaves alone. Points of a tile that are outside compute
//! on a filler, and are not stored.

mod overlaps;

use std::rc::Rc;

use super::bounds::{Domain, Quantifier, Window, coefficient};
use super::dead_points::DeadPoints;
use super::storage::{LeafMemory, Point, reach};
use super::{clamps, prefetches, runs, teams};
use crate::loops::ir::code::{
    Address, Code, Coverage, Filler, Loop, Pack, Phase, Points, RegisterTile, Role, Span, Team,
};
use crate::loops::ir::expr::{Atom, Condition, Expr, Interval, VariableId};
use crate::loops::ir::{Access, Axis, Body, Kernel, Level, Machine, NodeId};
use crate::loops::rejection::Result;
use crate::loops::search::PACK_AHEAD;

struct Lowering<'l, 'a, 'c> {
    frame: &'l mut LeafMemory<'a, 'c>,
    machine: Machine,
    body: &'a Body,
    domain: Domain<'a, 'c>,
    kernel: &'l Kernel,
    /// The counters that have a loop outside the kernel.
    fixed: Vec<usize>,
    /// Those counters, and the tiles outside.
    outside: Point,
    /// Where the current cache tile of each counter starts.
    origins: Vec<Option<Expr>>,
    /// The start of each packed operand's buffer, and the steps that it has room for.
    buffers: Vec<(NodeId, Expr, Expr)>,
    variables: usize,
}

/// `point` has the values of the loops outside, and `variables` are taken.
pub fn lower(
    frame: &mut LeafMemory,
    machine: Machine,
    kernel: &Kernel,
    point: Point,
    variables: usize,
    any_size: bool,
) -> Result<Code> {
    let (scop, placed) = (frame.scop, frame.placed);
    let (piece, around) = (&placed.piece, placed.levels());
    let domain = Domain { polyhedra: &scop.polyhedra, set: &piece.domain, depth: piece.depth() };
    let mut window = Window(vec![None; piece.depth()]);
    for level in &around {
        let first = point.apply(&level.index()) * i128::from(level.step);
        window = window.with(level.dim, Interval::from(first, level.step));
    }
    let fixed = around.iter().filter(|level| level.step == 1).map(|level| level.dim).collect();
    let origins = vec![None; piece.depth()];
    let mut lowering = Lowering {
        frame,
        machine,
        body: &piece.body,
        domain,
        kernel,
        fixed,
        outside: point,
        origins,
        buffers: Vec::new(),
        variables,
    };
    let Some(shared) = kernel.shared else {
        return lowering.cache_tiles(&kernel.cache_levels(), &window);
    };
    // Masks follow the domain and not the window, so each part is made of whole register tiles.
    let step = kernel.axes().find(|axis| axis.dim == shared).expect("an axis is shared").width;
    let Interval { first, last } = lowering.domain.cover(shared, &window)?;
    let part = Team::part();
    let window = window.with(shared, Interval { first: part.first.greater(first.clone()), ..part });
    let body = lowering.cache_tiles(&kernel.cache_levels(), &window)?;
    teams::lower(
        scop,
        &[placed],
        Interval { first: first.round_down(step), last },
        step,
        body,
        any_size,
    )
}

fn repeat(variable: VariableId, range: Interval, step: i64, role: Role, body: Code) -> Code {
    Code::For(
        Loop { variable, first: range.first.round_down(step), last: range.last, step, role },
        Box::new(body),
    )
}

impl Lowering<'_, '_, '_> {
    fn variable(&mut self) -> VariableId {
        self.variables += 1;
        VariableId(self.variables - 1)
    }

    fn named(&mut self, value: Expr, block: &mut Vec<Code>) -> Expr {
        if value.size() <= 1 {
            return value;
        }
        let variable = self.variable();
        block.push(Code::Let(variable, value));
        variable.into()
    }

    fn named_ends(
        &mut self,
        Interval { first, last }: Interval,
        block: &mut Vec<Code>,
    ) -> Interval {
        Interval { first: self.named(first, block), last: self.named(last, block) }
    }

    /// The values of a counter in the whole domain.
    fn range(&self, dim: usize) -> Result<Interval> {
        self.domain.cover(dim, &Window(vec![None; self.domain.depth]))
    }

    fn dead_points(&self) -> DeadPoints<'_, '_> {
        let Self { body, kernel, domain, fixed, machine, .. } = self;
        DeadPoints::new(body, kernel, domain, fixed, machine.has_silent_addend)
    }

    /// The domain's projection on some counters, for the current values of those outside.
    fn shadow(&self, keeps: impl Fn(usize) -> bool) -> Result<Vec<Expr>> {
        self.domain.shadow(keeps, |dim| self.fixed.contains(&dim))
    }

    fn cache_tiles(&mut self, levels: &[Level], window: &Window) -> Result<Code> {
        let Some((&Level { dim, step }, inner)) = levels.split_first() else {
            return match self.overlapping_tiles(window)? {
                Some(code) => Ok(code),
                None => self.register_tiles(&self.kernel.register_levels(), window),
            };
        };
        let (mut before, mut body) = (Vec::new(), Vec::new());
        let mut range = self.domain.cover(dim, window)?;
        // The buffers have no room for more.
        if self.kernel.axes().any(|axis| !axis.packed.is_empty()) {
            range = range.within(self.range(dim)?);
        }
        let (range, origin) = (self.named_ends(range, &mut before), self.variable());
        self.origins[dim] = Some(origin.into());
        let tile = range.clone().within(Interval::from(origin.into(), step));
        let mut window = window.with(dim, self.named_ends(tile, &mut body));

        // Rows are packed once their steps are known, and serve all tiles of lanes.
        let axis = if dim == self.kernel.inner[0] {
            self.kernel.jam.as_ref()
        } else {
            Some(&self.kernel.lane).filter(|lane| lane.dim == dim)
        };
        if let Some(axis) = axis.filter(|axis| !axis.packed.is_empty()) {
            let packed = self.domain.cover(axis.dim, &window)?;
            window = window.with(axis.dim, self.named_ends(packed, &mut body));
            for &operand in &axis.packed {
                body.push(self.pack(axis, operand, &window)?);
            }
        }
        body.push(self.cache_tiles(inner, &window)?);
        before.push(repeat(origin, range, step, Role::Control, Code::Block(body)));
        Ok(Code::Block(before))
    }

    /// A buffer holds one panel after another, and a panel holds `width` elements for each step.
    fn packed_address(
        &self,
        axis: &Axis,
        operand: NodeId,
        panel: &Expr,
        step: &Expr,
        offset: VariableId,
    ) -> Address {
        let origin = |dim: usize| self.origins[dim].clone().expect("a packed operand is tiled");
        let (_, start, depth) = self
            .buffers
            .iter()
            .find(|(node, ..)| *node == operand)
            .expect("the operand has a buffer");
        let element = (panel.clone() - origin(axis.dim)) * depth.clone()
            + (step.clone() - origin(self.kernel.inner[0])) * i128::from(axis.width)
            + offset;
        Address::Scratch(start.clone() + element * i128::from(self.bytes_of(operand)))
    }

    fn bytes_of(&self, operand: NodeId) -> i64 {
        self.body.type_of(operand).bytes
    }

    fn pack(&mut self, axis: &Axis, operand: NodeId, window: &Window) -> Result<Code> {
        let inner = self.kernel.inner[0];
        let (tile, depth) =
            axis.tile.zip(self.kernel.inner_tile).expect("a packed operand is tiled");
        let (length, steps) =
            (reach(self.range(axis.dim)?, tile), reach(self.range(inner)?, depth));
        let length = self.frame.scratch.size(length.round_up(axis.width), tile);
        let depth = self.frame.scratch.size(steps, depth);
        let start =
            self.frame.allocate(length * depth.clone() * i128::from(self.bytes_of(operand)));
        self.buffers.push((operand, start, depth));

        let [panel, step, offset] = [(); 3].map(|()| self.variable());
        let mut point = self.outside.clone();
        point.set(Level::point(inner), step.into());
        point.set(Level::point(axis.dim), Expr::from(panel) + offset);
        let to = self.packed_address(axis, operand, &panel.into(), &step.into(), offset);
        let span = Span { variable: offset, width: axis.width };
        let (instance, filler) = (self.frame.instance(&point), self.dead_points().filler());
        let pack = Rc::new(Pack { instance, operand, to, filler, span });

        let used = self.shadow(|dim| dim == inner || dim == axis.dim)?;
        let row = window
            .with(inner, Interval::from(step.into(), 1))
            .with(axis.dim, Interval::from(panel.into(), axis.width));
        let part = |extent| Code::Pack(pack.clone(), extent);
        let one = Code::choice(holds(&used, &point), part(Points::One), part(Points::Padding));
        let one_by_one =
            repeat(offset, Interval::from(0.into(), axis.width), 1, Role::Control, one);
        let body = Code::choice(row.satisfies(&used), part(Points::Whole), one_by_one);

        // The innermost loop follows the source array's rows.
        let panels = |body| repeat(panel, window.get(axis.dim), axis.width, Role::Control, body);
        let steps = |body| repeat(step, window.get(inner), 1, Role::Control, body);
        let follows_rows = |read: usize| {
            pack.instance.reads[read].slope(offset).is_some_and(|bytes| bytes.abs() <= 16)
        };
        let reads = self.body.reads_of(&[operand], &[]);
        if reads.iter().copied().all(follows_rows) {
            let later = Expr::from(step) + PACK_AHEAD;
            let next = |&read: &usize| {
                prefetches::row(&pack.instance.reads[read], span, (step, later.clone()))
            };
            return Ok(steps(panels(Code::Block(reads.iter().map(next).chain([body]).collect()))));
        }
        let Some(count) = runs::steps_for_reads(&pack.instance, &reads, step, span) else {
            return Ok(panels(steps(body)));
        };
        let Interval { first, last } = window.get(inner);
        let header = Loop { variable: step, first, last, step: 1, role: Role::Control };
        let is_whole = window.with(axis.dim, row.get(axis.dim)).satisfies(&used);
        let transposed = runs::in_runs(header, count, Vec::new(), part(Points::Whole));
        Ok(panels(Code::choice(is_whole, transposed, steps(body))))
    }

    fn register_tiles(&mut self, levels: &[Level], window: &Window) -> Result<Code> {
        let Some((&Level { dim, step }, inner)) = levels.split_first() else {
            return self.register_tile(window);
        };
        let (range, origin) = (self.domain.cover(dim, window)?, self.variable());
        let body =
            self.register_tiles(inner, &window.with(dim, Interval::from(origin.into(), step)))?;
        Ok(repeat(origin, range, step, Role::Control, body))
    }

    fn register_tile(&mut self, window: &Window) -> Result<Code> {
        let kernel = self.kernel;
        let steps: Vec<VariableId> = kernel.inner.iter().map(|_| self.variable()).collect();
        let rows = Span { variable: self.variable(), width: kernel.rows() };
        let columns = Span { variable: self.variable(), width: kernel.lane.width };
        let (mut point, mut packed) = (self.outside.clone(), Vec::new());
        for (&dim, &step) in kernel.inner.iter().zip(&steps) {
            point.set(Level::point(dim), step.into());
        }
        for (axis, span) in kernel.jam.iter().zip([rows]).chain([(&kernel.lane, columns)]) {
            let first = window.get(axis.dim).first;
            point.set(Level::point(axis.dim), first.clone() + span.variable);
            let address = |&operand| {
                (
                    operand,
                    self.packed_address(axis, operand, &first, &steps[0].into(), span.variable),
                )
            };
            packed.extend(axis.packed.iter().map(address));
        }

        let is_axis = |dim| kernel.axes().any(|axis| axis.dim == dim);
        let accumulated = self.shadow(is_axis)?;
        let mut stepping = self.domain.shadow(|_| true, |dim| !kernel.inner.contains(&dim))?;
        // A constraint on the innermost counter that is the same for the whole tile is a loop bound.
        let innermost = *kernel.inner.last().expect("a kernel has an inner loop");
        let is_bound = |c: &Expr| {
            coefficient(c, innermost) != 0
                && kernel.axes().all(|axis| coefficient(c, axis.dim) == 0)
        };
        let bounds: Vec<Expr> = stepping.iter().filter(|c| is_bound(c)).cloned().collect();
        let read_mask = |read: &Access| {
            let moves = |dim| {
                read.subscripts
                    .iter()
                    .chain(&read.only_if)
                    .any(|each| each.mentions(&Atom::Counter(dim)))
            };
            let open = self.shadow(moves)?.into_iter().filter(|c| !bounds.contains(c));
            Ok(holds(&Vec::from_iter(open.chain(read.only_if.clone())), &point))
        };
        let read_masks: Vec<Condition> =
            self.body.reads.iter().map(read_mask).collect::<Result<_>>()?;
        let leaves: Vec<NodeId> = packed.iter().map(|(operand, _)| *operand).collect();
        let mut in_place = self.body.reads_of(&[self.body.stores[0].value], &leaves);
        in_place.retain(|&read| {
            Some(read) != self.body.accumulator(&self.body.stores[0])
                && read_masks[read].as_constant() != Some(true)
        });

        let (filler, exposed, silent_if) = self.silence(&accumulated, &stepping, &point)?;

        stepping.retain(|c| !is_bound(c));
        let (interior, unclamped) = clamps::interior(self.body, kernel.lane.dim, &point);
        let tile = Rc::new(RegisterTile {
            instance: self.frame.instance(&point),
            interior: self.frame.instance(&interior),
            rows,
            columns,
            lanes: kernel.lanes,
            packed,
            accumulator_mask: holds(&accumulated, &point),
            step_mask: holds(&stepping, &point),
            read_masks,
            filler,
            exposed,
        });

        let is_whole = window.satisfies(&accumulated);
        let may_run_all =
            if in_place.is_empty() { window.satisfies(&silent_if) } else { is_whole.clone() };
        let mut window = window.clone();
        let mut outer_loops = Vec::new();
        for (&dim, &step) in kernel.inner.iter().zip(&steps).take(steps.len() - 1) {
            outer_loops.push((step, self.domain.cover(dim, &window)?));
            window = window.with(dim, Interval::from(step.into(), 1));
        }
        let window = window.with(innermost, self.domain.cover(innermost, &window)?);
        let window = window.with(innermost, window.solve(innermost, &bounds, Quantifier::All));
        let last_step = steps[steps.len() - 1];
        let around = |body| {
            outer_loops.iter().rev().fold(body, |body, (step, range)| {
                repeat(*step, range.clone(), 1, Role::Control, body)
            })
        };
        stepping.extend(unclamped);
        let body = around(self.steps(&tile, last_step, &window, stepping, may_run_all));

        let end = |phase| {
            let [full, masked] = [Coverage::Full, Coverage::Masked]
                .map(|coverage| Code::Tile(tile.clone(), phase, coverage));
            Code::choice(is_whole.clone(), full, masked)
        };
        let mut finish = end(Phase::Store);
        if self.body.repairs_nan() {
            // Memory still has the tile's first values, so it can start over on the slow path.
            let is_inside = Condition::all([tile.accumulator_mask.clone(), tile.step_mask.clone()]);
            let one = Code::choice(is_inside, Code::Run(tile.instance.clone()), Code::nothing());
            let redo = around(repeat(last_step, window.get(innermost), 1, Role::Control, one));
            let redo = [columns, rows].into_iter().fold(redo, |body, span| {
                repeat(span.variable, Interval::from(0.into(), span.width), 1, Role::Control, body)
            });
            let clear = Code::Tile(tile.clone(), Phase::Clear, Coverage::Masked);
            finish = Code::Block(vec![
                Code::choice(is_whole.clone(), Code::nothing(), clear),
                Code::IfNan(tile.clone(), Box::new([redo, finish])),
            ]);
        }
        let below = |row| {
            prefetches::row(
                &tile.instance.writes[0],
                columns,
                (rows.variable, i128::from(rows.width + row).into()),
            )
        };
        // The few steps of a window do not make up for them.
        let is_long = kernel.lane.tile.is_some() && kernel.inner_tile.is_some();
        let next = (0..rows.width).filter(|_| is_long).map(below);
        Ok(Code::Block(vec![end(Phase::Load), Code::Block(next.collect()), body, finish]))
    }

    /// The filler, the operations that it leaves exposed, and those of the constraints on the
    /// accumulators that a tile must satisfy for its steps to need no mask.
    #[expect(clippy::type_complexity, reason = "the parts go to different places")]
    fn silence(
        &self,
        accumulated: &[Expr],
        stepping: &[Expr],
        point: &Point,
    ) -> Result<(Filler, Vec<(NodeId, Condition)>, Vec<Expr>)> {
        let (mut dead, mut masks) = (self.dead_points(), Vec::new());
        for (node, dims) in dead.exposed(&[])? {
            masks.push((node, holds(&self.shadow(|dim| dims.contains(&dim))?, point)));
        }
        let is_diagonal = |constraint: &&Expr| {
            self.kernel.axes().filter(|axis| coefficient(constraint, axis.dim) != 0).count() > 1
        };
        let diagonals: Vec<Expr> = accumulated.iter().filter(is_diagonal).cloned().collect();
        for constraints in [Vec::new(), diagonals] {
            if masks.is_empty() || dead.exposed(&[stepping, &constraints].concat())?.is_empty() {
                return Ok((dead.filler(), masks, constraints));
            }
        }
        Ok((dead.filler(), masks, accumulated.to_vec()))
    }

    /// The innermost loop, in up to three parts. Only in the middle one do all points take part.
    fn steps(
        &mut self,
        tile: &Rc<RegisterTile>,
        step: VariableId,
        window: &Window,
        constraints: Vec<Expr>,
        may_run_all: Condition,
    ) -> Code {
        let (dim, mut block) = (self.kernel.inner[self.kernel.inner.len() - 1], Vec::new());
        let (slanted, level): (Vec<Expr>, Vec<Expr>) =
            constraints.into_iter().partition(|c| coefficient(c, dim) != 0);
        let has_middle = Condition::all([window.satisfies(&level), may_run_all]);
        let has_head = slanted.iter().any(|c| coefficient(c, dim) > 0);
        let has_tail = slanted.iter().any(|c| coefficient(c, dim) < 0)
            || has_middle.as_constant() != Some(true);

        let all = self.named_ends(window.get(dim), &mut block);
        let mut middle = window.with(dim, all.clone()).solve(dim, &slanted, Quantifier::All);
        let packed: Vec<NodeId> = tile.packed.iter().map(|(operand, _)| *operand).collect();
        let count = runs::steps_for_reads(
            &tile.interior,
            &self.body.reads_of(&[self.body.stores[0].value], &packed),
            step,
            Span { width: tile.lanes, ..tile.columns },
        );
        let run = |Interval { first, last }, coverage| {
            // The inner one of two sums is often the width of a filter.
            let is_long = coverage == Coverage::Full && self.kernel.inner.len() == 1;
            let role = if is_long { Role::Hot } else { Role::Control };
            let header = Loop { variable: step, first, last, step: 1, role };
            let body = Code::Tile(tile.clone(), Phase::Step, coverage);
            match count.filter(|_| coverage == Coverage::Full) {
                Some(count) => runs::in_runs(header, count, Vec::new(), body),
                None => Code::For(header, Box::new(body)),
            }
        };
        if has_head {
            middle.first = self.named(middle.first.lesser(all.last.clone() + 1), &mut block);
            block.push(run(
                Interval { first: all.first, last: middle.first.clone() - 1 },
                Coverage::Masked,
            ));
        }
        if has_tail {
            let empty = middle.first.clone() - 1;
            middle.last = self
                .named(has_middle.select(middle.last.greater(empty.clone()), empty), &mut block);
        }
        block.push(run(middle.clone(), Coverage::Full));
        if has_tail {
            block.push(run(Interval { first: middle.last + 1, last: all.last }, Coverage::Masked));
        }
        Code::Block(block)
    }
}

fn holds(constraints: &[Expr], point: &Point) -> Condition {
    Condition::all(constraints.iter().map(|constraint| point.apply(constraint).at_least(0)))
}
