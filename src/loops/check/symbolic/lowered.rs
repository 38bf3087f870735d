//! Runs lowered code, as the emitter will have it run. Where that leaves the order open, it takes
//! the reverse.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::memory::{Cell, Contents};
use super::terms::{Evaluation, Inputs, Term};
use crate::loops::ir::code::{
    Address, Code, Coverage, Instance, Loop, Pack, Phase, Points, Program, RegisterTile, Role,
    Span, Team,
};
use crate::loops::ir::expr::{Atom, Condition, Expr, VariableId};
use crate::loops::ir::{Access, ArrayId, NodeId, Scop};

const THREADS: i128 = 2;

/// The most pieces of code that one run may visit.
const VISITS: usize = 5_000_000;

/// A value in a slot or a buffer, with the copy of the scalar that it is.
#[derive(Clone, Copy)]
struct Content {
    value: Term,
    copy: Term,
    bytes: i64,
}

/// An access during a run of steps.
struct Event<'r> {
    address: &'r Address,
    lane: i64,
    is_write: bool,
    /// Whether it is transposed, so that a load comes early and a store late.
    is_moved: bool,
}

#[derive(Default)]
struct State<'r> {
    memory: Contents,
    slots: FxHashMap<ArrayId, Content>,
    /// The scratch block, and the buffer of each array, each with its size.
    buffers: FxHashMap<Option<ArrayId>, (i128, BTreeMap<i128, Content>)>,
    /// For each lane: the scalars of a vector loop, and the elements that are held.
    vectors: FxHashMap<(&'r Address, i64), Term>,
    accumulators: Vec<Term>,
}

struct CodeRun<'r> {
    scop: &'r Scop<'r>,
    program: &'r Program,
    sizes: &'r [i128],
    variables: FxHashMap<VariableId, i128>,
    storage: State<'r>,
    /// The variable of the lanes, and the current one.
    lane: Option<(VariableId, i64)>,
    /// The variable of a run of steps, and all accesses in it.
    steps: Option<(VariableId, FxHashMap<Cell, Vec<Event<'r>>>)>,
    fault: Option<String>,
    /// The pieces of code that have run.
    visits: usize,
}

/// The operands of one instance.
struct At<'a, 'r> {
    run: &'a mut CodeRun<'r>,
    instance: &'r Instance,
    /// In a register tile: the accumulator, and the masks of the reads if it has some.
    tile: Option<(Term, Option<&'r [Condition]>)>,
}

fn filler() -> Term {
    Term::of("filler")
}

/// `None` if it takes too long, as long loops around an empty one may.
pub fn run(scop: &Scop, program: &Program, sizes: &[i128]) -> Option<Result<Contents, String>> {
    let (variables, storage) = ([(Team::BUFFERS, 0)].into_iter().collect(), State::default());
    let mut run = CodeRun {
        scop,
        program,
        sizes,
        variables,
        storage,
        lane: None,
        steps: None,
        fault: None,
        visits: 0,
    };
    for definition in program.scratch.definitions() {
        let Code::Let(name, size) = definition else { unreachable!("it names a size") };
        run.variables.insert(name, run.number(&size));
    }
    let threads = if program.code.has_threads() { THREADS } else { 1 };
    let temporaries =
        program.scratch.temporaries.iter().map(|(array, bytes)| (Some(*array), bytes.clone()));
    for (array, bytes) in temporaries.chain([(None, program.scratch.buffers() * threads)]) {
        run.storage.buffers.insert(array, (run.number(&bytes), BTreeMap::new()));
    }
    run.code(&program.code);
    let State { mut memory, slots, .. } = run.storage;
    slots
        .into_iter()
        .for_each(|(array, content)| memory.store(scop, Cell::scalar(array), 1, content.value));
    (run.visits <= VISITS).then(|| run.fault.map_or(Ok(memory), Err))
}

impl<'r> CodeRun<'r> {
    fn value_of(&self, atom: &Atom) -> i128 {
        match atom {
            Atom::Parameter(id) => self.sizes[id.0],
            Atom::Variable(variable) => self.variables[variable],
            _ => unreachable!("code evaluates no counter"),
        }
    }

    fn number(&self, expr: &Expr) -> i128 {
        expr.evaluate(&|atom| self.value_of(atom))
    }

    fn holds(&self, condition: &Condition) -> bool {
        condition.holds(&|atom| self.value_of(atom))
    }

    fn fail(&mut self, fault: &str) {
        self.fault.get_or_insert_with(|| fault.into());
    }

