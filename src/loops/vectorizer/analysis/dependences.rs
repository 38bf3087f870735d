//! What keeps the lanes from each other's memory.
//!
//! For each store and each other access, that is one of five things: alias analysis; a check before the
//! loop; a *watch*, which tests each address of a load whose range is not known; a comparison of the lanes'
//! [footprints](super::footprints); or an order, in which the two are made for all lanes.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::accesses::{Access, Accesses, is_slot};
use super::distances::{self, Relation, Shape};
use super::forms::{Forms, Parameter};
use super::hulls;
use super::privates::Private;
use crate::llvm::{Instruction, Value};
use crate::loops::ir::expr::{Condition, Expr, Interval};
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::obstacle::{Obstacle, Result};

/// Accesses to one object whose fixed parts are closer than this are taken to be to one array.
const SAME_ARRAY: i128 = 256;

#[derive(Default)]
pub struct Dependences {
    /// An earlier iteration may make the first access, and a later one the second, on the same bytes.
    pub orders: IndexSet<[usize; 2]>,
    /// For a load: the ranges that it must stay out of.
    pub watched: IndexMap<usize, IndexSet<Interval>>,
    /// Those whose footprints are compared. No order would do, since an inner loop has one of them.
    pub inspected: IndexSet<[usize; 2]>,
    pub checks: IndexSet<Condition>,
    /// Whether one of those takes two parts of one array for ranges, which fails if they interleave.
    pub has_doubtful_check: bool,
    /// Checks, each with a weaker one that does if the accesses of an iteration keep their order.
    pub in_place: IndexSet<[Condition; 2]>,
}

/// Accesses to one root that are checked together.
struct Group {
    root: usize,
    members: Vec<usize>,
    is_written: bool,
    /// If its addresses move with the iteration alone.
    stride: Option<Expr>,
    /// `None` if it has no bounds.
    range: Option<Interval>,
}

struct Finder<'f, 'i> {
    forms: &'f mut Forms<'i>,
    accesses: &'f Accesses,
    shapes: Vec<Shape>,
    found: Dependences,
}

/// `errno_calls` may write `errno`.
pub fn find(
    forms: &mut Forms,
    accesses: &Accesses,
    privates: &[Private],
    errno_calls: &[Instruction],
) -> Result<Dependences> {
    let shapes = accesses.all.iter().map(Shape::of).collect();
    let mut finder = Finder { forms, accesses, shapes, found: Dependences::default() };
    (0..accesses.roots.len()).try_for_each(|root| finder.within(root))?;
    let groups = finder.groups(privates);
    if groups.len() * groups.iter().filter(|group| group.is_written).count() > limits::RELATIONS {
        return Err(Reason::TooLarge("dependences").into());
    }
    for [a, b] in groups.iter().array_combinations() {
        let is_private = |group: &Group| accesses.all[group.members[0]].private.is_some();
        let is_open = (a.is_written || b.is_written)
            && if a.root == b.root {
                is_private(a) != is_private(b)
            } else {
                finder.may_alias(a, b)
            };
        if is_open && !finder.between(a, b) {
            if finder.forms.iteration.assumes_apart {
                return Err(Obstacle::MayOverlap);
            } else if is_private(a) || is_private(b) {
                return Err(accesses.dependence(finder.forms, a.members[0], b.members[0]));
            }
            let is_inspected = finder.may_inspect(&a.members) || finder.may_inspect(&b.members);
            for (&x, &y) in a.members.iter().cartesian_product(&b.members) {
                match is_inspected {
                    true => drop(finder.found.inspected.insert([x, y])),
                    false => finder.order([x, y], [true; 2], true),
                }
            }
        }
    }
    if let Some(&call) = errno_calls.first() {
        groups.iter().try_for_each(|group| finder.beside_errno(group, call))?;
    }
    match finder.found.checks.len() + finder.found.in_place.len() > limits::CHECKS {
        true => Err(Reason::TooLarge("run-time checks").into()),
        false => Ok(finder.found),
    }
}

impl Finder<'_, '_> {
    fn hull(
        &mut self,
        members: &[usize],
        address: impl Fn(&Access, &Shape) -> Expr,
    ) -> Option<Interval> {
        let of = |&each: &usize| {
            (address(&self.accesses.all[each], &self.shapes[each]), self.shapes[each].bytes)
        };
        hulls::of_ranges(self.forms, members.iter().map(of).collect())
    }

    fn range(&mut self, members: &[usize]) -> Option<Interval> {
        self.hull(members, |access, _| access.whole.clone())
    }

