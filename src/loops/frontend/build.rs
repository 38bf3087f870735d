//! Builds the model. It assumes that every branch is affine and every load invariant. If one is not, it
//! builds the model again without that assumption.

use std::collections::HashSet;

use super::assumptions::Obligations;
use super::domains::BlockDomains;
use super::evolution::{Evolution, Uniform};
use super::export::Exporter;
use super::facts::Sources;
use super::liveness::Liveness;
use super::memory::Memory;
use super::preloads::{Planner, Setback};
use super::scalars::AssignmentBuilder;
use super::statements::Built;
use super::task::{Purpose, Task};
use super::verify::verify_uses;
use super::{
    Array, ArrayId, Assignment, Invariants, LiveOut, Model, Node, Rows, ScalarKind, Storage,
};
use crate::isl::{Context, Set};
use crate::llvm::{Block, Instruction, Module, Value};
use crate::loops::detect::{Presumption, Region, is_capture, is_passed_alike};
use crate::loops::ir::Scop;
use crate::loops::ir::expr::Condition;
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Rejection, Result};
use crate::options::Feature;

impl Task<'_> {
    pub fn model<'c>(self, context: &'c Context, region: &Region) -> Result<Model<'c>> {
        let (mut region, mut opaque, mut doubted) = (region.clone(), Vec::new(), Vec::new());
        for _ in 0..limits::ATTEMPTS {
            match self.attempt(context, &region, &doubted) {
                Ok(model) => return Ok(model),
                // The first value of a swapped pointer is needed, and there is no other way to get it.
                Err(Setback::Doubts(loads)) if loads.iter().all(|load| doubted.contains(load)) => {
                    return Err(Reason::VariantBase.at(loads[0]));
                }
                Err(Setback::Doubts(loads)) => doubted.extend(loads),
                Err(Setback::Rejected(why)) => {
                    if !matches!(why.reason, Reason::NonAffineBound | Reason::NonAffineBranch) {
                        return Err(why);
                    }
                    let is_new =
                        |at: &Instruction| region.presumptions.iter().all(|own| own.branch != *at);
                    let at = why.at.filter(|at| self.purpose == Purpose::Presume && is_new(at));
                    match at.and_then(|at| Presumption::of(self.analyses, self.forest, at)) {
                        Some(presumption) => region.presumptions.push(presumption),
                        None => {
                            opaque.push(why);
                            region = region.enclosing(self.forest, &opaque)?;
                        }
                    }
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
    ) -> std::result::Result<Model<'c>, Setback> {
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

        let domains = BlockDomains::build(&polyhedra, &evolution, region, &mut obligations)?;
        let memory = Memory::build(analyses, &polyhedra, &evolution, &domains, region)?;
        let built = AssignmentBuilder::new(
            self,
            &polyhedra,
            &evolution,
            &domains,
            &memory,
            region,
            &mut obligations,
        )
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
            domains: &domains,
            memory: &memory,
            risks: &risks,
        };
        let accesses = built.statements.iter().flat_map(Assignment::all_accesses);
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

        let with_domain = |each: Uniform| (each.clone(), domains.of(each.from.load).domain.clone());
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
        let refuted = if is_stale { Vec::new() } else { sources.refuted(region, &domains, &risks) };
        let given = Condition::all([sources.before(region)?, context.clone()]);
        let facts = (given != true.into() || !refuted.is_empty()).then(|| {
            refuted
                .into_iter()
                .fold(polyhedra.set(&given, 0).parameters(), Set::subtract)
                .coalesce()
        });
        let assumptions = risks.discharge(facts.as_ref(), context)?;

        let Built { loops, mut arrays, statements, results, padded } = built;
        let used: HashSet<ArrayId> =
            statements.iter().flat_map(Assignment::all_accesses).map(|each| each.array).collect();
        let mut may_overlap = memory.may_overlap.clone();
        may_overlap.retain(|pair| pair.iter().all(|array| used.contains(array)));
        let enclosed: Option<Rejection> = region.subregions().next().map(|each| each.cause.clone());
        // An inner nest's new version was made from plainer IR, and stays unless an outer loop moves too.
        let superseded = region.instructions().any(is_capture).then(|| Reason::Unprofitable.into());
        let presumed =
            region.presumptions.first().map(|own| Reason::NonAffineBranch.at(own.branch));
        let imprecision = enclosed.or(presumed).or(memory.imprecision.clone()).or(superseded);
        let may_stall = !invariants.stalls.is_empty();
        verify_uses(&statements, &arrays, &preloads, options.read_only_scalars)
            .expect("uses and accesses agree");

        let blocks: HashSet<Block> = region.blocks().into_iter().collect();
        let is_exact = risks.are_none()
            && !is_stale
            && region.presumptions.is_empty()
            && assumptions.context == true.into()
            && evolution.uniforms().is_empty();
        let liveness = Liveness { analyses, entry: region.entry(), region: &blocks, is_exact };
        let is_live_out = |(index, array): (usize, &Array)| match array.storage {
            Storage::Memory { base, rows: Rows::None, .. } => {
                let is_own = |user| {
                    memory.accesses(user).is_ok_and(|all| {
                        !all.is_empty() && all.iter().all(|each| each.value.array.0 == index)
                    })
                };
                !statements.iter().any(|each| each.writes(ArrayId(index)))
                    || !liveness.is_dead(base, is_own)
            }
            Storage::Scalar { .. } => {
                results.iter().any(|result| result.scalar() == Some(ArrayId(index)))
            }
            _ => true,
        };
        let live_out: Vec<bool> = arrays.iter().enumerate().map(is_live_out).collect();
        let is_printed = options.dump || tracing::enabled!(tracing::Level::DEBUG);
        let mut exporter = Exporter::new(
            analyses.function.module(),
            is_printed.then(|| region.entry().terminator()),
            &mut arrays,
        );
        let (statements, uses) = exporter.statements(statements)?;
        if statements.len() > limits::STATEMENTS {
            return Err(Reason::TooLarge("statements").into());
        }
        let exported = exporter.arrays(|array| live_out.get(array.0) == Some(&true));
        Ok(Model {
            bindings: exporter.bindings,
            scop: Scop::new(polyhedra, exported, statements, facts)?,
            parameters,
            loops,
            arrays,
            assumptions,
            may_overlap,
            padded,
            uniforms,
            may_stall,
            preloads,
            results,
            uses,
            imprecision,
        })
    }
}

/// The values from before the SCoP that statements use, other than as parameters and as bases.
fn inputs(arrays: &[Array], statements: &[Assignment]) -> Vec<Value> {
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
