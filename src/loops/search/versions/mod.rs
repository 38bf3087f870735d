//! Decides which schedules the program gets, and for which shapes it runs each.
//!
//! The search has chosen for large extents. It is repeated for a few other shapes, and for other
//! processors. All those schedules, and the original, are priced on many `samples`. `rules` then
//! says, in a few comparisons of `measures`, where each is worth running.

mod measures;
mod rules;
mod samples;
pub mod short_rows;

use itertools::Itertools;

use super::cost;
use super::cost::profile::Profile;
use super::cost::scope::Scope;
use super::cost::shape::Shape;
use super::cost::tuning::*;
use super::nests::{Candidate, Choice, Nests};
use super::setting::Setting;
use crate::loops::guards::Selection;
use crate::loops::ir::expr::{Condition, Expr};
use crate::loops::ir::{Machine, Ranges, Schedule};
use crate::loops::limits;
use crate::loops::rejection::Result;
use crate::options::Feature;
use rules::{Measure, Rule};
use samples::Sampler;

pub struct Version {
    pub choice: Choice,
    pub machine: Machine,
}

pub struct Versions {
    /// Those for the setting's machine, from the most useful, and then those for the others.
    pub all: Vec<Version>,
    pub selection: Selection,
}

/// What a new version does before its first loop.
#[derive(Clone, Copy)]
pub struct Entry {
    pub checks: usize,
    pub tests_traps: bool,
}

/// A schedule for each nest, with what it would bring on each sample.
struct Contender {
    parts: Vec<Candidate>,
    machine: Machine,
    /// What its recipes need.
    demand: Condition,
    /// `None` where the demand fails.
    losses: Vec<Option<f64>>,
}

struct Contest {
    shapes: Vec<Shape>,
    /// For each sample, the price of each nest's original.
    originals: Vec<Vec<f64>>,
    /// And that of the checks.
    entries: Vec<f64>,
    expressions: Vec<Expr>,
    misalignment: Option<Expr>,
    measures: Vec<Measure>,
}

/// The rules for one machine, from the first to test.
#[derive(Default)]
struct Outcome {
    rules: Vec<(Condition, usize)>,
    /// The contenders that they name, from the most useful.
    used: Vec<usize>,
    /// For each sample, that of the version which it runs.
    losses: Vec<f64>,
}

/// `others` are the machines beside the setting's that the program may find itself on.
pub fn choose(
    setting: &Setting,
    ranges: &mut Ranges,
    mut nests: Nests,
    others: &[Machine],
    entry: Entry,
) -> Result<Versions> {
    if setting.options.force {
        return Ok(forced(setting, &nests, others));
    }
    nests.measure(setting)?;
    let mut sources = Vec::from_iter(nests.all.iter().map(|nest| nest.original.clone()));
    let (sampler, size) = (Sampler::new(sources.iter()), sources.iter().map(Profile::size).sum());
    let count = (limits::SAMPLE_EFFORT / usize::max(size, 1)).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let has_shapes = !sampler.ends.is_empty();
    let shapes = sampler.draw(if has_shapes { count } else { FEWEST_SAMPLES });
    let wants_probes = has_shapes && setting.allows(Feature::Versions) && count == MOST_SAMPLES;
    let mut probes = if wants_probes { probes(&sampler) } else { Vec::new() };
    probes.extend(short_rows::probe(&nests).filter(|_| wants_probes));
    let mut contest = Contest::new(&nests, &mut sources, shapes, entry);
    if let Some(tests) = Schedule::of_tests(setting.scop) {
        let mut profile = Profile::of(setting, &tests, None)?;
        profile.measure(setting, &tests)?;
        let scalar = Machine { loop_vector_bytes: 0, ..setting.machine };
        for (entry, shape) in contest.entries.iter_mut().zip(&contest.shapes) {
            profile.resize(shape);
            *entry += cost::price(&profile, scalar, &tests, &Scope::default());
        }
    }

    let mut contenders = vec![contest.enter(ranges, nests.nominal(), setting.machine)?];
    for shape in &probes {
        let parts = nests.again(setting, Some(shape));
        let is_known = |known: &Contender| {
            known.parts.iter().zip(&parts).all(|(a, b)| a.schedule == b.schedule)
        };
        if !contenders.iter().any(is_known) && parts.iter().any(|part| !part.changes.is_empty()) {
            contenders.push(contest.enter(ranges, parts, setting.machine)?);
        }
    }
    let nothing = vec![0.0; contest.shapes.len()];
    let own = contest.decide(&contenders, 0, nothing.clone());
    let (leading, mut rules, mut used) = (own.used.len(), own.rules, own.used);
    for &machine in others.iter().filter(|_| leading > 0) {
        let parts = nests.again(&setting.for_machine(machine), None);
        contenders.push(contest.enter(ranges, parts, machine)?);
        let is_wider = machine.vector_bytes > setting.machine.vector_bytes;
        let before = if is_wider { &own.losses } else { &nothing };
        let more = contest.decide(&contenders, contenders.len() - 1, before.clone());
        let at = if is_wider { 0 } else { rules.len() };
        rules.splice(at..at, more.rules);
        used.extend(more.used);
    }

    let work = contest.expressions[0].clone();
    let taken = contest.shapes.iter().zip(&own.losses).filter(|(_, loss)| **loss != 0.0);
    let least_work = taken.map(|(shape, _)| shape.value(&work)).min().unwrap_or(0) * 7 / 8;
    let number = |(condition, own)| {
        (condition, used.iter().position(|&each| each == own).expect("a rule's version is used"))
    };
    let version = |&at: &usize| Version {
        choice: nests.choice(setting.scop, &contenders[at].parts),
        machine: contenders[at].machine,
    };
    let selection = Selection {
        rules: rules.into_iter().map(number).collect(),
        leading,
        work,
        least_work,
        misalignment: contest.misalignment,
    };
    Ok(Versions { all: used.iter().map(version).collect(), selection })
}

