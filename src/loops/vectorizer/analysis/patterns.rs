//! How the addresses of an access lie across the lanes.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;

use super::accesses::Access;
use super::alternatives;
use super::distances::may_meet;
use super::divergence::Divergence;
use super::forms::{
    Address, Forms, ITERATION, Reading, Variable, is_invariant, low_half, variables,
};
use super::phases::{Mode, mode};
use super::plan::Plan;
use super::recurrences::dependents;
use crate::llvm::{Block, Opcode, Value};
use crate::loops::arms::Tests;
use crate::loops::ir::expr::{Atom, Expr, VariableId};

/// Operations that are looked through for the usual slope of a subscript.
const DEPTH: usize = 8;

#[derive(PartialEq)]
pub enum Pattern {
    Uniform,
    /// With the bytes from one lane to the next.
    Strided(Expr),
    /// A load from one of a few contiguous addresses.
    Chosen(Vec<(Tests, Address)>),
    /// The active lanes' elements are adjacent, as for `if (keep) out[n++] = x`.
    Packed,
    /// Contiguous wherever these varying values have these slopes, as a clamped subscript or an upwind
    /// neighbour mostly has. The new code tests that.
    MostlyContiguous(Vec<(VariableId, i64)>),
    Scattered,
}

/// Accesses of one kind, size and block to adjacent elements, as to the fields of a struct. Each lane
/// moves several elements at once, and shuffles do the rest.
pub struct Run {
    /// For each element in the order of addresses, the accesses to it.
    pub elements: Vec<Vec<usize>>,
    /// The access at which all are made: the first load, or the last store.
    pub leader: usize,
}

impl Pattern {
    /// `masked_bytes` is the size of the smallest elements that can be loaded under a mask.
    pub fn of(
        forms: &mut Forms,
        divergence: &Divergence,
        access: &Access,
        masked_bytes: i64,
        all: &[Access],
    ) -> Self {
        let varying =
            Vec::from_iter(variables(&access.whole).filter(|&id| varies(forms, divergence, id)));
        match access.whole.slope(&Atom::Variable(ITERATION)) {
            None => Self::Scattered,
            Some(stride) if varying.is_empty() => {
                if stride.is_zero() {
                    Self::Uniform
                } else {
                    Self::Strided(stride)
                }
            }
            Some(_)
                if !access.is_write
                    && access.private.is_none()
                    && access.bytes >= masked_bytes
                    && let Some(all) = alternatives::find(forms, divergence, access) =>
            {
                Self::Chosen(all)
            }
            Some(_) if masked_bytes == 1 && is_packed(forms, access) => Self::Packed,
            Some(_) => {
                let is_centre = |other: &Access| {
                    other.root == access.root
                        && other.whole.slope(&Atom::Variable(ITERATION))
                            == Some(i128::from(access.bytes).into())
                };
                let trusts_tables = !access.is_write && all.iter().any(is_centre);
                let mut guess =
                    Guess { forms, divergence, along: Variable::Iteration, trusts_tables };
                let slopes = varying
                    .iter()
                    .map(|&id| Some((id, guess.of_variable(id, DEPTH)?)))
                    .collect::<Option<Vec<_>>>();
                let is_contiguous = access.private.is_none()
                    && guess.of_form(&access.whole, DEPTH) == Some(access.bytes);
                slopes.filter(|_| is_contiguous).map_or(Self::Scattered, Self::MostlyContiguous)
            }
        }
    }

    /// Whether it is contiguous only if a table or a conditional counter goes up by one. Where that fails, it is likely to go on failing.
    pub fn follows_data(&self, forms: &Forms) -> bool {
        let Self::MostlyContiguous(slopes) = self else { return false };
        let is_data = |value: Value| {
            let mut casts = std::iter::successors(Some(value), |own| {
                let cast = own.as_instruction()?;
                matches!(cast.opcode(), Opcode::SExt | Opcode::ZExt).then(|| cast.operand(0))
            });
            casts.any(|own| match own.as_instruction() {
                Some(each) => each.opcode() == Opcode::Load,
                None => forms.iteration.phi_number(own).is_some_and(|number| {
                    dependents(forms, own).contains(&forms.outputs.next[number])
                }),
            })
        };
        slopes.iter().any(|&(id, _)| forms.value_of(id).is_some_and(is_data))
    }

    /// 1 or -1, if the lanes' elements are adjacent.
    pub fn direction(&self, bytes: i64) -> Option<i64> {
        let Self::Strided(stride) = self else { return None };
        stride
            .as_constant()
            .filter(|stride| stride.abs() == bytes.into())
            .map(|stride| stride.signum() as i64)
    }
}

