//! Has isl generate the loops of a schedule, down to its leaves and kernels.
//!
//! To isl, a leaf is the set of values of the loops around it. A kernel's own loops stay out of isl,
//! which takes seconds over an unrolled register tile.

use std::ops::Range;

use super::placed::Placed;
use super::storage::{Buffers, Point};
use super::{kernel, teams};
use crate::isl::{AstExprKind, AstNode, AstNodeKind, Build, Id, Operator, Schedule, Set};
use crate::loops::ir::code::{Code, Loop, Program, Role, Team};
use crate::loops::ir::expr::{Expr, Interval, VariableId};
use crate::loops::ir::{LoopKind, Machine, Ranges, Scop, Turn};
use crate::loops::limits;
use crate::loops::rejection::Result;

struct Scanner<'r, 'a, 'c> {
    scop: &'a Scop<'c>,
    machine: Machine,
    leaves: &'r [Placed<'r, 'c>],
    buffers: Buffers<'r, 'a, 'c>,
    any_size: bool,
}

pub fn scan<'c>(
    ranges: &mut Ranges<'_, 'c>,
    machine: Machine,
    leaves: &[Placed<'_, 'c>],
    any_size: bool,
) -> Result<Program> {
    let mut scanner =
        Scanner { scop: ranges.scop, machine, leaves, buffers: Buffers::new(ranges), any_size };
    let mut nests = Vec::new();
    for nest in scanner.children(0..leaves.len(), 0) {
        let (schedule, sets) = scanner.schedule(nest.clone(), 0, 0);
        let anywhere = sets[0].clone().parameters().space().universe();
        nests.push(scanner.node(&Build::within(anywhere).loops(schedule), 0)?);
        nests.push(scanner.buffers.copy_out(&leaves[nest])?);
    }
    Ok(Program { code: Code::Block(nests), scratch: scanner.buffers.scratch })
}

impl<'c> Scanner<'_, '_, 'c> {
    /// Groups some leaves by the turn that they take at a place of their paths.
    fn children(&self, leaves: Range<usize>, at: usize) -> Vec<Range<usize>> {
        let groups =
            self.leaves[leaves.clone()].chunk_by(|a, b| a.leaf.path.get(at) == b.leaf.path.get(at));
        groups
            .scan(leaves.start, |next, group| {
                Some(std::mem::replace(next, *next + group.len())..*next)
            })
            .collect()
    }

    /// isl's form of the subtree that has some leaves, inside so many turns and loops, and its
    /// leaves' sets.
    fn schedule(
        &self,
        leaves: Range<usize>,
        at: usize,
        loops: usize,
    ) -> (Schedule<'c>, Vec<Set<'c>>) {
        let first = &self.leaves[leaves.start];
        match first.leaf.path[..first.outside].get(at) {
            None => self.leaf(leaves.start),
            Some(Turn::Storage(_)) => self.schedule(leaves, at + 1, loops),
            Some(Turn::Band(_)) => {
                let (inner, sets) = self.schedule(leaves, at + 1, loops + 1);
                (inner.inside_loop(&sets, loops), sets)
            }
            Some(Turn::Child(_)) => {
                let parts = self
                    .children(leaves, at)
                    .into_iter()
                    .map(|child| self.schedule(child, at + 1, loops));
                let join = |(a, mut sets): (Schedule<'c>, Vec<_>), (b, more)| {
                    (a.followed_by(b), (sets.extend(more), sets).1)
                };
                parts.reduce(join).expect("a sequence has a child")
            }
        }
    }

    fn leaf(&self, number: usize) -> (Schedule<'c>, Vec<Set<'c>>) {
        let (placed, polyhedra) = (&self.leaves[number], &self.scop.polyhedra);
        let indices: Vec<Expr> = placed.levels().into_iter().map(|level| level.index()).collect();
        let values = polyhedra.map(&placed.piece.domain, placed.piece.depth(), &indices).range();
        let set = values.coalesce().named(Id::new(polyhedra.context, &format!("L{number}")));
        (Schedule::leaf(set.clone()), vec![set])
    }

