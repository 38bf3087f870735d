//! The bytes that each lane may touch, where data says where its rows are or how long they are.
//!
//! ```text
//! for (i...) for (k = 0; k < length[i]; k++) rows[i][k] = ...;
//! ```
//!
//! A group starts by reading ahead, lane by lane, what these *footprints* depend on. If two meet, it
//! gives up before it has done anything. This is an inspector, as in Saltz, Mirchandaney and Crowley,
//! "Run-time parallelization and scheduling of loops", 1991.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::accesses::{Access, Accesses};
use super::dependences::Dependences;
use super::forms::{Forms, Variable, is_invariant};
use super::hulls;
use crate::analysis::hoisting::{is_copyable_anywhere, relies_on_operands};
use crate::exceptions::{Raises, raises};
use crate::llvm::{Instruction, Value};
use crate::loops::arms::Tests;
use crate::loops::ir::expr::Interval;
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::obstacle::Result;

#[derive(Default)]
pub struct Footprints {
    pub all: Vec<Footprint>,
    /// Those that must not meet, and whether that goes for one lane's own too.
    pub pairs: IndexMap<[usize; 2], bool>,
    /// For each block, tests that hold wherever it runs.
    pub tests: Vec<Tests>,
    /// The numbers of the phis that can be followed from lane to lane.
    pub phis: Vec<usize>,
}

pub enum Footprint {
    /// Of all iterations.
    Fixed(Interval),
    /// The hull of some ranges, each of which counts if the tests of its block hold.
    Own(Vec<(usize, Interval)>),
}

/// The values that can be computed when a group starts.
struct Early {
    values: FxHashSet<Value>,
    tests: Vec<Tests>,
}

/// For the pairs that [`Dependences::inspected`] lists.
pub fn find(
    forms: &mut Forms,
    accesses: &Accesses,
    dependences: &Dependences,
) -> Result<Footprints> {
    let (all, inspected) = (&accesses.all, &dependences.inspected);
    if inspected.is_empty() {
        return Ok(Footprints::default());
    }
    let (steady, outputs) = (steady_loads(forms, accesses, dependences), forms.outputs);
    // Rows that change places are sure to meet.
    let mut phis =
        Vec::from_iter(outputs.next.iter().positions(|own| own.as_instruction().is_some()));
    let early = loop {
        let (early, count) = (Early::of(forms, &phis, &steady), phis.len());
        let is_known = |&each: &usize| {
            early.has(forms, outputs.next[each])
                || forms.step_of(forms.iteration.phis()[each]).is_some()
        };
        phis.retain(is_known);
        if phis.len() == count {
            break early;
        }
    };
    let (mut classes, mut pairs) = (IndexMap::<_, IndexSet<usize>>::new(), IndexMap::new());
    for &pair in inspected {
        // A preload does not see what its own lane stores either.
        let is_foreign =
            all[pair[0]].root != all[pair[1]].root || pair.iter().any(|&each| all[each].at == 0);
        let mut numbers = pair.map(|each| {
            let is_fixed = is_foreign && forms.range(&all[each].whole).is_some();
            let class = classes.entry((all[each].root, all[each].is_write, is_fixed));
            let number = class.index();
            class.or_default().insert(each);
            number
        });
        numbers.sort_unstable();
        pairs.insert(numbers, is_foreign);
    }
    let mut found = Vec::new();
    for ((.., is_fixed), members) in classes {
        let own = || members.iter().map(|&each| &all[each]);
        let footprint = match is_fixed {
            true => {
                let addresses = own().map(|each| (each.whole.clone(), each.bytes));
                hulls::of_ranges(forms, addresses.collect()).map(Footprint::Fixed)
            }
            false => early.ranges(forms, own()).map(Footprint::Own),
        };
        let blame = || {
            let [a, b] =
                *inspected.iter().find(|pair| pair.contains(&members[0])).expect("it is listed");
            accesses.dependence(forms, a, b)
        };
        found.push(footprint.ok_or_else(blame)?);
    }
    let footprints = Footprints { all: found, pairs, tests: early.tests, phis };
    match footprints.size() > limits::CHECKS {
        true => Err(Reason::TooLarge("run-time checks").into()),
        false => Ok(footprints),
    }
}