/// Whether an address moves by one element in just the iterations that make the access.
fn is_packed(forms: &mut Forms, access: &Access) -> bool {
    let (flow, target) = (forms.flow, forms.iteration.analyses.target());
    let has_instruction = access.bytes >= 4 || target.has_x86_feature("avx512vbmi2");
    let mut check = || {
        let counter = variables(&access.whole).exactly_one().ok()?;
        let phi = forms.value_of(counter)?;
        let next = forms.outputs.next[forms.iteration.phi_number(phi)?];
        let slope = access.whole.slope(&Atom::Variable(counter))?.as_constant()?;
        let (gain, from) = gain_on_edge(forms, phi, next)?;
        let is_own = from == flow.blocks[access.at]
            && flow.successors[access.at].len() == 1
            && flow.loops[access.at].is_none();
        let never_wraps = phi.ty().integer_bits().is_none_or(|bits| bits == 64)
            || forms.range(&counter.into()).is_some();
        Some(is_own && never_wraps && slope * gain == access.bytes.into())
    };
    access.private.is_none() && has_instruction && check() == Some(true)
}

/// What a phi gains if one block runs, where it gains nothing otherwise.
fn gain_on_edge(forms: &mut Forms, phi: Value, next: Value) -> Option<(i128, Block)> {
    let last = next.as_instruction()?;
    let is_sum = last.opcode() == Opcode::Add && last.operand(0) == phi;
    let (join, unchanged) =
        if is_sum { (last.operand(1).as_instruction()?, phi.ty().zero()) } else { (last, phi) };
    let edges = Some(join).filter(|each| each.opcode() == Opcode::Phi)?.incoming();
    let (moved, from) =
        edges.into_iter().filter(|&(own, _)| own != unchanged).exactly_one().ok()?;
    let [least, most] =
        if is_sum { [moved.as_integer()?.into(); 2] } else { forms.gains(moved, phi, DEPTH)? };
    (least == most).then_some((most, from))
}

/// For an access whose lanes are close together, but which goes to another row in each step of an inner
/// loop: the bytes from lane to lane, and from step to step.
pub fn column_walk(
    forms: &mut Forms,
    divergence: &Divergence,
    access: &Access,
) -> Option<(i64, Expr)> {
    let header = forms.flow.loops[access.at].filter(|_| access.private.is_none())?;
    let mut guess = Guess { forms, divergence, along: Variable::Iteration, trusts_tables: false };
    let across = guess.of_form(&access.whole, DEPTH).filter(|bytes| (1..=64).contains(bytes))?;
    guess.along = Variable::Counter(header);
    let down = guess.change(&access.whole, DEPTH).filter(is_invariant)?;
    down.as_constant().is_none_or(|bytes| bytes.abs() >= 1024).then_some((across, down))
}

/// Apart from the iteration's own number.
pub fn varies(forms: &Forms, divergence: &Divergence, id: VariableId) -> bool {
    matches!(forms.variables[id.0], Variable::Value(value, _) if divergence.varies(value))
}

/// Guesses what a value gains from one lane to the next, if all make the same choices.
struct Guess<'g, 'i> {
    forms: &'g mut Forms<'i>,
    divergence: &'g Divergence,
    /// The counter that takes a step.
    along: Variable,
    /// Whether a table of subscripts is taken to count up, as one of a stencil's neighbours does.
    trusts_tables: bool,
}

impl Guess<'_, '_> {
    fn of_form(&mut self, form: &Expr, depth: usize) -> Option<i64> {
        self.change(form, depth)?.as_constant()?.try_into().ok()
    }

    fn change(&mut self, form: &Expr, depth: usize) -> Option<Expr> {
        let mut moved = IndexMap::new();
        for id in variables(form) {
            moved.insert(
                Atom::Variable(id),
                Expr::from(id) + i128::from(self.of_variable(id, depth)?),
            );
        }
        Some(form.replace(&|atom| moved.get(atom).cloned()) - form.clone())
    }

    fn of_variable(&mut self, id: VariableId, depth: usize) -> Option<i64> {
        use Opcode::*;
        let value = match self.forms.variables[id.0] {
            own if own == self.along => return Some(1),
            Variable::Value(value, _) if self.divergence.varies(value) => value,
            _ => return Some(0),
        };
        if value.ty().integer_bits() == Some(1) {
            return Some(0);
        }
        let depth = depth.checked_sub(1)?;
        if let Some(number) = self.forms.iteration.phi_number(value) {
            let next = self.forms.outputs.next[number];
            if let Some([_, most]) = self.forms.gains(next, value, DEPTH) {
                return most.try_into().ok();
            }
            let next = self.forms.number(next, Reading::Wrapping);
            return self.of_form(&next, depth);
        }
        let operation = value.as_instruction()?;
        let (flow, operands) = (self.forms.flow, operation.operands());
        let trusts_tables = self.trusts_tables;
        let mut of = |value: Value| {
            value.ty().address_space().or(value.ty().integer_bits().filter(|&bits| bits <= 64))?;
            let form = self.forms.number(value, Reading::Wrapping);
            self.of_form(&form, depth)
        };
        if let Some(whole) = low_half(operation) {
            return of(whole);
        }
        let is_choice = operation.is_lanewise_intrinsic()
            || operation.opcode() == Phi && !flow.is_header(flow.position(operation.block()));
        let mut all = |from: usize| {
            operands[from..].iter().take(4).map(|&each| of(each)).collect::<Option<Vec<i64>>>()
        };
        match operation.opcode() {
            Select => all(1)?.into_iter().max(),
            _ if is_choice => all(0)?.into_iter().max(),
            URem | SRem | And | Freeze | Trunc | SExt | ZExt => all(0)?.first().copied(),
            Add | Or => Some(all(0)?.into_iter().sum()),
            Sub => all(0)?.into_iter().reduce(|a, b| a - b),
            Load if trusts_tables => {
                let bytes = operation.block().function().module().size_of(value.ty());
                (all(0)?[0] == bytes).then_some(1)
            }
            Load | Phi => None,
            _ => all(0)?.into_iter().all(|slope| slope == 0).then_some(0),
        }
    }
}

