//! Moves the elements of several steps at once, where each lane walks along a row of its own.
//!
//! Each lane's next 16 bytes are loaded whole, and shuffled into one vector for each step. Stores
//! wait until the last step, and go the other way. Until then, a load of their element gets their
//! value.

use super::frame::{Element, Frame, Position, Run};
use super::shuffles::{concatenate, transpose};
use crate::llvm::{Type, Value};
use crate::loops::ir::code::Address;
use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::search::transposed_steps;

/// The steps around the current one whose elements lie side by side.
struct Group {
    /// In the order of their addresses.
    steps: Vec<i64>,
    lanes: u32,
    /// From the current step's element to the first of the group.
    bytes: i64,
}

impl Frame<'_> {
    fn group(&self, element: &Element, at: &Position) -> Option<(&Run, Group)> {
        let (run, (_, lanes)) = (self.run.as_ref().filter(|_| element.mask.is_none())?, at.lanes?);
        let size = self.builder().module.size_of(element.ty);
        let slope =
            element.address.slope(run.variable).filter(|by| by.abs() == size.into())? as i64;
        let count = transposed_steps(size, lanes.into())?;
        let first = run.step - run.step % count;
        let mut steps: Vec<i64> = (first..first + count).collect();
        steps.sort_by_key(|step| step * slope);
        Some((run, Group { bytes: (steps[0] - run.step) * slope, steps, lanes }))
    }

    /// A vector whose lanes are scattered, if the current run has it or can transpose it.
    pub fn load_transposed(&self, element: &Element, at: &Position) -> Option<Value> {
        let (run, group) = self.group(element, at)?;
        let mut vectors = run.vectors.borrow_mut();
        // A wide load across recent stores would stall.
        if !run.recent.contains(element.address)
            && !vectors.contains_key(&key(run, element, at, run.step))
        {
            let (builder, count) = (self.builder(), group.steps.len());
            let row = |lane: usize| {
                let from = self.row(element, at, lane, &group);
                builder.load(element.ty.vector(count as u32), from, self.lane_alignment(element))
            };
            let joined = |first| {
                let rows: Vec<Value> =
                    (first..group.lanes as usize).step_by(count).map(row).collect();
                concatenate(builder, &rows)
            };
            let columns = transpose(builder, (0..count).map(joined).collect());
            vectors
                .extend(group.steps.iter().map(|&step| key(run, element, at, step)).zip(columns));
        }
        vectors.get(&key(run, element, at, run.step)).copied()
    }

    /// Returns whether the current run takes care of the store.
    pub fn store_transposed(&self, value: Value, element: &Element, at: &Position) -> bool {
        let Some((run, group)) = self.group(element, at) else { return false };
        let mut vectors = run.vectors.borrow_mut();
        vectors.insert(key(run, element, at, run.step), value);
        if group.steps.iter().all(|&step| step <= run.step) {
            let (builder, count) = (self.builder(), group.steps.len());
            let columns = group.steps.iter().map(|&step| vectors[&key(run, element, at, step)]);
            let rows = transpose(builder, columns.collect());
            for lane in 0..group.lanes as usize {
                let (all, first) = (rows[lane % count], (lane - lane % count) as i64);
                let row = builder.shuffle(all, all, &Vec::from_iter(first..first + count as i64));
                builder.store(
                    row,
                    self.row(element, at, lane, &group),
                    self.lane_alignment(element),
                );
            }
        }
        true
    }

    fn row(&self, element: &Element, at: &Position, lane: usize, group: &Group) -> Value {
        let builder = self.builder();
        builder.offset(self.pointer(element, at, lane as i64), builder.index(group.bytes))
    }
}

/// The first lane's element in some step, relative to the run's first.
fn key(run: &Run, element: &Element, at: &Position, step: i64) -> (Address, Type) {
    let own = Atom::Variable(run.variable);
    let later = |atom: &Atom| (*atom == own).then(|| Expr::from(run.variable) + i128::from(step));
    (element.address.map(|expr| at.in_lane(expr, 0).replace(&later)), element.ty)
}
