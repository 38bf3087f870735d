//! Emits the loops, statements, packing and register tiles.

use std::collections::HashMap;

use super::frame::Run;
use super::frame::{Element, Frame, Mask, Position};
use super::memory::filler_of;
use super::operands::Operands;
use super::speculation::{EnclosingLoop, Form, Subject, Test};
use super::{Job, unswitching};
use crate::llvm::{Block, Lines, NOT_UNROLLED, Type, VECTORIZED, Value};
use crate::loops::frontend::{ScalarKind, Storage};
use crate::loops::ir::Store;
use crate::loops::ir::code::{
    Address, Code, Coverage, Instance, Loop, Pack, Phase, Points, RegisterTile, Role, Span,
};
use crate::loops::ir::expr::VariableId;
use crate::loops::limits;

pub struct Emitter<'e> {
    pub job: &'e Job<'e>,
    pub frame: Frame<'e>,
    lines: Lines,
    /// The most that a team may have, if the plan has one.
    pub threads: Option<Value>,
    /// Where a test that fails leaves to, while the tests are emitted.
    pub refuted: Option<Block>,
    /// Whether the loops must be unrolled, so that LLVM vectorizes the one around them.
    unrolls: bool,
    /// A stack slot for each vector of a register tile, by type and count. SROA makes them registers.
    accumulators: HashMap<(Type, usize), Vec<Value>>,
}

impl<'e> Emitter<'e> {
    pub fn new(job: &'e Job<'e>, frame: Frame<'e>, lines: Lines, threads: Option<Value>) -> Self {
        Self {
            job,
            frame,
            lines,
            threads,
            refuted: None,
            unrolls: false,
            accumulators: HashMap::new(),
        }
    }

    pub fn code(&mut self, code: &Code) {
        match code {
            Code::Block(parts) => self.scoped(|own| parts.iter().for_each(|part| own.code(part))),
            Code::For(header, body) => self.scoped(|own| own.repeat(header, body)),
            Code::Lanes(span, instances) => self.lanes(*span, instances),
            Code::Steps { variable, count, recent, body } => {
                self.scoped(|own| own.steps(*variable, *count, recent, body))
            }
            Code::Held(span, held, body) => {
                let at = Position::across(*span);
                for each in held {
                    let element = self.written(&each.instance, each.store, None);
                    self.frame.hold(&element, &at, each.is_read);
                }
                self.code(body);
                for each in held.iter().rev() {
                    let element = self.written(&each.instance, each.store, None);
                    self.frame.release(&element, &at);
                }
            }
            Code::Copy { to, from, ty } => {
                let (ty, at) = (self.job.model.bindings.ty(*ty), Position::default());
                let element = |address| Element { address, ty, alignment: Some(1), mask: None };
                self.frame.store(self.frame.load(&element(from), &at), &element(to), &at);
            }
            Code::Threads(team, body) => self.share(team, body),
            Code::If(condition, arms) => self.choose(self.frame.indices.condition(condition), arms),
            Code::IfNan(tile, arms) => {
                let (wide, slots) = self.accumulators(tile);
                let builder = self.frame.indices.builder;
                let values: Vec<Value> =
                    slots.into_iter().map(|slot| builder.load(wide, slot, None)).collect();
                self.choose(builder.has_nan(&values), arms);
            }
            Code::Let(variable, value) => {
                let value = self.frame.indices.value(value);
                self.frame.indices.variables.insert(*variable, value);
            }
            Code::Run(instance) => self.run(instance),
            Code::Prefetch(address) => self.frame.prefetch(address),
            Code::Pack(pack, extent) => self.pack(pack, *extent),
            Code::Tile(tile, phase, coverage) => self.tile(tile, *phase, *coverage),
        }
        self.locate(None);
    }

    /// Gives what follows the line of a store, or that of the nest.
    fn locate(&self, store: Option<&Store>) {
        let source = store
            .and_then(|store| store.source)
            .map(|handle| self.job.model.bindings.instruction(handle));
        self.frame.builder().locate_at(self.lines.of(source.map(|each| each.place())));
    }