/// Of all shared accesses in vectors that are neither uniform nor contiguous.
pub fn runs(plan: &Plan) -> Vec<Run> {
    let (all, mut closed) = (&plan.accesses.all, Vec::new());
    let phase = |access: &Access| plan.phases.of(access.instruction.value());
    let ordered: rustc_hash::FxHashSet<usize> =
        plan.dependences.orders.iter().flatten().copied().collect();
    for (_, block) in
        &(0..all.len()).filter(|&each| plan.is_made(each)).chunk_by(|&each| all[each].at)
    {
        // Each with whether no later access may join it.
        let mut open = Vec::<(Vec<usize>, bool)>::new();
        let mut passed = Vec::<usize>::new();
        for number in block {
            let access = &all[number];
            let conflicts = |other: &Access| {
                other.root == access.root
                    && (other.is_write || access.is_write)
                    && may_meet(other, access, false)
            };
            // A store waits for the last of its run, and a load goes up to the first. They must not cross.
            for (members, is_closed) in
                open.iter_mut().filter(|(members, _)| all[members[0]].is_write)
            {
                *is_closed |= members.iter().any(|&member| conflicts(&all[member]));
            }
            let made_at = |&store: &usize| {
                let own = open.iter().find(|(members, _)| members.contains(&store));
                own.map_or(store, |(members, _)| members[members.len() - 1])
            };
            let blockers =
                passed.iter().filter(|&&other| !access.is_write && conflicts(&all[other]));
            let blocker = blockers.map(made_at).max();
            passed.extend(access.is_write.then_some(number));
            let pattern = &plan.patterns[number];
            if access.private.is_some()
                || mode(phase(access)) != Mode::Vector
                || !matches!(pattern, Pattern::Strided(_) | Pattern::Scattered)
                || pattern.direction(access.bytes).is_some()
            {
                continue;
            }
            let is_alone = ordered.contains(&number);
            let fits = |(members, is_closed): &&mut (Vec<usize>, bool)| {
                let first = &all[members[0]];
                !is_closed
                    && !is_alone
                    && blocker < Some(members[0])
                    && (first.is_write, first.bytes, phase(first))
                        == (access.is_write, access.bytes, phase(access))
                    && first.family == access.family
            };
            match open.iter_mut().find(fits) {
                Some((members, _)) => members.push(number),
                None => open.push((vec![number], is_alone)),
            }
        }
        closed.extend(open.into_iter().map(|(members, _)| members));
    }
    closed.into_iter().flat_map(|members| adjacent(all, members)).collect()
}

fn adjacent(all: &[Access], mut members: Vec<usize>) -> Vec<Run> {
    let (place, bytes) = (|&member: &usize| all[member].offset, all[members[0]].bytes);
    members.sort_by_key(place);
    let run = |members: &[usize]| {
        let ends = members.iter().copied().minmax().into_option().expect("a run has an access");
        let elements =
            members.chunk_by(|a, b| place(a) == place(b)).map(<[usize]>::to_vec).collect();
        Run { elements, leader: if all[members[0]].is_write { ends.1 } else { ends.0 } }
    };
    members.chunk_by(|a, b| [0, bytes.into()].contains(&(place(b) - place(a)))).map(run).collect()
}

/// The parts of a run that each lane moves at once.
pub fn pieces(length: usize, bytes: i64) -> Vec<Range<usize>> {
    let most = (16 / bytes as usize).min(4);
    let from = |start: usize| {
        (start < length).then(|| start..start + (1 << (length - start).min(most).ilog2()))
    };
    std::iter::successors(from(0), |piece| from(piece.end)).collect()
}

/// The elements from one lane's run to the next, if whole vectors and shuffles are the cheaper way.
pub fn dense_factor(
    stride: Option<i128>,
    bytes: i64,
    length: usize,
    may_have_gaps: bool,
) -> Option<i64> {
    let factor =
        i64::try_from(stride.filter(|stride| stride % i128::from(bytes) == 0)? / i128::from(bytes))
            .ok()?;
    let is_filled = factor == length as i64 || may_have_gaps && factor > length as i64;
    (is_filled && (2..=if bytes == 8 { 2 } else { 4 }).contains(&factor)).then_some(factor)
}