    fn code(&mut self, code: &'r Code) {
        self.visits += 1;
        if self.visits > VISITS {
            self.fail("takes too long");
        }
        match code {
            _ if self.fault.is_some() => {}
            Code::Block(parts) => parts.iter().for_each(|part| self.code(part)),
            Code::For(header, body) => self.repeat(header, body),
            Code::If(test, arms) => self.code(&arms[usize::from(!self.holds(test))]),
            // Either arm will do.
            Code::IfNan(_, arms) => self.code(
                &arms[(self.variables.values().sum::<i128>() % 3).signum().unsigned_abs() as usize],
            ),
            Code::Let(variable, value) => _ = self.variables.insert(*variable, self.number(value)),
            Code::Run(instance) => self.instance(instance, None),
            Code::Lanes(span, instances) => {
                instances.iter().for_each(|instance| self.instance(instance, Some(*span)));
                self.storage.vectors.retain(|(address, _), _| !matches!(address, Address::Slot(_)));
            }
            Code::Copy { to, from, ty } => {
                let value = self.load(from, Term::default(), ty.bytes);
                self.store(to, Content { value, copy: Term::default(), bytes: ty.bytes });
            }
            Code::Steps { variable, count, recent, body } => {
                self.run_steps(*variable, *count, recent, body)
            }
            Code::Held(span, registers, body) => {
                let places = registers.iter().map(|each| (each, &each.instance.writes[each.store]));
                let all: Vec<_> = places
                    .flat_map(|place| (0..span.width).map(move |lane| (place, lane)))
                    .collect();
                for &((register, address), lane) in &all {
                    self.variables.insert(span.variable, lane.into());
                    let write = &register.instance.body.stores[register.store].write;
                    let value =
                        self.load(address, self.copy(&register.instance, write), write.ty.bytes);
                    self.storage.vectors.insert((address, lane), value);
                }
                self.code(body);
                for ((register, address), lane) in all {
                    self.variables.insert(span.variable, lane.into());
                    let value = self.storage.vectors.remove(&(address, lane)).expect("it is held");
                    self.store(address, self.content(&register.instance, register.store, value));
                }
            }
            Code::Threads(team, body) => self.share(team, body),
            Code::Prefetch(_) => {}
            Code::Pack(pack, points) => self.pack(pack, *points),
            Code::Tile(tile, phase, coverage) => self.tile(tile, *phase, *coverage),
        }
    }

    fn repeat(&mut self, header: &Loop, body: &'r Code) {
        let all = self.number(&header.first)..=self.number(&header.last);
        let mut values: Vec<i128> = all.step_by(header.step as usize).collect();
        if matches!(header.role, Role::Parallel | Role::Vector(_)) {
            values.reverse();
        }
        for value in values {
            self.variables.insert(header.variable, value);
            self.code(body);
        }
    }

    fn share(&mut self, team: &Team, body: &'r Code) {
        let (first, last, step) =
            (self.number(&team.range.first), self.number(&team.range.last), i128::from(team.step));
        let each = ((last - first).div_euclid(step) / THREADS + 1) * step;
        let slots = self.storage.slots.clone();
        for thread in (0..THREADS).rev().filter(|thread| first + thread * each <= last) {
            let (start, buffers) =
                (first + thread * each, thread * self.number(&self.program.scratch.buffers()));
            self.variables.extend([
                (Team::FIRST, start),
                (Team::LAST, last.min(start + each - 1)),
                (Team::BUFFERS, buffers),
            ]);
            self.code(body);
            self.storage.slots.clone_from(&slots);
        }
    }

    fn run_steps(&mut self, variable: VariableId, count: i64, recent: &[Address], body: &'r Code) {
        let first = self.variables[&variable];
        self.steps = Some((variable, FxHashMap::default()));
        for step in 0..count {
            self.variables.insert(variable, first + i128::from(step));
            self.code(body);
        }
        let (_, events) = self.steps.take().expect("runs do not nest");
        let is_forwarded = |write: &Event, other: &Event| {
            let is_known = recent.contains(other.address) || other.address == write.address;
            write.lane == other.lane && write.is_moved && other.is_moved && is_known
        };
        let meet = |all: &Vec<Event>| {
            let pairs = all
                .iter()
                .filter(|each| each.is_write)
                .flat_map(|write| all.iter().map(move |other| (write, other)));
            pairs
                .filter(|(write, other)| write.is_moved || other.is_moved)
                .any(|(write, other)| !is_forwarded(write, other))
        };
        if events.values().any(meet) {
            self.fail("transposes an element that is in use");
        }
    }