    /// Forgets the variables that `emit` defines, so that all known ones are available.
    fn scoped(&mut self, emit: impl FnOnce(&mut Self)) {
        let outside = self.frame.indices.variables.clone();
        emit(self);
        self.frame.indices.variables = outside;
    }

    fn steps(&mut self, variable: VariableId, count: i64, recent: &[Address], body: &Code) {
        let (builder, first) =
            (self.frame.indices.builder, self.frame.indices.variables[&variable]);
        let mut run = Run::new(variable, recent);
        for step in 0..count {
            run.step = step;
            self.frame
                .indices
                .variables
                .insert(variable, builder.add_exact(first, builder.index(step)));
            self.frame.run = Some(run);
            self.code(body);
            run = self.frame.run.take().expect("runs do not nest");
        }
    }

    fn lanes(&self, span: Span, instances: &[Instance]) {
        let (at, mut temporaries) = (Position::across(span), HashMap::new());
        for instance in instances {
            let mut operands = self.operands(instance);
            operands.temporaries = temporaries;
            for (index, (store, address)) in instance.stores().enumerate() {
                self.locate(Some(store));
                operands.root = store.guard.unwrap_or(store.value);
                let guard = store.guard.map(|guard| operands.vector(guard, &at));
                let value = match guard.map(|value| Test {
                    value,
                    form: Form::Mask,
                    subject: Subject::Data,
                }) {
                    Some(test) => operands.under(test, true, |own| own.vector(store.value, &at)),
                    None => operands.vector(store.value, &at),
                };
                let element = self.written(instance, index, None);
                match (address, guard) {
                    (Address::Slot(scalar), _) => drop(operands.temporaries.insert(*scalar, value)),
                    (_, Some(mask)) => self.frame.store_where(value, mask, &element, &at),
                    (_, None) => self.frame.store(value, &element, &at),
                }
            }
            temporaries = operands.temporaries;
        }
    }

    fn repeat(&mut self, header: &Loop, body: &Code) {
        let builder = self.frame.indices.builder;
        let (first, last) =
            (self.frame.indices.value(&header.first), self.frame.indices.value(&header.last));
        let [before, start, after] =
            ["entered", "loop", "after"].map(|name| builder.new_block(name));
        let span = (header.last.clone() - header.first.clone()).as_constant();
        let is_sure = span >= Some(0);
        let runs = if is_sure { builder.boolean(true) } else { builder.at_most(first, last) };
        let form = Form::Branch(builder.branch(runs, before, after));
        let (slots, is_unrolled) = (body.written_slots(), self.unrolls);
        self.unrolls |= header.role == Role::Parallel
            && body.unrolled_nodes().is_some_and(|nodes| nodes <= limits::UNROLLED_NODES);
        let is_outer = !self.unrolls && body.has_lasting_loop();
        builder.move_to(before);
        if !is_sure && (!slots.is_empty() || body.writes_in_place(header.variable)) {
            // LLVM may replace such a loop by its last step. That must stay under the test.
            builder.side_effect();
        }
        builder.jump(start);
        self.frame.speculation.enter(Test { value: runs, form, subject: Subject::Counters }, true);
        self.frame.speculation.scopes.push(EnclosingLoop {
            variable: header.variable,
            slots,
            is_short: is_unrolled || header.is_short(),
            may_be_vectorized: matches!(
                header.role,
                Role::Plain | Role::Parallel | Role::Vector(_)
            ) && !is_outer,
        });

        builder.move_to(start);
        let counter = builder.phi(first.ty(), &[(first, before)]);
        self.frame.indices.variables.insert(header.variable, counter.value());
        self.code(body);
        self.unrolls = is_unrolled;
        self.frame.speculation.scopes.pop();
        self.frame.speculation.leave();
        let next = builder.add_exact(counter.value(), builder.index(header.step));
        counter.add_incoming(next, builder.block());
        let latch = builder.branch(builder.at_most(next, last), start, after);
        match header.role {
            _ if is_unrolled => builder.describe_loop(latch, &[("llvm.loop.unroll.full", None)]),
            // Its branches have no shields, so it must stay scalar even if those inside are unrolled.
            Role::Plain | Role::Parallel | Role::Vector(_) if is_outer => {
                builder.describe_loop(latch, &[VECTORIZED])
            }
            Role::Plain => {}
            Role::Parallel | Role::Vector(_) if body.survives_interleaving(header.variable) => {
                latch.mark_parallel(start)
            }
            Role::Parallel | Role::Vector(_) => {}
            Role::Hot => {
                // The register allocator would give the masked steps around it as much weight.
                builder.weigh(latch, [255, 1]);
                builder.describe_loop(latch, &[VECTORIZED, ("llvm.loop.unroll.count", Some(2))])
            }
            Role::Control => builder.describe_loop(latch, &[VECTORIZED, NOT_UNROLLED]),
        }
        builder.move_to(after);
    }

