//! Finds the arrays of which each iteration of a kernel writes one element.
//!
//! The kernel must have one `distribute` loop, which may be combined with a worksharing loop. The
//! runtime gives each of its iterations to one thread. That the kernel reaches the loop is shown at the
//! launch, by the host's count of the same iterations.
//!
//! Casts between 32 and 64 bits are ignored. The count is under 2³¹, so an index that they changed
//! would be far outside its array.

use std::collections::{BTreeMap, HashMap};

use super::entry_points::{self, EntryPoint};
use super::{Elements, Polynomial};
use crate::llvm::{Analyses, Block, Function, Instruction, Opcode, Predicate, Value};
use crate::transfers::host::{THREAD_PARAMETERS, forked};
use crate::transfers::limits;

/// The arguments of `__kmpc_for_static_init`, and the schedules that only `distribute` has.
const SCHEDULE: usize = 2;
const LOWER: usize = 4;
const UPPER: usize = 5;
const STRIDE: usize = 6;
const DISTRIBUTE: [i64; 2] = [91, 92];

struct Analysis {
    analyses: Analyses,
    /// The argument that each parameter of a callee stands for.
    arguments: HashMap<Value, Value>,
    /// The calls that give a thread its chunk, from the outermost.
    inits: Vec<Instruction>,
    /// The first are the kernel's parameters.
    symbols: Vec<Value>,
    steps: usize,
}

/// The number of iterations, and what they write through each of some parameters.
pub fn of(analyses: Analyses) -> Option<(Polynomial, BTreeMap<usize, Elements>)> {
    let (kernel, symbols) = (analyses.function, analyses.function.parameters());
    let parameters = symbols.len();
    let mut analysis =
        Analysis { analyses, arguments: HashMap::new(), inits: Vec::new(), symbols, steps: 0 };
    analysis.enter(kernel, 0)?;
    let (outer, inner) = match analysis.inits[..] {
        [only] => (only, only),
        [outer, inner] => (outer, inner),
        _ => return None,
    };
    let is_distribute =
        outer.operand(SCHEDULE).as_integer().is_some_and(|kind| DISTRIBUTE.contains(&kind));
    (is_distribute && stored_before(outer, outer.operand(LOWER), 0)?.as_integer() == Some(0))
        .then_some(())?;
    // Any other worksharing loop starts at zero, and is nested in the first.
    (outer == inner
        || !analysis.origin(stored_before(inner, inner.operand(LOWER), 0)?).is_constant())
    .then_some(())?;
    let count = analysis
        .value(stored_before(outer, outer.operand(UPPER), 0)?)?
        .plus(&Polynomial::number(1), 1)?;
    // Two factors that are both negative would hide that the loop does not run.
    let is_product = count.terms().count() == 1 && analysis.needs_positive_factors(outer);
    count
        .terms()
        .all(|(factors, _)| {
            factors.iter().all(|&each| each < parameters) && (is_product || factors.len() < 2)
        })
        .then_some(())?;
    let written = analysis.written(inner, parameters)?;
    Some((count, written))
}

/// What the last store before a call, in its block, has put at some bytes.
fn stored_before(call: Instruction, pointer: Value, offset: i64) -> Option<Value> {
    let module = call.block().function().module();
    let place = |mut pointer: Value, mut offset: i64| {
        while let Some(cast) = pointer.as_instruction() {
            match pointer.as_offset(module).filter(|gep| gep.indices.is_empty()) {
                Some(gep) => (pointer, offset) = (gep.pointer, offset + gep.constant),
                None if cast.opcode() == Opcode::AddrSpaceCast => pointer = cast.operand(0),
                None => break,
            }
        }
        (pointer, offset)
    };
    let mut earlier = std::iter::successors(call.previous(), |each| each.previous());
    let store = earlier.find(|each| {
        each.opcode() == Opcode::Store && place(each.operand(1), 0) == place(pointer, offset)
    })?;
    Some(store.operand(0))
}

