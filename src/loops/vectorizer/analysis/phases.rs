//! The order in which a group of iterations does its work.
//!
//! ```text
//! for (i...) {                  becomes    d = a[i:8] * b[i:8];                     in vectors
//!   d = a[i] * b[i];                       for (l < 8) x[l] = s = 0.5 * s + d[l];   lane by lane
//!   s = 0.5 * s + d;                       c[i:8] = sqrt(x);                        in vectors
//!   c[i] = sqrt(s); }
//! ```
//!
//! What lies on a cycle of dependences runs lane by lane, in the source's order. All else runs in
//! vectors, as early as it can. So ordered sums, recurrences and compression need no pattern.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::distances::may_meet;
use super::plan::Plan;
use crate::analysis::hoisting::{is_copyable_anywhere, relies_on_operands};
use crate::exceptions::{Raises, is_comparison, raises};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::obstacle::{Obstacle, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Vector,
    /// Running totals of integers or pointers, as prefix sums.
    Scan,
    /// Recurrences that often forget their old value, as a maximum does, or a cell of an alignment table.
    /// They run in vectors, on the values that the last pass gave the lane before, until those stay the
    /// same. If that takes too long, they run serially. Compare Farrar's "lazy F" loop.
    Speculative,
    Serial,
}

/// Phases have these modes in turn.
const MODES: [Mode; 4] = [Mode::Vector, Mode::Scan, Mode::Speculative, Mode::Serial];

pub fn mode(phase: usize) -> Mode {
    MODES[phase % MODES.len()]
}

/// Whatever is not listed is in the first.
#[derive(Default)]
pub struct Phases {
    values: FxHashMap<Value, usize>,
    /// For each block, from when on it is known which lanes run it.
    entries: Vec<usize>,
    /// Those that have work, in their order.
    pub all: Vec<usize>,
}

impl Phases {
    pub fn has(&self, wanted: Mode) -> bool {
        self.all.iter().any(|&phase| mode(phase) == wanted)
    }

    pub fn of(&self, value: Value) -> usize {
        self.values.get(&value).copied().unwrap_or(0)
    }

    pub fn of_entry(&self, at: usize) -> usize {
        self.entries.get(at).copied().unwrap_or(0)
    }
}

/// Its nodes are in the source's order. An inner loop is one node, with its exits and their phis.
#[derive(Default)]
struct Graph {
    edges: DiGraph<Node, ()>,
    values: FxHashMap<Value, NodeIndex>,
    entries: Vec<NodeIndex>,
}

enum Node {
    /// A phi of the loop, or a forwarded load.
    Delayed(Value),
    Value(Value),
    Entry,
    Loop,
}

pub fn schedule(plan: &Plan) -> Result<Phases> {
    let carried = plan.delayed();
    if carried.is_empty() && plan.dependences.orders.is_empty() {
        return Ok(Phases { all: vec![0], ..Phases::default() });
    }
    let (mut graph, access) =
        (Graph::of(plan), |number: usize| plan.accesses.all[number].instruction.value());
    carried.iter().for_each(|&[own, next]| graph.connect(next, graph.values[&own]));
    let unchanged = Vec::from_iter(
        carried.iter().filter(|[own, next]| next == own).map(|pair| graph.values[&pair[1]]),
    );
    for &[earlier, later] in &plan.dependences.orders {
        let [from, to] = [earlier, later].map(|each| graph.values.get(&access(each)).copied());
        match from.zip(to) {
            Some((from, to)) if from != to => drop(graph.edges.add_edge(from, to, ())),
            _ => return Err(plan.accesses.dependence(&plan.forms, earlier, later)),
        }
    }

    let mut phases = vec![0; graph.edges.node_count()];
    for component in kosaraju_scc(&graph.edges).into_iter().rev() {
        let nodes = || component.iter().map(|&node| &graph.edges[node]);
        let own = match component.len() > 1 || unchanged.contains(&component[0]) {
            false => Mode::Vector,
            true if nodes().any(|node| matches!(node, Node::Loop)) => {
                return Err(graph.blame(plan, &component));
            }
            true if is_running_total(&Vec::from_iter(nodes())) => Mode::Scan,
            true if nodes().all(Node::is_harmless) && nodes().any(Node::may_forget) => {
                Mode::Speculative
            }
            true => Mode::Serial,
        };
        let earliest = |&to: &NodeIndex| {
            let before = graph.edges.neighbors_directed(to, petgraph::Incoming);
            let waits = |from: NodeIndex| own == Mode::Vector && from > to || own == Mode::Scan;
            before.map(|from| phases[from.index()] + usize::from(waits(from))).max()
        };
        let first = component.iter().filter_map(earliest).max().unwrap_or(0);
        let phase = (first..).find(|&phase| mode(phase) == own).expect("each mode comes again");
        component.iter().for_each(|node| phases[node.index()] = phase);
    }
    Ok(Phases {
        values: graph.values.iter().map(|(&value, node)| (value, phases[node.index()])).collect(),
        entries: graph.entries.iter().map(|node| phases[node.index()]).collect(),
        all: phases.into_iter().sorted().dedup().collect(),
    })
}

