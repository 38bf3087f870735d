//! What `llvm.assume` and `-ferrite-context` say about the parameters.

use super::Parameter;
use super::assumptions::Risks;
use super::domains::{BlockDomain, BlockDomains};
use super::evolution::Evolution;

use crate::isl::{Context, Result, Set};
use crate::llvm::{Analyses, Block, Instruction};
use crate::loops::detect::Region;
use crate::loops::ir::expr::{Atom, Condition, Expr, ParameterId};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;

/// Words of isl's notation, which are no parameter's name.
const KEYWORDS: [&str; 11] =
    ["and", "or", "not", "mod", "min", "max", "floor", "ceil", "true", "false", "implies"];

pub struct Sources<'a, 'c> {
    pub analyses: Analyses,
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    /// Those that the SCoP has. A fact about any other is of no use.
    pub parameters: &'a [Parameter],
}

/// Whether `-ferrite-context` may have this value.
pub fn is_context(text: &str) -> bool {
    let context = Context::with_quota(limits::QUOTA);
    text.is_empty() || parse(&context, text).is_some_and(|set| set.is_empty() == Ok(false))
}

/// Takes `n > 0` as well as isl's `[n] -> { : n > 0 }`.
fn parse<'c>(context: &'c Context, text: &str) -> Option<Set<'c>> {
    if text.contains('{') {
        return Set::parse_parameters(context, text);
    }
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut names: Vec<&str> =
        words.map(|word| word.trim_start_matches(char::is_numeric)).collect();
    names.retain(|name| !name.is_empty() && !KEYWORDS.contains(name));
    names.sort_unstable();
    names.dedup();
    Set::parse_parameters(context, &format!("[{}] -> {{ : {text} }}", names.join(", ")))
}

impl<'c> Sources<'_, 'c> {
    /// The user's constraints. A name is the source's, or `arg1`, or the printer's `p0`.
    pub fn context(&self, text: &str) -> Result<Condition> {
        let set = (!text.is_empty()).then(|| parse(self.polyhedra.context, text)).flatten();
        let meaning_of = |name: &str| {
            let is_called = |&index: &usize| {
                let Parameter::Value(value) = self.parameters[index] else { return false };
                let position = value.argument_name(self.analyses.function.entry().terminator());
                [value.source_name(), position, Some(ParameterId(index).to_string())]
                    .contains(&Some(name.into()))
            };
            let index = (0..self.parameters.len()).find(is_called)?;
            Some(Expr::from(Atom::Parameter(ParameterId(index))))
        };
        set.map_or(Ok(true.into()), |set| self.polyhedra.import(set, meaning_of))
    }

    /// The assumptions that the program makes on every path to the region.
    pub fn before(&self, region: &Region) -> Result<Condition> {
        let blocks = self.analyses.dominators(region.entry()).skip(1).take(limits::ASSUMING_BLOCKS);
        let near = |block: Block| block.instructions().take(limits::INSTRUCTIONS);
        let facts = blocks.flat_map(near).filter_map(|assume| self.assumed_by(assume));
        let all = Condition::all(facts.take(limits::FACTS));
        if self.is_ours(&all) {
            return Ok(all);
        }
        // What is said of other values may still bound ours.
        let scratch = Polyhedra::new(self.polyhedra.context);
        let set = scratch.set(&all, 0).parameters();
        let ours: Vec<Expr> = scratch
            .parameters()
            .into_iter()
            .filter(|each| self.is_ours(&each.clone().at_least(0)))
            .collect();
        self.polyhedra
            .import(set, |name| ours.iter().find(|each| each.to_string() == name).cloned())
    }

    fn is_ours(&self, fact: &Condition) -> bool {
        fact.parameters().iter().all(|id| id.0 < self.parameters.len())
    }

    /// The parameter values for which an assumption in the region would be reached and be false.
    pub fn refuted(
        &self,
        region: &Region,
        domains: &BlockDomains<'c>,
        risks: &Risks<'c>,
    ) -> Vec<Set<'c>> {
        let refuted = |assume: Instruction| {
            let (fact, place) =
                (self.assumed_by(assume).filter(|fact| self.is_ours(fact))?, domains.of(assume));
            let is_sure = place.guard.is_none()
                && domains.subregion_of(assume).is_none()
                && !domains.presumed.contains(&place.block);
            let broken = is_sure.then(|| self.polyhedra.set(&fact.negated(), place.loops.len()))?;
            let (domain, position) =
                (place.domain.clone().intersect(broken), domains.positions[&assume]);
            let place = BlockDomain { domain, position, ..place.clone() };
            let (reached, holds) =
                risks.surely_reached(self.polyhedra, |_| false, &place, |_| false).ok()?;
            (holds == true.into()).then(|| reached.unwrap_or(place.domain).parameters())
        };
        region.instructions().filter_map(refuted).collect()
    }

    fn assumed_by(&self, assume: Instruction) -> Option<Condition> {
        let is_assume = assume.is_call() && assume.calls_intrinsic("llvm.assume");
        let fact =
            is_assume.then(|| self.evolution.condition(assume.operand(0), assume.block()))??;
        let is_exact = fact.obligations.iter().all(|obligation| {
            let expr = &obligation.expr;
            obligation.holds_for(expr.clone(), expr.clone()).as_constant() == Some(true)
        });
        is_exact.then_some(fact.value)
    }
}
