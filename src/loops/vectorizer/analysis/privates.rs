//! The arrays of which each lane gets a copy. The copies are interleaved, so that one element of all
//! lanes is a vector.
//!
//! A stack slot of the iteration is private by its lifetime. An array from outside is *scratch* if each
//! iteration seems to write it before it reads it. Where the control flow does not show that, the new
//! code tracks the elements that each lane has written. It copies their last values back.

use rustc_hash::FxHashSet;

use super::accesses::{Access, Accesses, is_slot};
use super::distances::may_meet;
use super::divergence::Divergence;
use super::forms::{Address, Forms, ITERATION, Reading, Variable, partition, variables};
use super::patterns::varies;
use crate::analysis::pointer_uses::{PointerUses, UseKind};
use crate::llvm::{Opcode, Value};
use crate::loops::ir::expr::{Atom, Expr, Interval};
use crate::loops::vectorizer::obstacle::{Obstacle, Result};

/// The largest object that is taken whole, if the range of its subscripts is not known.
const WHOLE_OBJECT: i64 = 64 << 10;

pub struct Private {
    /// Its stack slots, each with its offset.
    pub slots: Vec<(Value, Expr)>,
    /// The address of its first byte, as a number.
    pub start: Expr,
    /// Of one copy.
    pub bytes: Expr,
    /// The bytes of an element. Each access is to whole elements.
    pub granule: i64,
    pub scratch: Option<Scratch>,
    /// The accesses whose ranges are not known. The new code tests that each is inside.
    pub confined: Vec<usize>,
}

pub struct Scratch {
    /// Of its first byte.
    pub address: Address,
    /// The offsets that a store may reach. Others are read from the user's array.
    pub written: Interval,
}

/// Marks their accesses.
pub fn find(
    forms: &mut Forms,
    accesses: &mut Accesses,
    divergence: &Divergence,
) -> Result<Vec<Private>> {
    let mut privates = Vec::new();
    for root in 0..accesses.roots.len() {
        let own = &accesses.roots[root];
        let found = match own.objects.iter().any(|&each| is_slot(each)) {
            true => Some((slots(forms, accesses, root)?, own.accesses.clone())),
            false => scratch(forms, accesses, root, divergence),
        };
        let Some((private, members)) = found else { continue };
        members.iter().for_each(|&member| accesses.all[member].private = Some(privates.len()));
        privates.push(private);
    }
    Ok(privates)
}

fn granule(accesses: &Accesses, members: &[usize]) -> i64 {
    // A slot is aligned for its elements, whatever a `memset` says.
    let is_whole = |Access { address, bytes, .. }: &Access| {
        is_slot(address.base) && address.offset.divided((*bytes).into()).is_some()
    };
    let of = |access: &Access| {
        if is_whole(access) {
            access.bytes
        } else {
            access.bytes.min(access.instruction.alignment().into())
        }
    };
    members.iter().map(|&member| of(&accesses.all[member])).min().unwrap_or(1)
}

fn slots(forms: &mut Forms, accesses: &Accesses, root: usize) -> Result<Private> {
    let (root, module) = (&accesses.roots[root], forms.iteration.analyses.function.module());
    let (mut slots, mut bytes) = (Vec::new(), Expr::default());
    for &object in &root.objects {
        let slot = object
            .as_instruction()
            .filter(|_| is_slot(object) && forms.iteration.is_invariant(object));
        let slot =
            slot.ok_or_else(|| Obstacle::unsupported(accesses.all[root.accesses[0]].instruction))?;
        let own = forms.number(slot.operand(0), Reading::Signed)
            * i128::from(module.size_of(slot.slot_type()));
        forms.assume(own.clone().at_least(0));
        slots.push((object, bytes.clone()));
        bytes = bytes + forms.name(own.greater(1.into()).round_up(8));
    }
    let start = forms.number(root.objects[0], Reading::Signed);
    Ok(Private {
        slots,
        start,
        bytes,
        granule: granule(accesses, &root.accesses),
        scratch: None,
        confined: Vec::new(),
    })
}