/// Whether each iteration adds something to a value that does not depend on it.
fn is_running_total(cycle: &[&Node]) -> bool {
    let value = |node: &&Node| {
        if let Node::Delayed(own) | Node::Value(own) = node { Some(*own) } else { None }
    };
    let Some(members) = cycle.iter().map(value).collect::<Option<FxHashSet<Value>>>() else {
        return false;
    };
    let passes_on = |operation: Instruction| {
        let own =
            Vec::from_iter(operation.operands().iter().positions(|each| members.contains(each)));
        match (operation.opcode(), &own[..]) {
            (Opcode::Add, [_])
            | (Opcode::Sub | Opcode::GetElementPtr, [0])
            | (Opcode::Select, [1, 2]) => true,
            (opcode, _) => opcode == Opcode::Phi && own.len() == operation.operands().len(),
        }
    };
    let is_number =
        |each: &Value| each.ty().address_space().is_some() || each.ty().integer_bits() >= Some(8);
    let operations = Vec::from_iter(cycle.iter().filter_map(|node| node.operation()));
    operations.len() + 1 == cycle.len()
        && members.iter().all(is_number)
        && operations.into_iter().all(passes_on)
}

impl Node {
    fn operation(&self) -> Option<Instruction> {
        let Self::Value(value) = self else { return None };
        value.as_instruction()
    }

    /// Whether it may run on a wrong guess.
    fn is_harmless(&self) -> bool {
        self.operation().is_none_or(|each| {
            let is_silent = raises(each) == Raises::Never || is_comparison(each);
            each.opcode() == Opcode::Phi
                || is_silent && is_copyable_anywhere(each) && !relies_on_operands(each)
        })
    }

    /// Whether its result may not depend on each of its operands.
    fn may_forget(&self) -> bool {
        self.operation().is_some_and(|each| {
            let is_extremum = ["smin", "smax", "umin", "umax"]
                .iter()
                .any(|name| each.calls_intrinsic_named(name));
            matches!(each.opcode(), Opcode::Select | Opcode::Phi)
                || is_extremum
                || is_comparison(each)
        })
    }
}

impl Graph {
    fn of(plan: &Plan) -> Self {
        let (flow, mut graph) = (plan.flow, Self::default());
        for value in plan.iteration.phis().into_iter().chain(plan.forwarded.keys().copied()) {
            graph.values.insert(value, graph.edges.add_node(Node::Delayed(value)));
        }
        for at in 0..flow.blocks.len() {
            let first = flow.predecessors[at].first().copied();
            let entry = match first.filter(|&from| flow.loops[from].is_some()) {
                Some(from) => graph.entries[from],
                None => {
                    graph.edges.add_node(if flow.is_header(at) { Node::Loop } else { Node::Entry })
                }
            };
            graph.entries.push(entry);
            for each in plan.instructions(at) {
                let is_inner = flow.loops[at].is_some()
                    || !flow.is_outermost(at) && each.opcode() == Opcode::Phi;
                let node =
                    if is_inner { entry } else { graph.edges.add_node(Node::Value(each.value())) };
                graph.values.insert(each.value(), node);
            }
        }
        for at in 1..flow.blocks.len() {
            let entry = graph.entries[at];
            graph.link(graph.entries[flow.parents[at]], entry);
            if !flow.is_certain[at] {
                graph.after_edges(plan, at, entry);
            }
            for each in plan.instructions(at) {
                let node = graph.values[&each.value()];
                graph.link(entry, node);
                plan.inputs(each).into_iter().for_each(|input| graph.connect(input, node));
                if each.opcode() == Opcode::Phi {
                    graph.after_edges(plan, at, node);
                }
            }
        }
        graph.keep_order(plan);
        graph
    }

