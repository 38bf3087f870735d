//! Builds the model: hopefully at first, and then without each branch or load that let it down.

use super::assumptions::Obligations;
use super::domains::Places;
use super::evolution::{Evolution, Uniform};
use super::facts::Sources;
use super::memory::Memory;
use super::preloads::{Planner, Setback};
use super::statements::{Builder, Built};
use super::{Array, ArrayId, Invariants, LiveOut, Node, ScalarKind, Scop, Statement, Storage};
use crate::isl::{Context, Set};
use crate::llvm::{Analyses, Instruction, LoopForest, Module, Value};
use crate::loops::detect::{Region, is_capture, is_passed_alike};
use crate::loops::expr::Condition;
use crate::loops::limits;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Rejection, Result};
use crate::options::{Feature, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Optimize,
    /// Keeps the statements that forwarding has left without a reader.
    ShowForwarding,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub analyses: Analyses,
    pub forest: &'a LoopForest,
    pub options: &'a Options,
    pub purpose: Purpose,
}

impl Task<'_> {
    pub fn model<'c>(self, context: &'c Context, region: &Region) -> Result<Scop<'c>> {
        let (mut region, mut opaque, mut doubted) = (region.clone(), Vec::new(), Vec::new());
        for _ in 0..limits::ATTEMPTS {
            match self.attempt(context, &region, &doubted) {
                Ok(scop) => return Ok(scop),
                // The first value of a swapped pointer is needed, and there is no other way to get it.
                Err(Setback::Doubts(loads)) if loads.iter().all(|load| doubted.contains(load)) => {
                    return Err(Reason::VariantBase.at(loads[0]));
                }
                Err(Setback::Doubts(loads)) => doubted.extend(loads),
                Err(Setback::Rejected(why)) => {
                    if !matches!(why.reason, Reason::NonAffineBound | Reason::NonAffineBranch) {
                        return Err(why);
                    }
                    opaque.push(why);
                    region = region.enclosing(self.forest, &opaque)?;
                }
            }
        }
        Err(Reason::TooLarge("branches and loads that depend on data").into())
    }

    fn attempt<'c>(
        self,
        context: &'c Context,
        region: &Region,
        doubted: &[Instruction],
    ) -> std::result::Result<Scop<'c>, Setback> {
        let (analyses, options, polyhedra) = (self.analyses, self.options, Polyhedra::new(context));
        let invariants = Invariants::new(analyses, region, doubted)?;
        let finds_descriptors = options.allows(Feature::Descriptors);
        let evolution =
            Evolution::new(analyses, self.forest, region, &invariants, finds_descriptors);
        let misjudged = evolution.misjudged_loads();
        if !misjudged.is_empty() {
            return Err(Setback::Doubts(misjudged));
        }
        let mut obligations = Obligations::default();

        let places = Places::build(&polyhedra, &evolution, region, &mut obligations)?;
        let memory = Memory::build(analyses, &polyhedra, &evolution, &places, region)?;
        let built =
            Builder::new(self, &polyhedra, &evolution, &places, &memory, region, &mut obligations)
                .build()?;
        if built.statements.is_empty() {
            return Err(Reason::NoEffect.into());
        }
        check_interface(analyses.function.module(), &built)?;

        let risks = obligations.assess(&polyhedra, &invariants, &evolution.parameters())?;
        let planner = Planner {
            analyses,
            polyhedra: &polyhedra,
            evolution: &evolution,
            places: &places,
            memory: &memory,
            risks: &risks,
        };
        let accesses = built.statements.iter().flat_map(Statement::all_accesses);
        let mut roots = inputs(&built.arrays, &built.statements);
        roots.extend(accesses.filter_map(|access| built.arrays[access.array.0].base()));
        roots.extend(built.arrays.iter().filter_map(Array::cycle).flatten());
        let preloads = planner.plan(region, &roots)?;
        let mut rotations = evolution.rotations().iter().zip(&memory.is_disturbed);
        if let Some((wrong, _)) =
            rotations.find(|(each, is_disturbed)| each.is_used.get() && **is_disturbed)
        {
            return Err(Reason::VariantBase.at(wrong.first_reads[0][0]).into());
        }
        let parameters = evolution.parameters();

        let with_domain = |each: Uniform| (each.clone(), places.of(each.from.load).domain.clone());
        let uniforms = evolution.uniforms().into_iter().map(with_domain).collect();

        let sources = Sources {
            analyses,
            polyhedra: &polyhedra,
            evolution: &evolution,
            parameters: &parameters,
        };
        let context = sources.context(&options.context)?;
        // A fact about a load holds for its true value, and a preload may have got another.
        let is_stale = preloads.iter().any(|preload| !preload.overwritten_by.is_empty());
        let refuted = if is_stale { Vec::new() } else { sources.refuted(region, &places, &risks) };
        let given = Condition::all([sources.before(region)?, context.clone()]);
        let facts = (given != true.into() || !refuted.is_empty()).then(|| {
            refuted
                .into_iter()
                .fold(polyhedra.set(&given, 0).parameters(), Set::subtract)
                .coalesce()
        });
        let assumptions = risks.discharge(facts, context)?;

        let Built { loops, arrays, statements, results, padded } = built;
        let is_used = |array: &ArrayId| {
            statements.iter().flat_map(Statement::all_accesses).any(|access| access.array == *array)
        };
        let mut may_overlap = memory.may_overlap.clone();
        may_overlap.retain(|pair| pair.iter().all(is_used));
        let enclosed: Option<Rejection> = region.subregions().next().map(|each| each.cause.clone());
        // An inner nest's new version was made from plainer IR, and stays unless an outer loop moves too.
        let superseded = region.instructions().any(is_capture).then(|| Reason::Unprofitable.into());
        let imprecision = enclosed.or(memory.imprecision).or(superseded);
        let scop = Scop {
            polyhedra,
            parameters,
            loops,
            arrays,
            statements,
            assumptions,
            may_overlap,
            padded,
            uniforms,
            may_stall: !invariants.stalls.is_empty(),
            preloads,
            results,
            imprecision,
        };
        scop.verify_uses(options.read_only_scalars).expect("uses and accesses agree");
        Ok(scop)
    }
}

