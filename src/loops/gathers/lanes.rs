//! Computes the address of each lane of a vector of pointers, from scalar counters where it can.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::llvm::{
    Analyses, Arithmetic, Block, Builder, Instruction, Loop, LoopForest, Opcode, Value,
};

/// Lanes that are a multiple of this apart use few sets of the cache. Their loads took up to 1.8 times
/// as long as a gather.
const CONFLICTING_STRIDE: i64 = 256;

/// Operations from an address back to its counters.
const DEPTH: usize = 8;

/// The lanes of one loop's vectors, as scalars.
pub struct Lanes<'f> {
    analyses: Analyses,
    forest: &'f LoopForest,
    own: Loop,
    known: FxHashMap<(Block, Value, u32), Value>,
    /// How far each vector induction variable is from its start.
    counters: FxHashMap<Instruction, Value>,
    /// Those that could not be computed.
    pub extracted: usize,
}

impl<'f> Lanes<'f> {
    pub fn new(analyses: Analyses, forest: &'f LoopForest, own: Loop) -> Self {
        let (known, counters) = Default::default();
        Self { analyses, forest, own, known, counters, extracted: 0 }
    }

    /// `None` if they are better left to the hardware.
    pub fn addresses(&mut self, user: Instruction, pointers: Value) -> Option<Vec<Value>> {
        let builder = &Builder::before(user);
        builder.locate_at(user.place());
        let all = (0..pointers.ty().lanes()?).map(|lane| self.lane(builder, pointers, lane));
        let all = all.collect_vec();
        let distance = |address: Value| {
            self.analyses
                .distance_range(all[0], address)
                .filter(|own| own.0 == own.1)
                .map(|own| own.0)
        };
        let from_first = |&address: &Value| {
            distance(address).map_or(address, |bytes| builder.offset(all[0], builder.index(bytes)))
        };
        let conflicts = distance(*all.get(1)?)
            .is_some_and(|bytes| bytes != 0 && bytes % CONFLICTING_STRIDE == 0);
        (!conflicts).then(|| all.iter().map(from_first).collect())
    }

    fn lane(&mut self, builder: &Builder, vector: Value, lane: u32) -> Value {
        let key = (builder.block(), vector, lane);
        let known = if vector.ty().is_vector() { vector.known_lane(lane) } else { Some(vector) };
        if let Some(known) = known.or_else(|| self.known.get(&key).copied()) {
            return known;
        }
        let is_cheap = |own: &Instruction| {
            let mut vectors = own.operands().into_iter().filter(|each| each.ty().is_vector());
            let is_free =
                matches!(own.opcode(), Opcode::GetElementPtr | Opcode::SExt | Opcode::ZExt);
            is_free && vectors.all(|each| each.ty().scalar().integer_bits() != Some(1))
                || self.is_counted(*own, DEPTH)
        };
        let scalar = match vector.as_instruction().filter(is_cheap) {
            Some(phi) if let Some(induction) = self.induction(phi) => {
                let start = self.lane(builder, induction.start, lane);
                builder.arithmetic(Arithmetic::Add, start, self.counter(phi, &induction))
            }
            Some(own) => {
                let operands =
                    own.operands().into_iter().map(|each| self.lane(builder, each, lane));
                builder.copy(own, vector.ty().scalar(), &operands.collect_vec())
            }
            None => {
                self.extracted += 1;
                builder.lane(vector, lane)
            }
        };
        self.known.insert(key, scalar);
        scalar
    }

    /// Whether it is simple arithmetic on induction variables and scalars.
    fn is_counted(&self, operation: Instruction, depth: usize) -> bool {
        use Opcode::*;
        let is_simple = |value: Value| {
            !value.ty().is_vector()
                || value.known_lane(0).is_some()
                || depth > 0
                    && value.as_instruction().is_some_and(|own| self.is_counted(own, depth - 1))
        };
        match operation.opcode() {
            Phi => self.induction(operation).is_some(),
            Add | Sub | Mul | Shl | Or | SExt | ZExt | Trunc | GetElementPtr => {
                operation.operands().into_iter().all(is_simple)
            }
            _ => false,
        }
    }

    fn induction(&self, phi: Instruction) -> Option<Induction> {
        if phi.opcode() != Opcode::Phi || phi.block() != self.own.header() {
            return None;
        }
        let mut incoming = <[_; 2]>::try_from(phi.incoming()).ok()?;
        incoming.sort_by_key(|&(_, from)| self.forest.contains(self.own, from));
        let ([(start, entry), (mut next, latch)], mut steps) = (incoming, Vec::new());
        while next != phi.value() {
            let addition = next.as_instruction().filter(|own| own.opcode() == Opcode::Add)?;
            let lanes = (0..next.ty().lanes()?).map(|lane| addition.operand(1).known_lane(lane));
            steps.push(lanes.into_iter().all_equal_value().ok()??);
            next = addition.operand(0);
        }
        (!self.forest.contains(self.own, entry)).then_some(Induction { start, entry, latch, steps })
    }

    fn counter(&mut self, phi: Instruction, induction: &Induction) -> Value {
        *self.counters.entry(phi).or_insert_with(|| {
            let ty = phi.ty().scalar();
            let counter = Builder::before(phi).phi(ty, &[(ty.zero(), induction.entry)]);
            let builder = Builder::before(induction.latch.terminator());
            let add = |sum, &step| builder.arithmetic(Arithmetic::Add, sum, step);
            counter
                .add_incoming(induction.steps.iter().fold(counter.value(), add), induction.latch);
            counter.value()
        })
    }
}

/// A vector phi whose lanes all gain the same in each iteration.
struct Induction {
    start: Value,
    entry: Block,
    latch: Block,
    /// They add up to that gain.
    steps: Vec<Value>,
}
