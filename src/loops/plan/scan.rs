//! Has isl generate the loops of a schedule tree, down to its statements and kernels.
//!
//! To isl, a leaf is the set of values of the loops around it. A kernel's own loops stay out of isl,
//! which takes seconds over an unrolled register tile.

use super::ranges::Ranges;
use super::storage::{Frame, Point};
use super::{Code, Loop, Role, Scratch, Team, kernel, strips, teams};
use crate::isl::{AstExprKind, AstNode, AstNodeKind, Build, Id, Operator, Schedule, Set};
use crate::llvm::Module;
use crate::loops::expr::{Expr, Interval, VariableId};
use crate::loops::machine::Machine;
use crate::loops::model::{Scop, StatementId};
use crate::loops::rejection::Result;
use crate::loops::schedule::{Leaf, Level, Share, Tree, Turn};
use crate::loops::verify::Carried;

struct Scanner<'r, 'a, 'c> {
    ranges: &'r mut Ranges<'a, 'c>,
    machine: Machine,
    scop: &'a Scop<'c>,
    module: Module,
    leaves: Vec<Leaf<'a>>,
    carried: &'a Carried,
    scratch: Scratch,
}

pub fn lower<'a>(
    ranges: &mut Ranges<'a, '_>,
    module: Module,
    machine: Machine,
    tree: &'a Tree,
    carried: &'a Carried,
) -> Result<(Code, Scratch)> {
    let (scop, leaves, scratch) = (ranges.scop, tree.leaves(), Scratch::default());
    let mut scanner = Scanner { ranges, machine, scop, module, leaves, carried, scratch };
    let (schedule, sets) = scanner.schedule(tree, &mut Vec::new());
    let anywhere = sets[0].clone().parameters().space().universe();
    let code = scanner.node(&Build::within(anywhere).loops(schedule), 0)?;
    Ok((code, scanner.scratch))
}

impl<'c> Scanner<'_, '_, 'c> {
    /// isl's form of a tree inside some loops, and the sets of its leaves.
    fn schedule(&self, tree: &Tree, around: &mut Vec<Level>) -> (Schedule<'c>, Vec<Set<'c>>) {
        match tree {
            Tree::Statement(statement) => self.leaf(*statement, around),
            Tree::Kernel(kernel) => self.leaf(kernel.statement, around),
            Tree::Expand(_, body) | Tree::Threads(_, body) => self.schedule(body, around),
            Tree::Loop(level, body) => {
                around.push(*level);
                let (inner, sets) = self.schedule(body, around);
                around.pop();
                (inner.inside_loop(&sets, around.len()), sets)
            }
            Tree::Sequence(children) => {
                let parts = children.iter().map(|child| self.schedule(child, around));
                let join = |(a, a_sets): (Schedule<'c>, Vec<_>), (b, b_sets)| {
                    (a.followed_by(b), [a_sets, b_sets].concat())
                };
                parts.reduce(join).expect("a sequence has a child")
            }
        }
    }

    fn leaf(&self, id: StatementId, around: &[Level]) -> (Schedule<'c>, Vec<Set<'c>>) {
        let (statement, polyhedra) = (self.scop.statement(id), &self.scop.polyhedra);
        let indices: Vec<Expr> = around.iter().map(|level| level.index()).collect();
        let values = polyhedra.map(&statement.domain, statement.depth(), &indices).range();
        let set = values.coalesce().named(Id::new(polyhedra.context, &id.to_string()));
        (Schedule::leaf(set.clone()), vec![set])
    }

    /// Whether a loop is the innermost of all statements in it, and carries none of their dependences.
    fn is_parallel(&self, variable: VariableId, body: &Code) -> bool {
        let Some(inside) = body.plain_statements() else { return false };
        let mut leaves = self.leaves.iter().filter(|leaf| inside.contains(&leaf.statement));
        leaves.all(|leaf| {
            leaf.levels().len() == variable.0 + 1
                && self.scop.statement(leaf.statement).touches.is_empty()
        }) && !self.carried.iter().any(|pair| pair.iter().all(|id| inside.contains(id)))
    }

    /// How threads share a loop, if they do.
    fn share(&self, variable: VariableId, body: &Code) -> Option<&Share> {
        let statement = body.first_statement()?;
        let leaf = self.leaves.iter().find(|leaf| leaf.statement == statement)?;
        let outside = leaf.before_threads()?.iter().filter(|turn| matches!(turn, Turn::Into(_)));
        leaf.team.filter(|_| outside.count() == variable.0).map(|fork| fork.share)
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
                let role =
                    if self.is_parallel(variable, &body) { Role::Parallel } else { Role::Plain };
                let header =
                    Loop { variable, first: polyhedra.read_value(&start)?, last, step, role };
                let Some(share) = self.share(variable, &body) else {
                    return Ok(strips::repeat(header, body));
                };
                let (range, part) =
                    (Interval { first: header.first, last: header.last }, Team::part());
                let own = Code::For(
                    Loop { first: part.first, last: part.last, ..header },
                    Box::new(body),
                );
                teams::lower(self.scop, share, range, step, own)?
            }
            AstNodeKind::Leaf { name, point: values } => {
                let leaf = self
                    .leaves
                    .iter()
                    .find(|leaf| leaf.statement.to_string() == name)
                    .expect("a known leaf");
                let mut point = Point::default();
                for (level, value) in leaf.levels().into_iter().zip(&values) {
                    point.set(level, polyhedra.read_value(value)?);
                }
                let mut frame = Frame::new(self.ranges, self.module, leaf, &mut self.scratch)?;
                let code = match leaf.kernel {
                    Some(shape) => {
                        kernel::lower(&mut frame, self.machine, shape, leaf, point, used)?
                    }
                    None => Code::Run(frame.instance(&point)),
                };
                frame.finish();
                code
            }
        })
    }
}