    /// Where a pragma promises that iterations are independent, it is believed instead.
    fn may_inspect(&self, members: &[usize]) -> bool {
        let is_in_loop =
            |&each: &usize| self.forms.flow.loops[self.accesses.all[each].at].is_some();
        !self.forms.iteration.source.is_simd && members.iter().any(is_in_loop)
    }

    /// Pair by pair, for the shared accesses to one root.
    fn within(&mut self, root: usize) -> Result<()> {
        let (all, flow) = (&self.accesses.all, self.forms.flow);
        let mut alike = IndexMap::<_, Vec<usize>>::new();
        for &each in
            self.accesses.roots[root].accesses.iter().filter(|&&each| all[each].private.is_none())
        {
            let Access { family, offset, bytes, is_write, .. } = all[each];
            alike.entry((family, offset, bytes, is_write)).or_default().push(each);
        }
        let mut known = FxHashMap::default();
        let is_row = |members: &Vec<usize>| {
            all[members[0]].is_write && self.may_inspect(members) && self.range(members).is_none()
        };
        let has_rows = alike.values().any(is_row);
        for writes in alike.values().filter(|members| all[members[0]].is_write) {
            for others in alike.values() {
                let [write, other] = [writes[0], others[0]].map(|each| &all[each]);
                // Most pairs differ from some other only by a common offset.
                let key = (
                    [write, other].map(|each| (each.family, each.bytes)),
                    write.offset - other.offset,
                );
                let pairs = self.found.orders.len() + self.found.inspected.len();
                if known.len().max(pairs) > limits::RELATIONS {
                    return Err(Reason::TooLarge("dependences").into());
                }
                let &mut (orders, distance) = known.entry(key).or_insert_with(|| {
                    let shapes = [writes[0], others[0]].map(|each| &self.shapes[each]);
                    let distance =
                        (shapes[0].fixed.clone() - shapes[1].fixed.clone()).as_constant();
                    match distances::relate(self.forms, [write, other], shapes) {
                        Relation::Ordered(orders) => (orders, distance),
                        Relation::ApartIf(test) => {
                            self.found.has_doubtful_check |= shapes[0].stride != shapes[1].stride;
                            self.found.checks.insert(test);
                            ([false; 2], distance)
                        }
                    }
                });
                if orders == [false; 2] {
                    continue;
                }
                let is_apart = distance.is_none_or(|bytes| bytes.abs() >= SAME_ARRAY);
                if orders == [true; 2] && !other.is_write && is_apart && self.watch(writes, others)
                {
                    continue;
                }
                let is_unknown = orders == [true; 2] && self.range(writes).is_none();
                let is_vague = is_unknown || orders == [true; 2] && self.range(others).is_none();
                let is_in_loop = self.may_inspect(writes) || self.may_inspect(others);
                if is_vague && (is_in_loop || has_rows) {
                    let pairs = writes.iter().cartesian_product(others);
                    self.found.inspected.extend(pairs.map(|(&x, &y)| [x, y]));
                    continue;
                }
                for (&x, &y) in writes.iter().cartesian_product(others) {
                    // One store goes lane after lane, but only within one step of an inner loop.
                    if x != y || flow.loops[all[x].at].is_some() {
                        self.order([x, y], orders, is_unknown);
                    }
                }
            }
        }
        Ok(())
    }

    /// Notes the orders in which two accesses may meet. Where data decides that, a pragma is believed.
    fn order(&mut self, [x, y]: [usize; 2], orders: [bool; 2], is_unknown: bool) {
        let is_promised = is_unknown && self.forms.iteration.source.is_simd;
        // All lanes take the steps of an inner loop together, in the order of its body.
        let [a, b] = [x, y].map(|own| self.forms.flow.around(self.accesses.all[own].at).last());
        let stays =
            |[first, then]: &[usize; 2]| !is_promised || first < then && (a.is_none() || a != b);
        let pairs = [[x, y], [y, x]].into_iter().zip(orders).filter(|(_, may)| *may);
        let pairs = pairs.map(|(pair, _)| pair).filter(stays);
        self.found.orders.extend(pairs);
    }

    /// Returns false if the stores have no bounds, or the loads have.
    fn watch(&mut self, stores: &[usize], loads: &[usize]) -> bool {
        let range = self.range(stores).filter(|_| self.range(loads).is_none());
        range.inspect(|range| self.keep_out(loads, range)).is_some()
    }

    fn keep_out(&mut self, loads: &[usize], range: &Interval) {
        for &load in loads {
            self.found.watched.entry(load).or_default().insert(range.clone());
        }
    }