impl Analysis {
    /// Fails if a function is reached twice.
    fn enter(&mut self, function: Function, depth: usize) -> Option<()> {
        for call in function.instructions().filter(|each| each.is_call()) {
            self.steps += 1;
            (self.steps <= limits::ACCESSES).then_some(())?;
            let (name, arguments) =
                (call.callee().map(Function::name).unwrap_or_default(), call.operands());
            let (body, given) = match (forked(call), entry_points::named(&name)) {
                (Some(body), _) => (body, arguments[3..].to_vec()),
                (_, Some(EntryPoint::Forks { body, array })) => {
                    let body = arguments.get(body)?.as_function()?;
                    let count = body.parameters().len().checked_sub(THREAD_PARAMETERS)? as i64;
                    let given = (0..count)
                        .map(|index| stored_before(call, *arguments.get(array)?, 8 * index));
                    (body, given.collect::<Option<_>>()?)
                }
                _ if name.contains("_static_init_") => {
                    self.inits.push(call);
                    continue;
                }
                _ if name.starts_with("__kmpc_dispatch")
                    || name == "__kmpc_serialized_parallel" =>
                {
                    return None;
                }
                _ => continue,
            };
            (depth < limits::CALL_DEPTH).then_some(())?;
            let mut pairs = body.parameters().into_iter().skip(THREAD_PARAMETERS).zip(given);
            pairs
                .all(|(parameter, argument)| self.arguments.insert(parameter, argument).is_none())
                .then_some(())?;
            self.enter(body, depth + 1)?;
        }
        Some(())
    }

    /// Looks through arguments and casts.
    fn origin(&self, mut value: Value) -> Value {
        let is_wide = |value: Value| value.ty().integer_bits().is_none_or(|bits| bits >= 32);
        let number = |of: Instruction| of.operand(1).as_integer();
        for _ in 0..limits::ORIGINS {
            let nearer = value.as_instruction().and_then(|it| match it.opcode() {
                Opcode::Trunc
                | Opcode::ZExt
                | Opcode::SExt
                | Opcode::Freeze
                | Opcode::IntToPtr
                | Opcode::PtrToInt
                | Opcode::AddrSpaceCast => Some(it.operand(0)),
                Opcode::And => {
                    matches!(number(it)?, 0x7fff_ffff | 0xffff_ffff).then(|| it.operand(0))
                }
                Opcode::AShr => {
                    let up =
                        it.operand(0).as_instruction().filter(|up| up.opcode() == Opcode::Shl)?;
                    (number(it)? == 32 && number(up)? == 32).then(|| up.operand(0))
                }
                _ => None,
            });
            match nearer
                .filter(|&nearer| is_wide(nearer) && is_wide(value))
                .or(self.arguments.get(&value).copied())
            {
                Some(nearer) => value = nearer,
                None => break,
            }
        }
        value
    }

    fn symbol(&mut self, value: Value) -> usize {
        self.symbols.iter().position(|&known| known == value).unwrap_or_else(|| {
            self.symbols.push(value);
            self.symbols.len() - 1
        })
    }

    fn value(&mut self, value: Value) -> Option<Polynomial> {
        self.steps += 1;
        (self.steps <= limits::ACCESSES).then_some(())?;
        let value = self.origin(value);
        if let Some(number) = value.as_integer() {
            return Some(Polynomial::number(number));
        }
        if let Some(gep) = value.as_offset(self.analyses.function.module()) {
            let start = self.value(gep.pointer)?.plus(&Polynomial::number(gep.constant), 1)?;
            return gep
                .indices
                .into_iter()
                .try_fold(start, |sum, (index, bytes)| sum.plus(&self.value(index)?, bytes));
        }
        let Some(it) = value
            .as_instruction()
            .filter(|it| it.ty().integer_bits().is_some_and(|bits| bits >= 32))
        else {
            return Some(Polynomial::symbol(self.symbol(value)));
        };
        match (it.opcode(), it.operands().get(1).and_then(|each| each.as_integer())) {
            (Opcode::Add, _) => self.value(it.operand(0))?.plus(&self.value(it.operand(1))?, 1),
            (Opcode::Sub, _) => self.value(it.operand(0))?.plus(&self.value(it.operand(1))?, -1),
            (Opcode::Mul, _) => self.value(it.operand(0))?.times(&self.value(it.operand(1))?),
            (Opcode::Shl, Some(bits @ 0..31)) => {
                self.value(it.operand(0))?.times(&Polynomial::number(1 << bits))
            }
            _ => Some(Polynomial::symbol(self.symbol(value))),
        }
    }

    /// Whether a call runs if all the parameters that its function tests are positive.
    fn needs_positive_factors(&self, init: Instruction) -> bool {
        let branch = init.block().function().entry().terminator();
        let Some(condition) = branch.branch_condition() else {
            return init.block() == branch.block();
        };
        let mut pending = vec![condition];
        while let Some(test) = pending.pop().map(Value::as_instruction) {
            let is_zero = |value: Value| value.as_integer() == Some(0);
            let is_parameter = |value| self.origin(value).as_parameter().is_some();
            match test.map(|test| (test, test.opcode(), test.comparison())) {
                Some((test, Opcode::And, _)) => pending.extend(test.operands()),
                Some((test, Opcode::Select, _)) if is_zero(test.operand(2)) => {
                    pending.extend(&test.operands()[..2])
                }
                Some((_, _, Some((a, Predicate::Less { .. }, b))))
                    if is_zero(a) && is_parameter(b) => {}
                Some((_, _, Some((a, Predicate::NotEqual, b))))
                    if is_parameter(a) && is_zero(b) => {}
                _ => return false,
            }
        }
        branch.block().successors()[0] == init.block()
    }