    /// Runs each store in turn: for one point, or for all lanes at once.
    fn instance(&mut self, instance: &'r Instance, span: Option<Span>) {
        let mut lanes: Vec<Evaluation> = (0..span.map_or(1, |span| span.width))
            .map(|_| Evaluation::new(&instance.body))
            .collect();
        for (index, (store, address)) in instance.stores().enumerate() {
            let mut values = Vec::new();
            for (lane, evaluation) in (0..).zip(&mut lanes) {
                self.enter(span, lane);
                values.push(evaluation.stored(index, &mut At { run: self, instance, tile: None }));
            }
            for (lane, value) in (0..).zip(values).filter_map(|(lane, value)| Some((lane, value?)))
            {
                self.enter(span, lane);
                if store.opaque.iter().any(Access::writes) {
                    self.storage.memory.effects = self.storage.memory.effects.with(value);
                }
                let is_vector = matches!(address, Address::Slot(_))
                    || self.storage.vectors.contains_key(&(address, lane));
                match span.filter(|_| is_vector) {
                    Some(_) => drop(self.storage.vectors.insert((address, lane), value)),
                    None => self.store(address, self.content(instance, index, value)),
                }
            }
        }
        self.lane = None;
    }

    fn enter(&mut self, span: Option<Span>, lane: i64) {
        self.lane = span.map(|span| (span.variable, lane));
        self.variables.extend(span.map(|span| (span.variable, i128::from(lane))));
    }

    fn pack(&mut self, pack: &'r Pack, points: Points) {
        let (instance, span) =
            (&pack.instance, matches!(points, Points::Whole).then_some(pack.span));
        for lane in 0..span.map_or(1, |span| span.width) {
            self.enter(span, lane);
            let value = match points {
                Points::Padding => filler(),
                _ => Evaluation::new(&instance.body)
                    .value(pack.operand, &mut At { run: self, instance, tile: None }),
            };
            let bytes = instance.body.type_of(pack.operand).bytes;
            self.store(&pack.to, Content { value, copy: Term::default(), bytes });
        }
        self.lane = None;
    }

    fn tile(&mut self, tile: &'r RegisterTile, phase: Phase, coverage: Coverage) {
        let (is_masked, width) = (coverage == Coverage::Masked, tile.columns.width);
        let (write, address) = (&tile.store().write, &tile.instance.writes[0]);
        self.storage.accumulators.resize((tile.rows.width * width) as usize, filler());
        for (at, row, column) in
            (0..tile.rows.width * width).map(|at| (at as usize, at / width, at % width))
        {
            self.variables
                .extend([(tile.rows.variable, row.into()), (tile.columns.variable, column.into())]);
            let is_live = |own: &Self| !is_masked || own.holds(&tile.accumulator_mask);
            let old = self.storage.accumulators[at];
            self.storage.accumulators[at] = match phase {
                Phase::Step => self.step(tile, is_masked, old),
                Phase::Load | Phase::Clear if !is_live(self) => filler(),
                Phase::Load => self.load(address, self.copy(&tile.instance, write), write.ty.bytes),
                Phase::Store if is_live(self) => {
                    (self.store(address, self.content(&tile.instance, 0, old)), old).1
                }
                Phase::Store | Phase::Clear => old,
            };
        }
    }

    fn step(&mut self, tile: &'r RegisterTile, is_masked: bool, old: Term) -> Term {
        let instance = if is_masked { &tile.instance } else { &tile.interior };
        let mut evaluation = Evaluation::new(&instance.body);
        for (node, address) in &tile.packed {
            let value = self.load(address, Term::default(), instance.body.type_of(*node).bytes);
            if value == Term::of("unset") {
                self.fail("computes on a part of a buffer that it has not packed");
            }
            evaluation.give(*node, value);
        }
        let is_live = !is_masked || self.holds(&tile.step_mask);
        let mut at = At {
            run: self,
            instance,
            tile: Some((old, is_masked.then_some(&tile.read_masks[..]))),
        };
        // In vectors, both arms of a choice are read.
        let packed: Vec<NodeId> = tile.packed.iter().map(|(node, _)| *node).collect();
        if instance.body.reads.iter().any(|read| !read.only_if.is_empty()) {
            instance
                .body
                .reads_of(&[tile.store().value], &packed)
                .into_iter()
                .for_each(|read| _ = at.read(read));
        }
        evaluation.stored(0, &mut at).filter(|_| is_live).unwrap_or(old)
    }

    /// Which copy of a scalar an access means.
    fn copy(&self, instance: &Instance, access: &Access) -> Term {
        let number = |expr: &Expr| {
            expr.evaluate(&|atom| match atom {
                Atom::Counter(dim) => self.number(&instance.point[*dim]),
                _ => self.value_of(atom),
            })
        };
        let join = |copy, subscript| Term::of((copy, number(subscript)));
        if access.is_scalar() {
            access.subscripts.iter().fold(Term::of(access.array), join)
        } else {
            Term::default()
        }
    }

    fn content(&self, instance: &Instance, store: usize, value: Term) -> Content {
        let write = &instance.body.stores[store].write;
        Content { value, copy: self.copy(instance, write), bytes: write.ty.bytes }
    }