    /// `used` is above the number of every variable that is in scope.
    fn node(&mut self, node: &AstNode<'c>, used: usize) -> Result<Code> {
        let polyhedra = &self.scop.polyhedra;
        Ok(match node.kind()? {
            AstNodeKind::Block(children) => Code::Block(
                children.iter().map(|child| self.node(child, used)).collect::<Result<_>>()?,
            ),
            AstNodeKind::If { condition, then, otherwise } => {
                let otherwise =
                    otherwise.map_or(Ok(Code::nothing()), |arm| self.node(&arm, used))?;
                Code::choice(
                    polyhedra.read_condition(&condition)?,
                    self.node(&then, used)?,
                    otherwise,
                )
            }
            AstNodeKind::For { iterator, start, condition, step, body } => {
                let (
                    AstExprKind::Name(name),
                    AstExprKind::Integer(step),
                    AstExprKind::Operation(test, sides),
                ) = (iterator.kind()?, step.kind()?, condition.kind()?)
                else {
                    unreachable!("isl's loops have a constant step and one upper bound");
                };
                let variable = VariableId::named(&name).expect("isl numbers its counters");
                let last = match test {
                    Operator::AtMost => polyhedra.read_value(&sides[1])?,
                    Operator::Less => polyhedra.read_value(&sides[1])? - 1,
                    other => unreachable!("isl bounded a loop with {other:?}"),
                };
                let body = self.node(&body, used.max(variable.0 + 1))?;
                self.repeat(
                    Loop {
                        variable,
                        first: polyhedra.read_value(&start)?,
                        last,
                        step,
                        role: Role::Plain,
                    },
                    body,
                )?
            }
            AstNodeKind::Leaf { name, point: values } => {
                let number: usize = name[1..].parse().expect("a leaf has its number for a name");
                let (placed, mut point) = (&self.leaves[number], Point::default());
                for (level, value) in placed.levels().into_iter().zip(&values) {
                    point.set(level, polyhedra.read_value(value)?);
                }
                let mut frame = self.buffers.frame(number, placed)?;
                let code = match &placed.kernel {
                    Some(shape) => {
                        kernel::lower(&mut frame, self.machine, shape, point, used, self.any_size)?
                    }
                    None => Code::Run(frame.instance(&point)),
                };
                frame.finish();
                code
            }
        })
    }

    /// Gives a loop the kind of its band.
    fn repeat(&self, header: Loop, body: Code) -> Result<Code> {
        let band_of = |placed: &Placed| {
            placed.bands().nth(header.variable.0).map(|band| (std::ptr::from_ref(band), band.kind))
        };
        let band = body.first_leaf().and_then(|leaf| band_of(&self.leaves[leaf]));
        // isl takes a statement of one iteration out of the loop. The scalars that it shares with the rest
        // then pass from outside the loop into that iteration.
        let is_cut = || {
            let own = (0..self.leaves.len()).filter(|&leaf| band_of(&self.leaves[leaf]) == band);
            let (inside, outside): (Vec<usize>, Vec<usize>) =
                own.partition(|&leaf| body.has_leaf(leaf));
            let scalars =
                self.scop.array_ids().filter(|&id| self.scop.array(id).private().is_some());
            let uses = |leaves: &[usize], id| {
                leaves
                    .iter()
                    .any(|&leaf| self.scop.users(id).contains(&self.leaves[leaf].piece.statement()))
            };
            !outside.is_empty() && { scalars }.any(|id| uses(&inside, id) && uses(&outside, id))
        };
        let role = match band.map(|(_, kind)| kind).filter(|_| !is_cut()) {
            Some(LoopKind::Parallel) => Role::Parallel,
            Some(LoopKind::Vector(lanes)) => Role::Vector(lanes),
            Some(LoopKind::Threads) => {
                let inside: Vec<&Placed> =
                    self.leaves.iter().filter(|placed| band_of(placed) == band).collect();
                let (range, part) =
                    (Interval { first: header.first, last: header.last }, Team::part());
                let own = Code::For(
                    Loop { first: part.first, last: part.last, ..header },
                    Box::new(body),
                );
                return teams::lower(self.scop, &inside, range, header.step, own, self.any_size);
            }
            _ => Role::Plain,
        };
        // On the source's own innermost loop, LLVM spends no more than it does without Ferrite.
        let is_own = |placed: &Placed| {
            placed.levels().last().is_some_and(|last| {
                let depth = self.scop.statement(placed.piece.statement()).depth();
                depth > 0 && placed.piece.functions()[last.dim].step(depth - 1) == Some(1)
            })
        };
        let is_too_large = body.nodes() > limits::WIDENED
            && !matches!(role, Role::Vector(_))
            && !body.first_leaf().is_some_and(|leaf| is_own(&self.leaves[leaf]));
        let role = if is_too_large { Role::Control } else { role };
        Ok(Code::For(Loop { role, ..header }, Box::new(body)))
    }
}