impl Footprints {
    /// The ranges that are computed for each lane, and the pairs that are compared.
    pub fn size(&self) -> usize {
        let ranges = |each: &Footprint| if let Footprint::Own(all) = each { all.len() } else { 0 };
        self.all.iter().map(ranges).sum::<usize>() + self.pairs.len()
    }
}

impl Early {
    fn has(&self, forms: &Forms, value: Value) -> bool {
        forms.iteration.is_invariant(value) || self.values.contains(&value)
    }

    /// If some phis and loads can.
    fn of(forms: &Forms, phis: &[usize], steady: &FxHashSet<Instruction>) -> Self {
        let (all, flow) = (forms.iteration.phis(), forms.flow);
        let values = phis.iter().map(|&each| all[each]).collect();
        let mut early = Self { values, tests: vec![Tests::new()] };
        let mut is_decided = vec![true];
        for at in 1..flow.blocks.len() {
            let parent = flow.parents[at];
            let is_branch = !flow.is_certain[at] && flow.predecessors[at] == [parent];
            let test = flow.test_for(parent, at).filter(|own| is_branch && early.has(forms, own.0));
            early.tests.push(early.tests[parent].iter().copied().chain(test).collect());
            is_decided.push(is_decided[parent] && (flow.is_certain[at] || test.is_some()));
            for each in flow.blocks[at].instructions() {
                let is_harmless = match each.accessed() {
                    Some(_) => is_decided[at] && steady.contains(&each),
                    None => {
                        is_copyable_anywhere(each)
                            && !relies_on_operands(each)
                            && raises(each) == Raises::Never
                    }
                };
                if is_harmless && each.operands().into_iter().all(|own| early.has(forms, own)) {
                    early.values.insert(each.value());
                }
            }
        }
        early
    }

    /// `None` if one has no bounds, or if a store starts at the same place in every lane.
    fn ranges<'a>(
        &self,
        forms: &mut Forms,
        members: impl Iterator<Item = &'a Access>,
    ) -> Option<Vec<(usize, Interval)>> {
        let mut alike = IndexMap::<_, (&Access, [i128; 2])>::new();
        for each in members {
            let own = [each.offset, each.offset + i128::from(each.bytes - 1)];
            let (_, ends) = alike.entry((&self.tests[each.at], each.family)).or_insert((each, own));
            *ends = [ends[0].min(own[0]), ends[1].max(own[1])];
        }
        let is_known = |variable: Variable| match variable {
            Variable::Value(value, _) => self.values.contains(&value),
            _ => variable == Variable::Iteration,
        };
        let range = |(access, ends): (&Access, [i128; 2])| {
            let address = access.whole.clone() - access.offset;
            let Interval { first, last } = forms.range_given(&address, &is_known)?;
            let is_shared = is_invariant(&first) || is_invariant(&last);
            (!access.is_write || !is_shared)
                .then(|| (access.at, Interval { first: first + ends[0], last: last + ends[1] }))
        };
        alike.into_values().map(range).collect()
    }
}

/// The loads that give the same when their group starts as in their turn, once the footprints of the
/// lanes before have been compared.
fn steady_loads(
    forms: &mut Forms,
    accesses: &Accesses,
    dependences: &Dependences,
) -> FxHashSet<Instruction> {
    let all = &accesses.all;
    let mut doubted = FxHashSet::from_iter(dependences.orders.iter().flatten().copied());
    doubted.extend(dependences.watched.keys());
    for [store, load] in dependences.inspected.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
        if store < load || forms.range(&all[load].whole).is_none() {
            doubted.insert(load);
        }
    }
    let is_read_only = |own: &&Vec<usize>| own.iter().all(|&each| !all[each].is_write);
    let loads = accesses.roots.iter().map(|root| &root.accesses).filter(is_read_only).flatten();
    let loads = loads.filter(|&each| !doubted.contains(each) && all[*each].private.is_none());
    loads.map(|&each| all[each].instruction).collect()
}