    fn choose(&mut self, test: Value, arms: &[Code; 2]) {
        let builder = self.frame.indices.builder;
        let (blocks, join) =
            (["then", "else"].map(|name| builder.new_block(name)), builder.new_block("join"));
        let form = Form::Branch(builder.branch(test, blocks[0], blocks[1]));
        for (block, arm) in blocks.into_iter().zip(arms) {
            builder.move_to(block);
            // Its operations get no shield in scalar code, so the branch must stay one.
            if !self.frame.speculation.scopes.iter().any(|scope| scope.may_be_vectorized)
                && arm.first_leaf().is_some()
            {
                builder.side_effect();
            }
            self.frame
                .speculation
                .enter(Test { value: test, form, subject: Subject::Counters }, block == blocks[0]);
            self.code(arm);
            self.frame.speculation.leave();
            builder.jump(join);
        }
        builder.move_to(join);
    }

    fn operands<'o>(&'o self, instance: &'o Instance) -> Operands<'o> {
        Operands::new(&self.frame, &self.job.model.bindings, instance, self.job.machine.fuses)
    }

    fn written<'o>(
        &self,
        instance: &'o Instance,
        store: usize,
        mask: Option<Mask<'o>>,
    ) -> Element<'o> {
        let write = &instance.body.stores[store].write;
        Element {
            address: &instance.writes[store],
            ty: self.job.model.bindings.ty(write.ty),
            alignment: write.location.alignment(),
            mask,
        }
    }

    /// Adjacent stores under one guard share its branch.
    fn run(&self, instance: &Instance) {
        let (builder, at, mut operands) =
            (self.frame.builder(), Position::default(), self.operands(instance));
        let stores: Vec<(usize, &Store)> = instance.body.stores.iter().enumerate().collect();
        for group in stores.chunk_by(|a, b| a.1.guard == b.1.guard) {
            let emit = |operands: &mut Operands| {
                for &(index, store) in group {
                    self.locate(Some(store));
                    operands.root = store.value;
                    let value = operands.value(store.value, &at);
                    let Some(refuted) = self.refuted else {
                        self.frame.store(value, &self.written(instance, index, None), &at);
                        continue;
                    };
                    let next = builder.new_block("presumed");
                    builder.weigh(builder.branch(value, next, refuted), [255, 1]);
                    builder.move_to(next);
                }
            };
            let Some(guard) = group[0].1.guard else {
                emit(&mut operands);
                continue;
            };
            self.locate(Some(group[0].1));
            operands.root = guard;
            let holds = operands.value(guard, &at);
            if operands.is_steady(guard) {
                builder.block().function().set_setting(unswitching::SKIPS, "");
            }
            // LLVM may move an operation on such a scalar out of the choice that it is read in. Even
            // a quiet NaN would make a comparison signal.
            for &(index, _) in
                group.iter().filter(|(_, store)| self.is_dead_unless_run(instance, store))
            {
                let element = self.written(instance, index, None);
                self.frame.store(element.ty.float(1.0), &element, &at);
            }
            let (guarded, skip) = (builder.new_block("guarded"), builder.new_block("skip"));
            let test = Test {
                value: holds,
                form: Form::Branch(builder.branch(holds, guarded, skip)),
                subject: operands.subject(guard),
            };
            builder.move_to(guarded);
            operands.under(test, true, emit);
            builder.jump(skip);
            builder.move_to(skip);
        }
    }

    /// Whether a store alone sets a floating-point scalar, anew in each instance.
    fn is_dead_unless_run(&self, instance: &Instance, Store { write, .. }: &Store) -> bool {
        let (model, scop) = (self.job.model, &self.job.model.scop);
        write.ty.is_float()
            && matches!(
                model.array(write.array).storage,
                Storage::Scalar { kind: ScalarKind::Value, .. }
            )
            && scop.array(write.array).private() == Some(scop.statement(instance.statement).depth())
            && scop.accesses_to(write.array).filter(|(_, each)| each.writes()).count() == 1
    }

    fn pack(&self, pack: &Pack, extent: Points) {
        self.locate(Some(&pack.instance.body.stores[0]));
        let mut operands = self.operands(&pack.instance);
        operands.root = pack.operand;
        let ty = operands.type_of(pack.operand);
        let mut at = Position::default();
        let value = match extent {
            Points::Whole => {
                at = Position::across(pack.span);
                operands.vector(pack.operand, &at)
            }
            Points::One => operands.value(pack.operand, &at),
            Points::Padding => filler_of(pack.filler, ty),
        };
        self.frame.store(
            value,
            &Element { address: &pack.to, ty, alignment: None, mask: None },
            &at,
        );
    }

    /// The type of a tile's vectors, and their slots.
    fn accumulators(&mut self, tile: &RegisterTile) -> (Type, Vec<Value>) {
        let wide = self.job.model.bindings.ty(tile.store().write.ty).vector(tile.lanes as u32);
        let (builder, count) = (
            self.frame.indices.builder,
            (tile.rows.width * tile.columns.width / tile.lanes) as usize,
        );
        let slots = self.accumulators.entry((wide, count));
        (wide, slots.or_insert_with(|| (0..count).map(|_| builder.slot(wide)).collect()).clone())
    }

    fn tile(&mut self, tile: &RegisterTile, phase: Phase, coverage: Coverage) {
        self.locate(Some(tile.store()));
        let (builder, lanes) = (self.frame.indices.builder, tile.lanes as u32);
        let (rows, columns) = (tile.rows, tile.columns);
        let position = |row, column| Position {
            offsets: vec![(rows.variable, row), (columns.variable, column)],
            lanes: Some((columns.variable, lanes)),
        };
        let row = |row| {
            (0..columns.width).step_by(lanes as usize).map(move |column| position(row, column))
        };
        let positions: Vec<Position> = (0..rows.width).flat_map(row).collect();

        let is_masked = coverage == Coverage::Masked;
        let mask = Mask { touched: &tile.accumulator_mask, filler: tile.filler };
        let element = self.written(&tile.instance, 0, is_masked.then_some(mask));
        let (wide, slots) = self.accumulators(tile);
        let mut operands = self.operands(if is_masked { &tile.instance } else { &tile.interior });
        operands.packed = &tile.packed;
        operands.masked = is_masked.then_some(tile);
        for (at, slot) in positions.iter().zip(slots) {
            match phase {
                Phase::Load => builder.store(self.frame.load(&element, at), slot, None),
                Phase::Store => self.frame.store(builder.load(wide, slot, None), &element, at),
                Phase::Clear => {
                    let is_live = self.frame.mask(mask.touched, Some(lanes), at);
                    let old = builder.load(wide, slot, None);
                    builder.store(builder.select(is_live, old, wide.zero()), slot, None);
                }
                Phase::Step => {
                    let old = builder.load(wide, slot, None);
                    operands.accumulator =
                        tile.instance.body.accumulator(tile.store()).map(|read| (read, old));
                    let mut new = operands.vector(tile.store().value, at);
                    if is_masked && tile.step_mask.as_constant() != Some(true) {
                        new = builder.select(
                            self.frame.mask(&tile.step_mask, Some(lanes), at),
                            new,
                            old,
                        );
                    }
                    builder.store(new, slot, None);
                }
            }
        }
    }
}
