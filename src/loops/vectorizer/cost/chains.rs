//! The operations that lie on cycles from one step of a loop to the next.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::llvm::{Instruction, Value};
use crate::loops::vectorizer::analysis::Plan;

/// Numbers the cycles of each loop's own blocks, and of the iteration's. `links` are pairs of a store and
/// a load that gets its value in the next step.
pub fn cycles(plan: &Plan, links: &[[Instruction; 2]]) -> FxHashMap<Value, usize> {
    let (flow, mut graph, mut nodes) =
        (plan.flow, DiGraph::<Value, ()>::new(), FxHashMap::default());
    let mut link = |from: Value, to: Value| {
        let [from, to] =
            [from, to].map(|each| *nodes.entry(each).or_insert_with(|| graph.add_node(each)));
        graph.add_edge(from, to, ());
    };
    let home = |value: Value| {
        value.as_instruction().and_then(|each| flow.loops[flow.position(each.block())])
    };
    for each in (1..flow.blocks.len()).flat_map(|at| plan.instructions(at)) {
        let inputs =
            plan.inputs(each).into_iter().filter(|&input| home(input) == home(each.value()));
        inputs.for_each(|input| link(input, each.value()));
    }
    plan.iteration
        .phis()
        .into_iter()
        .zip(&plan.outputs.next)
        .for_each(|(phi, &next)| link(next, phi));
    plan.forwarded.iter().for_each(|(&load, &stored)| link(stored, load));
    links.iter().for_each(|[store, load]| link(store.value(), load.value()));
    let components = kosaraju_scc(&graph).into_iter().enumerate().filter(|(_, own)| own.len() > 1);
    components
        .flat_map(|(number, own)| own.into_iter().map(move |node| (node, number)))
        .map(|(node, number)| (graph[node], number))
        .collect()
}

/// When an operation's last operand is ready: since the step's start, and since a value of its own cycle
/// from the step before.
pub fn operands_ready(
    plan: &Plan,
    cycles: &FxHashMap<Value, usize>,
    ready: &FxHashMap<Value, [f64; 2]>,
    operation: Instruction,
) -> [f64; 2] {
    let (cycle, mut latest) = (cycles.get(&operation.value()), [0.0, f64::NEG_INFINITY]);
    for input in plan.inputs(operation) {
        let Some(&[path, chain]) = ready.get(&input) else { continue };
        latest[0] = path.max(latest[0]);
        if cycle.is_some() && cycles.get(&input) == cycle {
            latest[1] = chain.max(latest[1]);
        }
    }
    latest
}