/// One version for each machine, whatever the shape.
fn forced(setting: &Setting, nests: &Nests, others: &[Machine]) -> Versions {
    let version = |&machine: &Machine| Version {
        choice: nests.choice(setting.scop, &nests.again(&setting.for_machine(machine), None)),
        machine,
    };
    let own =
        Version { choice: nests.choice(setting.scop, &nests.nominal()), machine: setting.machine };
    let all = Vec::from_iter([own].into_iter().chain(others.iter().map(version)));
    let order = (0..all.len()).sorted_by_key(|&at| std::cmp::Reverse(all[at].machine.extension));
    let rules = order.map(|at| (true.into(), at)).collect();
    Versions {
        all,
        selection: Selection {
            rules,
            leading: 1,
            work: 0.into(),
            least_work: 0,
            misalignment: None,
        },
    }
}

/// All extents short, and each in turn.
fn probes(sampler: &Sampler) -> Vec<Shape> {
    let small = SMALL_PROBES.map(|extent| sampler.probe(|_| extent));
    let ends = sampler.ends.iter().take(PROBED_EXTENTS).cartesian_product(NARROW_PROBES);
    let usual = if sampler.ends.len() > 3 { SMALL_PROBES[0] * 2 } else { USUAL_PROBE };
    let narrow =
        ends.map(|(&own, short)| sampler.probe(|id| if id == own { short } else { usual }));
    small.into_iter().chain(narrow).flatten().collect()
}

impl Contest {
    fn new(nests: &Nests, sources: &mut [Profile], shapes: Vec<Shape>, entry: Entry) -> Self {
        let (expressions, misalignment) = measures::of(sources.iter());
        let values = |each| Measure::new(shapes.iter().map(|shape| shape.value(each)).collect());
        let fixed = CALL + CHECK * entry.checks as f64 + TRAP_TEST * f64::from(entry.tests_traps);
        let (mut originals, mut entries) = (Vec::new(), Vec::new());
        for shape in &shapes {
            sources.iter_mut().for_each(|profile| profile.resize(shape));
            originals.push(nests.original_prices(sources));
            let rows = sources.iter().map(Profile::rows).fold(0.0, f64::max);
            entries.push(fixed + if rows > 0.0 { ROWS_CHECK + ROW_CHECK * rows } else { 0.0 });
        }
        let mut measures: Vec<Measure> = expressions.iter().map(values).collect();
        for (at, (measure, expr)) in measures.iter_mut().zip(&expressions).enumerate() {
            measure.is_size =
                at == 0 || expr.degree() == 1 && expr.as_floor().is_none() && expr.size() <= 2;
        }
        Self { shapes, originals, entries, expressions, misalignment, measures }
    }