impl Scop<'_> {
    pub fn inputs(&self) -> Vec<Value> {
        inputs(&self.arrays, &self.statements)
    }

    /// Fails if the checks could pass only where no statement in a loop runs.
    pub fn check_feasible(&self) -> Result<()> {
        let deepest = self.statements.iter().map(Statement::depth).max();
        for statement in self.statements.iter().filter(|each| Some(each.depth()) == deepest) {
            let runs = self
                .assumptions
                .assumed(statement.domain.clone().parameters())
                .intersect(self.assumptions.known.clone());
            if !runs.is_empty()? {
                return Ok(());
            }
        }
        let at = self.assumptions.invalid.last().map(|(_, at, _)| *at);
        Err(Rejection { reason: Reason::Infeasible, at })
    }
}

/// The values from before the SCoP that statements use, other than as parameters and as bases.
fn inputs(arrays: &[Array], statements: &[Statement]) -> Vec<Value> {
    let read_only = arrays.iter().filter_map(|array| match array.storage {
        Storage::Scalar { kind: ScalarKind::ReadOnly(value), .. } => Some(value),
        _ => None,
    });
    let nodes = statements.iter().flat_map(|statement| &statement.nodes);
    let leaves = nodes.filter_map(|node| match node {
        Node::Invariant(value) if !value.is_literal() => Some(*value),
        _ => None,
    });
    read_only.chain(leaves).collect()
}

/// The new version gets its inputs and gives its results in registers.
fn check_interface(module: Module, built: &Built) -> Result<()> {
    let result = |live_out: &LiveOut| match live_out {
        LiveOut::Value(instruction, _) | LiveOut::Phi(instruction, _) => Some(instruction.value()),
        LiveOut::Hoisted(_) => None,
    };
    let mut passed = inputs(&built.arrays, &built.statements)
        .into_iter()
        .chain(built.results.iter().filter_map(result));
    if passed.all(|value| is_passed_alike(module, value.ty())) {
        return Ok(());
    }
    Err(Reason::UnsupportedInstruction("a wide vector that enters or leaves the nest".into())
        .into())
}