    fn cell(&self, address: &Address) -> Option<Cell> {
        let (Address::Array(array, offset) | Address::Row { array, offset, .. }) = address else {
            return None;
        };
        Some(Cell {
            array: *array,
            row: address.entry().map_or(0, |entry| self.number(entry)),
            offset: self.number(offset),
        })
    }

    /// The buffer that an access is to, and its offset, which must lie inside.
    fn buffer(
        &mut self,
        address: &Address,
        bytes: i64,
    ) -> Option<(&mut BTreeMap<i128, Content>, i128)> {
        let (array, offset) = match address {
            Address::Scratch(offset) => (None, self.number(offset)),
            Address::Temporary(array, offset) => (Some(*array), self.number(offset)),
            _ => return None,
        };
        if offset < 0 || offset + i128::from(bytes) > self.storage.buffers[&array].0 {
            self.fail("leaves its buffer");
        }
        self.storage.buffers.get_mut(&array).map(|(_, contents)| (contents, offset))
    }

    fn note(&mut self, cell: Cell, address: &'r Address, bytes: i64, is_write: bool) {
        let (Some((step, events)), Some((along, lane))) = (&mut self.steps, self.lane) else {
            return;
        };
        let bytes = i128::from(bytes);
        let is_scattered = address.moves_with(along) && address.slope(along) != Some(bytes);
        let is_moved =
            is_scattered && address.slope(*step).is_some_and(|slope| slope.abs() == bytes);
        events.entry(cell).or_default().push(Event { address, lane, is_write, is_moved });
    }

    /// What a slot or a buffer holds, if that is the wanted copy.
    fn own(&mut self, address: &'r Address, copy: Term, bytes: i64) -> Option<Term> {
        let content = match address {
            Address::Slot(array) => self.storage.slots.get(array).copied(),
            _ => self
                .buffer(address, bytes)
                .and_then(|(contents, offset)| contents.get(&offset).copied()),
        };
        content.filter(|each| (each.copy, each.bytes) == (copy, bytes)).map(|each| each.value)
    }

    fn load(&mut self, address: &'r Address, copy: Term, bytes: i64) -> Term {
        let Some(cell) = self.cell(address) else {
            return self.own(address, copy, bytes).unwrap_or(Term::of("unset"));
        };
        self.note(cell, address, bytes, false);
        self.storage.memory.load(self.scop, cell, bytes)
    }

    fn store(&mut self, address: &'r Address, content: Content) {
        if let Some(cell) = self.cell(address) {
            self.note(cell, address, content.bytes, true);
            self.storage.memory.store(self.scop, cell, content.bytes, content.value);
        } else if let Address::Slot(array) = address {
            self.storage.slots.insert(*array, content);
        } else if let Some((contents, offset)) = self.buffer(address, content.bytes) {
            let before = contents.range(..offset + i128::from(content.bytes)).rev();
            let covered =
                before.take_while(|(start, old)| **start + i128::from(old.bytes) > offset);
            for start in covered.map(|(start, _)| *start).collect::<Vec<_>>() {
                contents.remove(&start);
            }
            contents.insert(offset, content);
        }
    }
}

impl<'r> At<'_, 'r> {
    fn fetch(&mut self, access: &Access, address: &'r Address, counts: bool) -> Term {
        let run = &mut *self.run;
        let in_vector = run.lane.filter(|_| !run.storage.vectors.is_empty());
        if let Some(&value) =
            in_vector.and_then(|(_, lane)| run.storage.vectors.get(&(address, lane)))
        {
            return value;
        }
        let (copy, bytes) = (run.copy(self.instance, access), access.ty.bytes);
        let value = match run.cell(address).filter(|_| !counts) {
            Some(cell) => run.storage.memory.peek(run.scop, cell, bytes),
            None => run.load(address, copy, bytes),
        };
        let is_unset = value == Term::of("unset") && access.is_scalar();
        if is_unset { Term::of(Cell::scalar(access.array)) } else { value }
    }
}

impl Inputs for At<'_, '_> {
    fn index(&mut self, id: NodeId, _: &Expr) -> i128 {
        self.run.number(&self.instance.indices[&id])
    }

    fn read(&mut self, read: usize) -> Term {
        let body = &self.instance.body;
        match self.tile {
            Some((accumulator, _)) if body.accumulator(&body.stores[0]) == Some(read) => {
                accumulator
            }
            Some((_, Some(masks))) if !self.run.holds(&masks[read]) => filler(),
            _ => self.fetch(&body.reads[read], &self.instance.reads[read], true),
        }
    }

    fn old(&mut self, store: usize) -> Term {
        self.fetch(&self.instance.body.stores[store].write, &self.instance.writes[store], false)
    }
}