    fn enter(
        &self,
        ranges: &mut Ranges,
        mut parts: Vec<Candidate>,
        machine: Machine,
    ) -> Result<Contender> {
        let demand = |part: &Candidate| part.demand.as_ref().map(|own| own.condition(ranges));
        let demands: Vec<Option<Condition>> =
            parts.iter().map(demand).map(Option::transpose).collect::<Result<_>>()?;
        let changed = demands.iter().zip(&parts).filter(|(_, part)| !part.changes.is_empty());
        let demand = Condition::any(changed.map(|(own, _)| own.clone().unwrap_or(true.into())));
        let claim = if parts.iter().any(Candidate::needs_scratch) { CLAIM } else { 0.0 };
        let loss = |(sample, shape): (usize, &Shape)| {
            let holds = |condition: &Condition| condition.holds(&|atom| shape.atom(atom));
            let originals = &self.originals[sample];
            let price = |(at, part): (usize, &mut Candidate)| match &demands[at] {
                Some(own) if holds(own) => originals[at] / part.gain.max(SURE_GAIN),
                Some(_) => originals[at] * SURE_GAIN,
                None => part.price_for(machine, shape),
            };
            let cycles = parts.iter_mut().enumerate().map(price).sum::<f64>();
            let ratio = (cycles + claim + self.entries[sample]) / originals.iter().sum::<f64>();
            tracing::trace!(ratio, ?shape.values, shape.density, ?originals, "sampled");
            holds(&demand).then(|| ratio.ln() + LOSS_WEIGHT * (ratio * DOUBT).ln().max(0.0))
        };
        let losses = self.shapes.iter().enumerate().map(loss).collect();
        Ok(Contender { parts, machine, demand, losses })
    }

    /// Among the contenders from `first` on, for samples that would have these `losses`. Each new
    /// rule is tested before all others, or after them.
    fn decide(&self, contenders: &[Contender], first: usize, losses: Vec<f64>) -> Outcome {
        let (mut outcome, count) = (Outcome { losses, ..Outcome::default() }, self.shapes.len());
        let mut is_taken = vec![false; count];
        while outcome.rules.len() < limits::RULES {
            let fit = |(own, overrides): (usize, bool)| {
                let gain = |at: usize| {
                    let is_long = self.originals[at].iter().sum::<f64>() > OVERRIDE_FROM;
                    let new = contenders[own].losses[at].filter(|_| overrides || !is_taken[at]);
                    let Some(gain) = new.map(|new| outcome.losses[at] - new) else { return 0.0 };
                    let surplus = gain - OVERRIDE.ln();
                    if is_long && is_taken[at] {
                        surplus.min(OVERRIDE_WEIGHT * surplus)
                    } else {
                        gain
                    }
                };
                let gains = Vec::from_iter((0..count).map(gain));
                let rule = Rule::fit(&self.measures, &gains, TEST_WORTH * count as f64);
                let is_free = outcome.used.contains(&own) || own == 0 && outcome.used.is_empty();
                let worth = if is_free { RULE_WORTH } else { VERSION_WORTH };
                (rule.gain - worth * count as f64, own, overrides, rule)
            };
            let has_room = outcome.used.len() < limits::VERSIONS;
            let open =
                (first..contenders.len()).filter(|own| has_room || outcome.used.contains(own));
            // The choice for large extents goes first, since those take most time.
            let preferred = outcome.rules.is_empty().then(|| fit((first, true)));
            let best = preferred.filter(|own| own.0 > 0.0).or_else(|| {
                open.cartesian_product([true, false]).map(fit).max_by(|a, b| a.0.total_cmp(&b.0))
            });
            let Some((_, own, overrides, rule)) = best.filter(|own| own.0 > 0.0) else { break };
            for at in (0..count).filter(|&at| rule.covers(&self.measures, at)) {
                if let Some(new) = contenders[own].losses[at].filter(|_| overrides || !is_taken[at])
                {
                    (outcome.losses[at], is_taken[at]) = (new, true);
                }
            }
            outcome.used.extend((!outcome.used.contains(&own)).then_some(own));
            let place = if overrides { 0 } else { outcome.rules.len() };
            outcome.rules.insert(place, (self.condition(&rule, &contenders[own].demand), own));
        }
        outcome
    }

    fn condition(&self, rule: &Rule, demand: &Condition) -> Condition {
        let tests = self.expressions.iter().zip(&rule.ranges).flat_map(|(each, [least, most])| {
            [least.map(|own| each.clone().at_least(own)), most.map(|own| each.clone().at_most(own))]
        });
        Condition::all(tests.flatten().chain(demand.parts().iter().cloned()))
    }
}