    fn loads(&self, value: Value, slot: Value) -> bool {
        let load = self.origin(value).as_instruction().filter(|it| it.opcode() == Opcode::Load);
        load.is_some_and(|load| load.operand(0).underlying_object() == slot.underlying_object())
    }

    /// The block that runs unless the thread's chunk is empty, with that chunk's bounds.
    fn chunk(&self, init: Instruction) -> Option<(Block, [Value; 2])> {
        let branch = init.block().terminator();
        let (a, predicate, b) = branch.branch_condition()?.as_instruction()?.comparison()?;
        let Predicate::Less { or_equal, .. } = predicate else { return None };
        // It is `lower <= upper`, `lower < upper + 1` or `upper < lower`.
        let is_lower_first = self.loads(a, init.operand(LOWER));
        (is_lower_first || !or_equal && self.loads(b, init.operand(LOWER))).then_some(())?;
        Some((
            branch.block().successors()[usize::from(!is_lower_first)],
            if is_lower_first { [a, b] } else { [b, a] },
        ))
    }

    fn written(
        &mut self,
        init: Instruction,
        parameters: usize,
    ) -> Option<BTreeMap<usize, Elements>> {
        let (first, [lower, upper]) = self.chunk(init)?;
        let (around, forest) =
            (self.analyses.of(first.function()), self.analyses.of(first.function()).loops());
        let mut writes = Vec::new();
        // LLVM may have made a `memset` of a store.
        for fill in first
            .instructions()
            .filter(|each| forest.innermost(first).is_none() && each.calls_intrinsic("llvm.memset"))
        {
            let length = self.value(fill.block_length()?)?;
            let (start, end) = (self.symbol(self.origin(lower)), self.value(upper)?);
            let bytes = -length.coefficient(&[start]);
            let count =
                end.plus(&Polynomial::symbol(start), -1)?.plus(&Polynomial::number(1), 1)?;
            writes.extend((length == count.times(&Polynomial::number(bytes))?).then_some((
                fill.operand(0),
                start,
                bytes,
            )));
        }
        let next = Some(first.successors()).filter(|ways| ways.len() == 1).map(|ways| ways[0]);
        if let Some(own) = forest.headed_by(first).or(next.and_then(|next| forest.headed_by(next)))
        {
            let exits = Vec::from_iter(forest.exits(own));
            let &[(latch, _)] = &exits[..] else { return None };
            let is_counter = |phi: &Instruction| {
                let step = phi
                    .incoming_from(latch)
                    .and_then(Value::as_instruction)
                    .filter(|it| it.opcode() == Opcode::Add);
                let is_step =
                    |by: Value| by.as_integer() == Some(1) || self.loads(by, init.operand(STRIDE));
                phi.incoming()
                    .iter()
                    .all(|&(value, from)| from == latch || self.loads(value, init.operand(LOWER)))
                    && step.is_some_and(|add| {
                        [[0, 1], [1, 0]]
                            .iter()
                            .any(|&[a, b]| add.operand(a) == phi.value() && is_step(add.operand(b)))
                    })
            };
            let counters = Vec::from_iter(own.header().phis().filter(is_counter));
            let blocks =
                forest.blocks(own).iter().filter(|&&block| around.block_dominates(block, latch));
            for store in blocks
                .flat_map(|block| block.instructions())
                .filter(|each| each.opcode() == Opcode::Store)
            {
                let (pointer, ty) = store.accessed()?;
                let module = around.function.module();
                let counters =
                    counters.iter().filter(|_| ty.is_plain_data() && module.fills_its_bytes(ty));
                writes
                    .extend(counters.map(|counter| {
                        (pointer, self.symbol(counter.value()), module.size_of(ty))
                    }));
            }
        }
        let elements = |(pointer, counter, bytes): (Value, usize, i64)| {
            let start = self.value(pointer)?.plus(&Polynomial::symbol(counter), -bytes)?;
            let offset = start.coefficient(&[]);
            let base = start.plus(&Polynomial::number(offset), -1)?;
            let parameter = (0..parameters).find(|&each| base == Polynomial::symbol(each))?;
            Some((
                parameter,
                Elements { bytes: bytes.try_into().ok()?, offset: offset.try_into().ok()? },
            ))
        };
        Some(writes.into_iter().filter_map(elements).collect())
    }
}
