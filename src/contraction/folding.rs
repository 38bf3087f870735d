//! Finds the calls of `llvm.fmuladd` whose two factors may yet become constants, through inlining,
//! unrolling, peeling or forwarding. LLVM then rounds the product by itself. With three constants it
//! fuses, even for a target that cannot. It likewise turns a `pow` with a constant operand into a product,
//! a root or an `exp2`.
//!
//! The answer only says where to look closer, so it errs towards yes.

use std::collections::{HashMap, HashSet};

use crate::llvm::{Function, Instruction, Opcode, Value};

/// When a value may become a constant, or point to constants.
enum Rule {
    Any(Vec<Value>),
    All(Vec<Value>),
}

#[derive(Default)]
struct Rules {
    /// For each function that was looked at, the values that it stores into each object.
    stored: HashMap<Function, HashMap<Value, Vec<Value>>>,
}

/// Those that folding may round in another way than the target does.
pub fn foldable(mut multiply_adds: Vec<Instruction>, target_fuses: bool) -> Vec<Instruction> {
    let count = if target_fuses { 2 } else { 3 };
    let operands = |call: &Instruction| call.operands().into_iter().take(count);
    let constants = possible_constants(multiply_adds.iter().flat_map(operands).collect());
    multiply_adds.retain(|call| operands(call).all(|operand| constants.contains(&operand)));
    multiply_adds
}

/// Whether this is a call of `pow` that LLVM may yet replace, by something with other bits.
pub fn may_fold(call: Instruction) -> bool {
    let is_named = |callee: Function| ["pow", "powf", "powl"].contains(&&*callee.name());
    let is_power = call.calls_intrinsic("llvm.pow") || call.callee().is_some_and(is_named);
    if !is_power || call.allows_approximation() || call.operands().len() != 2 {
        return false;
    }
    let is_given = |value: Value| {
        let pointer = value.as_instruction().and_then(|load| load.accessed());
        pointer.map_or(value, |(pointer, _)| pointer).as_parameter().is_some()
    };
    let base = Some(call.operand(0)).filter(|&base| is_given(base));
    let mut open: Vec<Value> = base.into_iter().chain([call.operand(1)]).collect();
    open.retain(|operand| !operand.is_constant());
    let constants = possible_constants(open.clone());
    open.iter().any(|operand| constants.contains(operand))
}

/// The least solution of the rules of some values, and of all that those name.
fn possible_constants(mut pending: Vec<Value>) -> HashSet<Value> {
    let (mut rules, mut missing) = (Rules::default(), HashMap::new());
    let (mut users, mut found) = (HashMap::<Value, Vec<Value>>::new(), Vec::new());
    while let Some(value) = pending.pop() {
        if missing.contains_key(&value) {
            continue;
        }
        let (count, sources) = match rules.of(value) {
            Rule::Any(sources) => (1, sources),
            Rule::All(sources) => (sources.len(), sources),
        };
        missing.insert(value, count);
        found.extend((count == 0).then_some(value));
        sources.iter().for_each(|&source| users.entry(source).or_default().push(value));
        pending.extend(sources);
    }
    let mut constants = HashSet::new();
    while let Some(value) = found.pop() {
        constants.insert(value);
        for user in users.remove(&value).unwrap_or_default() {
            let count = missing.get_mut(&user).expect("each user has a rule");
            found.extend((*count == 1).then_some(user));
            *count = count.saturating_sub(1);
        }
    }
    constants
}

impl Rules {
    fn of(&mut self, value: Value) -> Rule {
        let [never, always] = [Rule::Any(Vec::new()), Rule::All(Vec::new())];
        if let Some((function, index)) = value.as_parameter() {
            let mut calls = function.value().users();
            calls.retain(|call| call.callee() == Some(function));
            calls.retain(|_| !function.has_attribute("noinline"));
            let argument = |call: Instruction| call.operands().get(index).copied();
            return Rule::Any(calls.into_iter().filter_map(argument).collect());
        }
        let Some(instruction) = value.as_instruction() else {
            let is_variable = value.ty().address_space().is_some()
                && !value.underlying_object().is_constant_memory();
            return if is_variable { never } else { always };
        };
        let operands = instruction.operands();
        match instruction.opcode() {
            Opcode::Alloca => always,
            Opcode::Phi => Rule::Any(operands),
            Opcode::Select => Rule::Any(operands[1..].to_vec()),
            Opcode::Load => {
                let stored = self.stores_of(instruction.block().function());
                let values = stored.get(&operands[0].underlying_object());
                Rule::Any(values.into_iter().flatten().copied().chain(operands).collect())
            }
            Opcode::Call | Opcode::Invoke if instruction.ty().address_space().is_some() => never,
            _ => Rule::All(operands),
        }
    }

    fn stores_of(&mut self, function: Function) -> &HashMap<Value, Vec<Value>> {
        self.stored.entry(function).or_insert_with(|| {
            let mut stored = HashMap::<Value, Vec<Value>>::new();
            for store in function.instructions().filter(|each| each.opcode() == Opcode::Store) {
                let object = store.operand(1).underlying_object();
                stored.entry(object).or_default().push(store.operand(0));
            }
            stored
        })
    }
}