fn scratch(
    forms: &mut Forms,
    accesses: &mut Accesses,
    root: usize,
    divergence: &Divergence,
) -> Option<(Private, Vec<usize>)> {
    let (all, flow) = (&accesses.all, forms.flow);
    let mut members = accesses.roots[root].accesses.clone();
    members.retain(|&member| {
        !all[member].whole.mentions(&Atom::Variable(ITERATION)) && all[member].at > 0
    });
    let stores = Vec::from_iter(members.iter().copied().filter(|&member| all[member].is_write));
    let first = &all[*stores
        .first()
        .filter(|&&store| !variables(&all[store].whole).any(|id| varies(forms, divergence, id)))?];
    let base = Some(first.address.base).filter(|&base| forms.iteration.is_invariant(base));
    let base = base.unwrap_or(accesses.roots[root].objects[0]);
    if !forms.iteration.is_invariant(base) {
        return None;
    }
    members.retain(|&member| stores.iter().any(|&store| may_overlap(&all[store], &all[member])));
    let fixed = |member: usize| partition(&all[member].whole, |_| true)[1].clone();
    let starts = FxHashSet::from_iter(stores.iter().map(|&store| fixed(store)));
    let mut is_accumulator = |&load: &usize| {
        let mut earlier = stores
            .iter()
            .filter(|&&store| store <= load && may_overlap(&all[store], &all[load]))
            .peekable();
        if earlier.peek().is_none() {
            return starts.contains(&fixed(load))
                || stores.iter().any(|&store| is_ahead(forms, &all[load], &all[store]));
        }
        // A few stores cannot fill a row whose length is not known.
        let is_updated = |&store: &usize| all[store].whole == all[load].whole;
        earlier.all(|&store| all[store].is_fixed)
            && stores.iter().any(is_updated)
            && forms
                .range(&all[load].whole)
                .is_some_and(|own| (own.last - own.first).as_constant().is_none())
    };
    if members.iter().any(&mut is_accumulator) {
        return None;
    }
    let uncovered = uncovered(forms, accesses, divergence, &members);
    let is_dead =
        uncovered.iter().all(|&member| all[member].is_write) && is_local(forms, accesses, root);
    // Those simply store lane after lane.
    let is_only_written =
        members == stores && members.iter().all(|&each| flow.loops[all[each].at].is_none());
    if is_only_written && !is_dead {
        return None;
    }

    let origin = forms.number(base, Reading::Signed);
    let object =
        forms.iteration.in_source(base).filter(|_| accesses.roots[root].objects.len() == 1);
    let object = object.and_then(|own| forms.iteration.source.analyses.object_bytes(own));
    let whole =
        object.filter(|&bytes| bytes <= WHOLE_OBJECT).map(|bytes| Interval::from(0.into(), bytes));
    let is_bounded = |&each: &usize| whole.is_some() || forms.range(&all[each].whole).is_some();
    let (bounded, confined): (Vec<usize>, Vec<usize>) =
        members.iter().copied().partition(is_bounded);
    let mut hull = |members: &[usize]| {
        let offsets =
            members.iter().map(|&each| (all[each].whole.clone() - origin.clone(), all[each].bytes));
        super::hulls::of_ranges(forms, Vec::from_iter(offsets)).or(whole.clone())
    };
    let has_loose_store = confined.iter().any(|&each| all[each].is_write);
    let (Interval { first, last }, written) =
        (hull(&bounded)?, hull(if has_loose_store { &bounded } else { &stores })?);
    let granule = granule(accesses, &members);
    // The ends of a range may be rounded outwards, and so lie inside an element.
    let is_aligned = |offset: &Expr| offset.divided(granule.into()).is_some();
    let start = match &all[stores[0]].address {
        own if own.base == base && is_aligned(&own.offset) && is_aligned(&first) => first,
        _ => {
            let misalignment = (origin.clone() + first.clone()).modulo(granule);
            forms.name(first - misalignment)
        }
    };
    let bytes = forms.name((last - start.clone() + 1).greater(1.into()).round_up(granule));
    let written =
        Interval { first: written.first - start.clone(), last: written.last - start.clone() };
    let scratch =
        (!is_dead).then(|| Scratch { address: Address { base, offset: start.clone() }, written });
    uncovered.iter().for_each(|&member| accesses.all[member].is_tracked = !is_dead);
    Some((
        Private { slots: Vec::new(), start: origin + start, bytes, granule, scratch, confined },
        members,
    ))
}

/// Whether a load gets to each element before a store of the same loop does.
fn is_ahead(forms: &mut Forms, load: &Access, store: &Access) -> bool {
    let Some(header) = forms.flow.loops[load.at].filter(|_| load.family == store.family) else {
        return false;
    };
    let step = load.whole.slope(&Atom::Variable(forms.variable(Variable::Counter(header))));
    step.and_then(|own| own.as_constant())
        .is_some_and(|step| step * (load.offset - store.offset) > 0)
}

fn may_overlap(a: &Access, b: &Access) -> bool {
    may_meet(a, b, true)
}