    fn link(&mut self, from: NodeIndex, to: NodeIndex) {
        if from != to {
            self.edges.add_edge(from, to, ());
        }
    }

    fn connect(&mut self, input: Value, to: NodeIndex) {
        self.values.get(&input).copied().into_iter().for_each(|from| self.link(from, to));
    }

    /// A node that depends on the edge by which a block is reached.
    fn after_edges(&mut self, plan: &Plan, at: usize, node: NodeIndex) {
        for &from in &plan.flow.predecessors[at] {
            self.link(self.entries[from], node);
            plan.flow.tested(from).into_iter().for_each(|test| self.connect(test, node));
        }
    }

    /// Within one iteration.
    fn keep_order(&mut self, plan: &Plan) {
        let all = &plan.accesses.all;
        for root in &plan.accesses.roots {
            let made = root.accesses.iter().filter_map(|&each| {
                Some((&all[each], *self.values.get(&all[each].instruction.value())?))
            });
            let made = Vec::from_iter(made);
            for (index, &(later, to)) in made.iter().enumerate() {
                for &(earlier, from) in
                    made[..index].iter().filter(|(each, _)| each.is_write || later.is_write)
                {
                    let is_in_loop =
                        [earlier, later].iter().any(|each| plan.flow.loops[each.at].is_some());
                    if may_meet(earlier, later, is_in_loop) {
                        self.link(from, to);
                    }
                }
            }
        }
        for [(earlier, _), (later, _)] in
            plan.sums().flat_map(|(_, own)| own.additions.array_windows())
        {
            self.connect(earlier.value(), self.values[&later.value()]);
        }
        for [earlier, later] in
            plan.errno_calls.iter().array_windows().filter(|_| plan.tracks_errno)
        {
            self.connect(earlier.value(), self.values[&later.value()]);
        }
    }

    fn blame(&self, plan: &Plan, cycle: &[NodeIndex]) -> Obstacle {
        let is_on_it =
            |value: &Value| self.values.get(value).is_some_and(|node| cycle.contains(node));
        let mut orders = plan.dependences.orders.iter();
        if let Some(&[a, b]) = orders.find(|pair| {
            pair.iter().all(|&each| is_on_it(&plan.accesses.all[each].instruction.value()))
        }) {
            return plan.accesses.dependence(&plan.forms, a, b);
        }
        let (source, phis) = (plan.iteration.source, plan.iteration.phis());
        let Some(number) = phis.iter().position(is_on_it) else {
            let load =
                plan.forwarded.keys().copied().find(is_on_it).and_then(Value::as_instruction);
            let load = plan.accesses.numbers[&load.expect("a cycle has an order or a delay")];
            let own = plan.accesses.roots[plan.accesses.all[load].root].accesses.iter();
            let store = own.copied().find(|&each| plan.accesses.all[each].is_write);
            return plan.accesses.dependence(&plan.forms, store.unwrap_or(load), load);
        };
        let phi = source.phis[number];
        // The first and the last operation that have a line of their own.
        let reached = |start: Value, next: fn(Value) -> Vec<Value>| {
            let mut found = indexmap::IndexSet::from([start]);
            for index in 0..64 {
                found.extend(
                    found
                        .get_index(index)
                        .copied()
                        .into_iter()
                        .flat_map(next)
                        .filter(|each| !each.is_constant())
                        .collect_vec(),
                );
            }
            let mut operations = found
                .into_iter()
                .filter_map(Value::as_instruction)
                .filter(|each| source.contains(each.block()));
            operations.find(|each| each.opcode() != Opcode::Phi).unwrap_or(phi).place()
        };
        let next = phi.incoming_from(source.latch).expect("the latch is a predecessor");
        Obstacle::Dependence {
            variable: phi.value().source_name(),
            write: reached(next, |value| {
                value.as_instruction().map_or(Vec::new(), Instruction::operands)
            }),
            other: reached(phi.value(), |value| {
                value.users().into_iter().map(Instruction::value).collect()
            }),
        }
    }
}
