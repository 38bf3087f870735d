//! Emits a plan's loops, statements, packing and register tiles.

use std::collections::HashMap;

use super::memory::{Element, Frame, Position};
use super::operands::Operands;
use crate::llvm::{LoopProperty, Type, Value};
use crate::loops::expr::Condition;
use crate::loops::model::Scop;
use crate::loops::plan::{Code, Coverage, Extent, Instance, Loop, Pack, Phase, RegisterTile, Role};

const VECTORIZED: LoopProperty = ("llvm.loop.isvectorized", Some(1));

pub struct Emitter<'e> {
    pub scop: &'e Scop<'e>,
    pub frame: Frame<'e>,
    pub fuses: bool,
    /// A stack slot for each vector of a register tile, by type and count. SROA makes them registers.
    pub accumulators: HashMap<(Type, usize), Vec<Value>>,
}

impl Emitter<'_> {
    pub fn code(&mut self, code: &Code) {
        match code {
            Code::Block(parts) => parts.iter().for_each(|part| self.code(part)),
            Code::For(header, body) => self.repeat(header, body),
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
            Code::Pack(pack, extent) => self.pack(pack, *extent),
            Code::Tile(tile, phase, coverage) => self.tile(tile, *phase, *coverage),
        }
    }

    fn repeat(&mut self, header: &Loop, body: &Code) {
        let builder = self.frame.indices.builder;
        let (first, last) =
            (self.frame.indices.value(&header.first), self.frame.indices.value(&header.last));
        let (before, start, after) =
            (builder.block(), builder.new_block("loop"), builder.new_block("after"));
        builder.branch(builder.at_most(first, last), start, after);

        builder.move_to(start);
        let counter = builder.phi(first.ty(), &[(first, before)]);
        self.frame.indices.variables.insert(header.variable, counter.value());
        self.code(body);
        let next = builder.add_exact(counter.value(), builder.index(header.step));
        counter.add_incoming(next, builder.block());
        let latch = builder.branch(builder.at_most(next, last), start, after);
        match header.role {
            Role::Plain => {}
            Role::Parallel => latch.mark_parallel(start),
            Role::Hot => {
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
        builder.branch(test, blocks[0], blocks[1]);
        for (block, arm) in blocks.into_iter().zip(arms) {
            builder.move_to(block);
            self.code(arm);
            builder.jump(join);
        }
        builder.move_to(join);
    }

    fn operands<'o>(&'o self, instance: &'o Instance) -> Operands<'o> {
        Operands {
            frame: &self.frame,
            statement: self.scop.statement(instance.statement),
            instance,
            fuses: self.fuses,
            packed: &[],
            masks: None,
            accumulator: None,
            emitted: HashMap::new(),
            moves: HashMap::new(),
        }
    }

    fn written<'o>(&self, instance: &'o Instance, mask: Option<&'o Condition>) -> Element<'o> {
        let write = &self.scop.statement(instance.statement).write;
        Element { address: &instance.write, ty: write.ty, alignment: write.alignment, mask }
    }

    fn run(&self, instance: &Instance) {
        let (builder, at, mut operands) =
            (self.frame.builder(), Position::default(), self.operands(instance));
        let skip = operands.statement.guard.map(|guard| {
            let holds = operands.value(guard, &at);
            let (guarded, skip) = (builder.new_block("guarded"), builder.new_block("skip"));
            builder.branch(holds, guarded, skip);
            builder.move_to(guarded);
            skip
        });
        self.frame.store(
            operands.value(operands.statement.value, &at),
            &self.written(instance, None),
            &at,
        );
        if let Some(skip) = skip {
            builder.jump(skip);
            builder.move_to(skip);
        }
    }

    fn pack(&self, pack: &Pack, extent: Extent) {
        let mut operands = self.operands(&pack.instance);
        let (ty, variable) = (operands.statement.type_of(pack.operand), pack.span.variable);
        let mut at = Position::default();
        let value = match extent {
            Extent::Whole => {
                at = Position {
                    offsets: vec![(variable, 0)],
                    lanes: Some((variable, pack.span.width as u32)),
                };
                operands.vector(pack.operand, &at)
            }
            Extent::Point => operands.value(pack.operand, &at),
            Extent::Padding => ty.zero(),
        };
        self.frame.store(
            value,
            &Element { address: &pack.to, ty, alignment: None, mask: None },
            &at,
        );
    }

    /// The type of a tile's vectors, and their slots.
    fn accumulators(&mut self, tile: &RegisterTile) -> (Type, Vec<Value>) {
        let wide = self.scop.statement(tile.instance.statement).write.ty.vector(tile.lanes as u32);
        let (builder, count) = (
            self.frame.indices.builder,
            (tile.rows.width * tile.columns.width / tile.lanes) as usize,
        );
        let slots = self.accumulators.entry((wide, count));
        (wide, slots.or_insert_with(|| (0..count).map(|_| builder.slot(wide)).collect()).clone())
    }

    fn tile(&mut self, tile: &RegisterTile, phase: Phase, coverage: Coverage) {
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
        let element = self.written(&tile.instance, is_masked.then_some(&tile.accumulator_mask));
        let (wide, slots) = self.accumulators(tile);
        let mut operands = self.operands(if is_masked { &tile.instance } else { &tile.interior });
        operands.packed = &tile.packed;
        operands.masks = is_masked.then_some(&tile.read_masks);
        for (at, slot) in positions.iter().zip(slots) {
            match phase {
                Phase::Load => builder.store(self.frame.load(&element, at), slot, None),
                Phase::Store => self.frame.store(builder.load(wide, slot, None), &element, at),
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