/// The accesses to which some path leads that has no access to the same bytes.
fn uncovered(
    forms: &mut Forms,
    accesses: &Accesses,
    divergence: &Divergence,
    members: &[usize],
) -> Vec<usize> {
    let (flow, all, granule) = (forms.flow, &accesses.all, granule(accesses, members));
    let elements = |range: Interval| -> Option<Vec<Expr>> {
        let bytes =
            (range.last - range.first.clone()).as_constant().filter(|&bytes| bytes < 1024)?;
        Some((0..=bytes).step_by(granule as usize).map(|at| range.first.clone() + at).collect())
    };
    let (mut after, mut found) = (Vec::<FxHashSet<Expr>>::new(), Vec::new());
    for at in 0..flow.blocks.len() {
        let earlier = flow.predecessors[at]
            .iter()
            .filter(|&&from| from < at)
            .map(|&from| after[from].clone());
        let mut known = earlier.reduce(|a, b| &a & &b).unwrap_or_default();
        for &member in members.iter().filter(|&&member| all[member].at == at) {
            let Access { whole, bytes, .. } = &all[member];
            let own =
                elements(Interval::from(whole.clone(), *bytes)).expect("its length is a constant");
            let mut possible = || {
                let range = forms.range(whole)?;
                elements(Interval { last: range.last + i128::from(bytes - 1), ..range })
            };
            let has =
                |all: &Vec<Expr>| !all.is_empty() && all.iter().all(|each| known.contains(each));
            let is_known = has(&own) || possible().is_some_and(|all| has(&all));
            let is_divergent = !divergence.has_all_lanes(flow, at)
                || variables(whole).any(|id| varies(forms, divergence, id));
            let mut is_filled =
                || found.iter().any(|&store| fills(forms, divergence, &all[store], &all[member]));
            if !(is_known || is_divergent && is_filled()) {
                found.push(member);
            }
            known.extend(own);
        }
        after.push(known);
    }
    found
}

/// Whether an earlier loop stores to each element that a later access may reach. It assumes that the
/// loop runs.
fn fills(forms: &mut Forms, divergence: &Divergence, store: &Access, later: &Access) -> bool {
    let flow = forms.flow;
    let is_earlier = |&header: &usize| {
        store.is_write
            && flow.subtree(header).end <= later.at
            && flow.around(store.at).count() == 1
            && flow.dominates_latch(header, store.at)
            && divergence.has_all_lanes(flow, store.at)
    };
    let Some(header) = flow.loops[store.at].filter(is_earlier) else { return false };
    let counter = forms.variable(Variable::Counter(header));
    let step = store.whole.slope(&Atom::Variable(counter)).and_then(|step| step.as_constant());
    if !variables(&store.whole).eq([counter])
        || step.map(i128::abs) != Some(store.bytes.into())
        || !forms.is_counted(header)
    {
        return false;
    }
    let guards =
        std::iter::successors(Some(header), |&at| Some(flow.parents[at]).filter(|&at| at > 0));
    let guard = |at: usize| {
        let test = flow
            .test_for(flow.parents[at], at)
            .filter(|_| flow.predecessors[at] == [flow.parents[at]]);
        test.filter(|&(test, _)| forms.iteration.is_invariant(test))
    };
    let guards: Option<Vec<_>> = guards.filter(|&at| !flow.is_certain[at]).map(guard).collect();
    let (Some(guards), Some(written), Some(used)) =
        (guards, forms.range(&store.whole), forms.range(&later.whole))
    else {
        return false;
    };
    let margins = [
        used.first - written.first,
        written.last - used.last + i128::from(store.bytes - later.bytes),
    ];
    margins.iter().all(|margin| margin.as_constant() >= Some(0))
        && guards.into_iter().all(|(test, outcome)| forms.assume_always(test, outcome))
}

/// Whether nothing but the loop reads a root's objects.
fn is_local(forms: &Forms, accesses: &Accesses, root: usize) -> bool {
    let source = forms.iteration.source;
    let is_local = |object: &Value| {
        let object = forms.iteration.in_source(*object)?.underlying_object();
        let definition = object.as_instruction()?;
        let is_fresh =
            definition.opcode() == Opcode::Alloca || source.analyses.allocates(definition);
        let all = PointerUses::of(source.analyses, object).filter(|_| is_fresh)?;
        Some(all.uses.iter().all(|each| {
            use UseKind::*;
            let is_blind =
                matches!(each.kind, Store | MemTarget | Free | LifetimeMarker | Hint | Compare);
            is_blind || source.contains(each.user.block()) && !each.kind.may_capture()
        }))
    };
    let own = &accesses.roots[root];
    let is_scratch = |&each: &usize| {
        let access = &accesses.all[each];
        access.at > 0 && !access.whole.mentions(&Atom::Variable(ITERATION))
    };
    own.objects.iter().all(|object| is_local(object) == Some(true))
        && own.accesses.iter().all(is_scratch)
}