    fn groups(&mut self, privates: &[Private]) -> Vec<Group> {
        let (accesses, mut classes) = (self.accesses, IndexMap::<_, Vec<usize>>::new());
        for (index, access) in accesses.all.iter().enumerate() {
            let is_fixed = |&object: &Value| is_slot(object) || object.is_constant_memory();
            if accesses.roots[access.root].objects.iter().all(is_fixed) {
                continue;
            }
            let (shape, is_shared) = (self.shapes[index].clone(), access.private.is_none());
            let stride =
                Some(shape.stride).filter(|stride| shape.others.is_empty() && !stride.is_zero());
            let is_bounded = !is_shared || self.forms.range(&access.whole).is_some();
            let key =
                (access.root, access.private, stride, is_bounded, access.is_write || !is_shared);
            classes.entry(key).or_default().push(index);
        }
        let group = |((root, private, stride, _, is_written), members): (
            (_, Option<usize>, _, _, _),
            Vec<usize>,
        )| {
            let range = match private.map(|number| &privates[number]) {
                Some(Private { start, bytes, .. }) => {
                    Some(Interval { first: start.clone(), last: start.clone() + bytes.clone() - 1 })
                }
                None => self.range(&members),
            };
            Group { root, members, is_written, stride, range }
        };
        classes.into_iter().map(group).collect()
    }

    fn may_alias(&self, a: &Group, b: &Group) -> bool {
        let (iteration, accesses) = (self.forms.iteration, self.accesses);
        let are_disjoint = |(&x, &y): (&Value, &Value)| {
            let in_source = iteration.in_source(x).zip(iteration.in_source(y));
            in_source.is_some_and(|(x, y)| iteration.source.analyses.objects_always_disjoint(x, y))
                || iteration.analyses.objects_always_disjoint(x, y)
        };
        let [x, y] = [a, b].map(|group| {
            let mut kinds = Vec::<Instruction>::new();
            for each in group.members.iter().map(|&member| accesses.all[member].instruction) {
                if !kinds.iter().any(|known| known.type_tag() == each.type_tag()) {
                    kinds.push(each);
                }
            }
            kinds
        });
        !accesses.roots[a.root]
            .objects
            .iter()
            .cartesian_product(&accesses.roots[b.root].objects)
            .all(are_disjoint)
            && x.iter()
                .cartesian_product(&y)
                .any(|(&x, &y)| !iteration.analyses.types_disjoint(x, y))
    }

    /// Returns false if only an order can do.
    fn between(&mut self, a: &Group, b: &Group) -> bool {
        match (&a.range, &b.range) {
            (Some(_), Some(_))
                if let Some(stride) = a.stride.as_ref().filter(|_| a.stride == b.stride) =>
            {
                let [x, y] = [a, b].map(|group| {
                    self.hull(&group.members, |_, shape| shape.fixed.clone())
                        .expect("it is invariant")
                });
                let (stride, distances) = (
                    distances::magnitude(self.forms, stride),
                    Interval { first: x.first - y.last, last: x.last - y.first },
                );
                // Other accesses are made in runs, and so out of their order.
                let is_single =
                    |&member: &usize| stride == i128::from(self.shapes[member].bytes).into();
                let may_be_zero = a.members.iter().chain(&b.members).all(is_single);
                let tests = [false, may_be_zero]
                    .map(|zero| distances::lanes_apart(&stride, &distances, zero));
                self.found.in_place.insert(tests);
            }
            (Some(x), Some(y)) => drop(self.found.checks.insert(distances::are_apart(x, y))),
            (Some(range), None) if !b.is_written => self.keep_out(&b.members, range),
            (None, Some(range)) if !a.is_written => self.keep_out(&a.members, range),
            _ => return false,
        }
        true
    }

    fn beside_errno(&mut self, group: &Group, call: Instruction) -> Result<()> {
        let (iteration, all) = (self.forms.iteration, &self.accesses.all);
        let is_exposed = |&member: &usize| {
            all[member].ty.integer_bits().is_some_and(|bits| bits == 32 || bits == 8)
                && iteration.analyses.touch_of_access(call, all[member].instruction).any()
        };
        let is_identified = |&object: &Value| {
            iteration.in_source(object).map(Value::underlying_object).is_some_and(|own| {
                let is_allocated = own.as_instruction().is_some_and(Instruction::returns_unaliased);
                own.is_constant() || is_slot(own) || is_allocated
            })
        };
        if self.accesses.roots[group.root].objects.iter().all(is_identified)
            || !group.members.iter().any(is_exposed)
        {
            return Ok(());
        }
        let errno = Interval::from(self.forms.parameter(Parameter::Errno), 4);
        match &group.range {
            Some(range) => drop(self.found.checks.insert(distances::are_apart(range, &errno))),
            None if !group.is_written => self.keep_out(&group.members, &errno),
            None => return Err(Reason::Call("a function that sets errno".into()).at(call).into()),
        }
        Ok(())
    }
}
