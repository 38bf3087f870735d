//! Emits a plan's loops, statements, packing and register tiles.

use std::collections::HashMap;

use super::Job;
use super::memory::{Element, Frame, Mask, Position, filler_of};
use super::operands::Operands;
use super::speculation::{Form, Scope, Subject, Test};
use super::transposes::Run;
use crate::llvm::{Instruction, Lines, LoopProperty, Type, Value};
use crate::loops::expr::VariableId;
use crate::loops::plan::{
    Address, Code, Coverage, Extent, Instance, Loop, Pack, Phase, RegisterTile, Role, Span,
};
use crate::loops::reductions::Reduction;

const VECTORIZED: LoopProperty = ("llvm.loop.isvectorized", Some(1));

pub struct Emitter<'e> {
    pub job: &'e Job<'e>,
    pub frame: Frame<'e>,
    lines: Lines,
    /// The most that a team may have, if the plan has one.
    pub threads: Option<Value>,
    /// A stack slot for each vector of a register tile, by type and count. SROA makes them registers.
    accumulators: HashMap<(Type, usize), Vec<Value>>,
}

impl<'e> Emitter<'e> {
    pub fn new(job: &'e Job<'e>, frame: Frame<'e>, lines: Lines, threads: Option<Value>) -> Self {
        Self { job, frame, lines, threads, accumulators: HashMap::new() }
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
                for (instance, is_read) in held {
                    let element = self.written(instance, None);
                    self.frame.hold(&element, &at, *is_read);
                }
                self.code(body);
                for (instance, _) in held.iter().rev() {
                    let element = self.written(instance, None);
                    self.frame.release(&element, &at);
                }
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

    /// Gives what follows the line of a statement, or that of the nest.
    fn locate(&self, instance: Option<&Instance>) {
        let source = instance.and_then(|each| self.job.scop.statement(each.statement).source);
        self.frame.builder().locate_at(self.lines.of(source.map(Instruction::place)));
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
        let at = Position::across(span);
        let mut temporaries = Vec::new();
        for instance in instances {
            self.locate(Some(instance));
            let mut operands = Operands { temporaries: &temporaries, ..self.operands(instance) };
            let guard = operands.statement.guard.map(|guard| operands.vector(guard, &at));
            let test = guard.map(|value| Test { value, form: Form::Mask, subject: Subject::Data });
            test.inspect(|&test| self.frame.speculation.enter(test, true));
            let (value, element) =
                (operands.vector(operands.statement.value, &at), self.written(instance, None));
            test.inspect(|_| self.frame.speculation.leave());
            match (&instance.write, guard) {
                (Address::Slot(scalar), _) => temporaries.push((*scalar, value)),
                (_, Some(mask)) => self.frame.store_where(value, mask, &element, &at),
                (_, None) => self.frame.store(value, &element, &at),
            }
        }
    }

    fn repeat(&mut self, header: &Loop, body: &Code) {
        let builder = self.frame.indices.builder;
        let (first, last) =
            (self.frame.indices.value(&header.first), self.frame.indices.value(&header.last));
        let (before, start, after) =
            (builder.block(), builder.new_block("loop"), builder.new_block("after"));
        let runs = builder.at_most(first, last);
        let form = Form::Branch(builder.branch(runs, start, after));
        self.frame.speculation.enter(Test { value: runs, form, subject: Subject::Counters }, true);
        self.frame.speculation.scopes.push(Scope {
            variable: header.variable,
            slots: body.written_slots(),
            may_be_vectorized: matches!(header.role, Role::Plain | Role::Parallel)
                && !body.has_lasting_loop(),
        });

        builder.move_to(start);
        let counter = builder.phi(first.ty(), &[(first, before)]);
        self.frame.indices.variables.insert(header.variable, counter.value());
        self.code(body);
        self.frame.speculation.scopes.pop();
        self.frame.speculation.leave();
        let next = builder.add_exact(counter.value(), builder.index(header.step));
        counter.add_incoming(next, builder.block());
        let latch = builder.branch(builder.at_most(next, last), start, after);
        match header.role {
            Role::Plain => {}
            Role::Parallel => latch.mark_parallel(start),
            Role::Hot => {
                // The register allocator would give the masked steps around it as much weight.
                builder.weigh(latch, [255, 1]);
                builder.describe_loop(latch, &[VECTORIZED, ("llvm.loop.unroll.count", Some(2))])
            }
            Role::Control => {
                builder.describe_loop(latch, &[VECTORIZED, ("llvm.loop.unroll.disable", None)])
            }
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
        let statement = self.job.scop.statement(instance.statement);
        Operands {
            frame: &self.frame,
            statement,
            instance,
            root: statement.guard.unwrap_or(statement.value),
            fuses: self.job.machine.fuses,
            reduction: Reduction::of(statement),
            packed: &[],
            masked: None,
            accumulator: None,
            temporaries: &[],
            emitted: HashMap::new(),
            moves: HashMap::new(),
        }
    }

    fn written<'o>(&self, instance: &'o Instance, mask: Option<Mask<'o>>) -> Element<'o> {
        let write = &self.job.scop.statement(instance.statement).write;
        Element { address: &instance.write, ty: write.ty, alignment: write.alignment, mask }
    }

    fn run(&self, instance: &Instance) {
        self.locate(Some(instance));
        let (builder, at, mut operands) =
            (self.frame.builder(), Position::default(), self.operands(instance));
        let skip = operands.statement.guard.map(|guard| {
            let holds = operands.value(guard, &at);
            let (guarded, skip) = (builder.new_block("guarded"), builder.new_block("skip"));
            let form = Form::Branch(builder.branch(holds, guarded, skip));
            let subject = operands.subject(guard);
            self.frame.speculation.enter(Test { value: holds, form, subject }, true);
            builder.move_to(guarded);
            skip
        });
        self.frame.store(
            operands.value(operands.statement.value, &at),
            &self.written(instance, None),
            &at,
        );
        if let Some(skip) = skip {
            self.frame.speculation.leave();
            builder.jump(skip);
            builder.move_to(skip);
        }
    }

    fn pack(&self, pack: &Pack, extent: Extent) {
        self.locate(Some(&pack.instance));
        let mut operands = Operands { root: pack.operand, ..self.operands(&pack.instance) };
        let ty = operands.statement.type_of(pack.operand);
        let mut at = Position::default();
        let value = match extent {
            Extent::Whole => {
                at = Position::across(pack.span);
                operands.vector(pack.operand, &at)
            }
            Extent::Point => operands.value(pack.operand, &at),
            Extent::Padding => filler_of(pack.filler, ty),
        };
        self.frame.store(
            value,
            &Element { address: &pack.to, ty, alignment: None, mask: None },
            &at,
        );
    }

    /// The type of a tile's vectors, and their slots.
    fn accumulators(&mut self, tile: &RegisterTile) -> (Type, Vec<Value>) {
        let wide =
            self.job.scop.statement(tile.instance.statement).write.ty.vector(tile.lanes as u32);
        let (builder, count) = (
            self.frame.indices.builder,
            (tile.rows.width * tile.columns.width / tile.lanes) as usize,
        );
        let slots = self.accumulators.entry((wide, count));
        (wide, slots.or_insert_with(|| (0..count).map(|_| builder.slot(wide)).collect()).clone())
    }

    fn tile(&mut self, tile: &RegisterTile, phase: Phase, coverage: Coverage) {
        self.locate(Some(&tile.instance));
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
        let element = self.written(&tile.instance, is_masked.then_some(mask));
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
                    operands.accumulator = Some(old);
                    let mut new = operands.vector(operands.statement.value, at);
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
