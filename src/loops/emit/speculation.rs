//! Keeps an operation from raising a floating-point exception where its condition fails.
//!
//! ```text
//! if (d != 0) q = x / d;    becomes    if ((d != 0) ^ opaque(false))
//!                                        q = (d != 0 ? x : opaque(NaN)) / (d != 0 ? d : opaque(NaN));
//! ```
//!
//! LLVM takes floating-point operations to have no side effect. So it hoists them out of branches,
//! and computes them in all lanes of a loop that it vectorizes. What it cannot drop is a dependence
//! on data: the operands are harmless unless the condition holds. The opaque values keep it from
//! seeing through that.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::exceptions::{Raises, is_comparison, is_float, propagates_nan, raises};
use crate::llvm::{Arithmetic, Block, Builder, Instruction, Opcode, Type, Value};
use crate::loops::arms::Tests;
use crate::loops::ir::ArrayId;
use crate::loops::ir::expr::VariableId;

/// More operands than LLVM looks through when it simplifies the arm of a selection.
const NEARBY: usize = 32;

/// A loop around the code that is being emitted.
#[derive(Clone)]
pub struct EnclosingLoop {
    pub variable: VariableId,
    /// The scalars that its body sets.
    pub slots: Vec<ArrayId>,
    pub may_be_vectorized: bool,
    /// Whether LLVM may unroll it away, so that nothing changes in it any more.
    pub is_short: bool,
}

/// A condition under which that code runs.
struct Control {
    test: Test,
    is_negated: bool,
    /// The number of loops around it.
    depth: usize,
}

/// How a test chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Branch(Instruction),
    /// Among vectors, of which all lanes are computed.
    Mask,
    /// Among scalars. LLVM made it of a branch, and the back end may turn it back into one.
    Select,
}

/// The test of a branch or a selection, or the mask of some lanes.
#[derive(Clone, Copy)]
pub struct Test {
    pub value: Value,
    pub form: Form,
    pub subject: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Counters,
    /// Whether the subscripts of a padded read are inside its array.
    Padding,
    Data,
}

/// The conditions that an operation must not escape.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shield {
    tests: Vec<(Value, bool)>,
    /// Whether an operand may be data that the source does not compute with.
    is_on_data: bool,
    /// Set where a NaN must not come out.
    avoids_nan: bool,
}

#[derive(Default)]
pub struct Speculation {
    pub scopes: Vec<EnclosingLoop>,
    controls: RefCell<Vec<Control>>,
    opaque: RefCell<HashMap<Value, Value>>,
    nevers: RefCell<HashMap<Value, Value>>,
    hidden: RefCell<HashSet<Instruction>>,
    /// The tests that some shield has.
    shielding: RefCell<HashSet<Value>>,
    /// The operands that have been made harmless.
    replaced: RefCell<HashSet<Value>>,
    /// The results that are a NaN wherever their shield fails.
    silenced: RefCell<HashSet<(Value, Shield)>>,
}

impl Shield {
    pub fn add_mask(&mut self, mask: Value, avoids_nan: bool) {
        self.tests.push((mask, false));
        self.avoids_nan = avoids_nan;
    }
}

impl Speculation {
    /// What is emitted from here on runs only where a test has this outcome.
    pub fn enter(&self, test: Test, outcome: bool) {
        let control = Control { test, is_negated: !outcome, depth: self.scopes.len() };
        self.controls.borrow_mut().push(control);
    }

    pub fn leave(&self) {
        self.controls.borrow_mut().pop();
    }

    /// A constant that LLVM cannot see.
    pub fn opaque(&self, builder: &Builder, constant: Value) -> Value {
        *self.opaque.borrow_mut().entry(constant).or_insert_with(|| builder.opaque(constant))
    }

    /// An opaque `false` for one test. From a branch on another, LLVM could learn its value.
    fn never(&self, builder: &Builder, test: Value) -> Value {
        *self
            .nevers
            .borrow_mut()
            .entry(test)
            .or_insert_with(|| builder.opaque(builder.boolean(false)))
    }

    /// The conditions that LLVM could move an operation out of, given the loops that it changes in.
    /// `is_padded` says that an operand is a NaN in the padding anyway.
    pub fn shield(&self, builder: &Builder, changes_in: &[bool], is_padded: bool) -> Shield {
        let (mut shield, mut needs_unrolling) = (Shield::default(), true);
        for &Control { test, is_negated, depth } in self.controls.borrow().iter() {
            let changing = || (depth - 1..changes_in.len()).filter(|&own| changes_in[own]);
            let is_hoisted = depth > 0 && changing().all(|own| self.scopes[own].is_short);
            // LLVM turns a short branch on data into a selection in scalar code too.
            let is_masked = !matches!(test.form, Form::Branch(_))
                || test.subject == Subject::Data
                || self.scopes[..depth].iter().any(|scope| scope.may_be_vectorized);
            let is_harmless =
                test.value.is_constant() || is_padded && test.subject == Subject::Padding;
            if (is_hoisted || is_masked) && !is_harmless {
                if let Form::Branch(branch) = test.form {
                    self.hide(builder, branch);
                }
                self.shielding.borrow_mut().insert(test.value);
                shield.tests.push((test.value, is_negated));
                shield.is_on_data |= test.subject == Subject::Data;
                needs_unrolling &= !is_masked && changing().next().is_some();
            }
        }
        // After unrolling, LLVM may hoist more than was foreseen, such as a comparison of the result.
        shield.avoids_nan = needs_unrolling && !shield.tests.is_empty();
        shield
    }

    /// The shield of one test, which LLVM cannot drop within a branch on the same.
    pub fn hidden_shield(&self, builder: &Builder, test: Value) -> Shield {
        Shield {
            tests: vec![(self.disguised(builder, test), false)],
            is_on_data: true,
            avoids_nan: false,
        }
    }

    /// The same value, for all that LLVM knows another.
    fn disguised(&self, builder: &Builder, test: Value) -> Value {
        flipped(builder, test, self.never(builder, test))
    }

    fn hide(&self, builder: &Builder, branch: Instruction) {
        if self.hidden.borrow_mut().insert(branch) {
            let test = branch.branch_condition().expect("the branch has a test");
            let never = self.never(builder, test);
            branch.set_condition(flipped(&Builder::before(branch), test, never));
        }
    }

    /// The test for a selection among arms that have been emitted. Under the test of a shield itself,
    /// LLVM would know that the condition holds, and drop the shield. The same goes for a branch.
    pub fn selector(&self, builder: &Builder, test: Value) -> Value {
        if self.shielding.borrow().contains(&test) { self.disguised(builder, test) } else { test }
    }

    /// Has `emit` copy an instruction, with operands that are harmless where the shield fails.
    pub fn silence(
        &self,
        builder: &Builder,
        shield: Shield,
        instruction: Instruction,
        mut operands: Vec<Value>,
        emit: impl FnOnce(&[Value]) -> Value,
    ) -> Value {
        if shield.tests.is_empty() {
            return emit(&operands);
        }
        let uses_nan = raises(instruction) != Raises::UnlessOne && !shield.avoids_nan;
        let is_nan = |value: Value| self.silenced.borrow().contains(&(value, shield.clone()));
        let takes_float = operands.iter().any(|operand| is_float(operand.ty()));
        let is_number = |value: Value| is_float(value.ty()) || !takes_float;
        let factors = if instruction.is_multiply_add() { 2 } else { operands.len() };
        let needs_nan = !operands[..factors].iter().any(|&each| is_nan(each));
        let variable = operands[..factors].iter().position(|each| !each.is_constant());
        let harmless = match instruction.opcode() {
            _ if uses_nan => f64::NAN,
            // Before AVX-512, x86-64 subtracts 2^63 from the operand, which rounds any other. The
            // routines for 128 bits round too.
            Opcode::FpToUi | Opcode::FpToSi => 0.0,
            _ => 1.0,
        };
        for (index, operand) in operands.iter_mut().enumerate() {
            // Only data can be a signalling NaN.
            let is_computed =
                operand.as_instruction().is_some_and(|each| raises(each) != Raises::Never);
            let may_signal = shield.is_on_data && !is_computed && !operand.is_constant();
            let is_replaced = !uses_nan
                || needs_nan && index == variable.unwrap_or(0)
                || may_signal && !is_nan(*operand);
            if is_replaced && is_number(*operand) && raises(instruction) != Raises::Never {
                // LLVM simplifies a comparison of equal operands, and then does the other case early.
                let apart = if is_comparison(instruction) { index as f64 } else { 0.0 };
                *operand = self.replace(builder, &shield, *operand, harmless + apart);
            }
        }
        let result = emit(&operands);
        let is_silenced = raises(instruction) == Raises::UnlessNan || !needs_nan;
        if uses_nan && is_silenced && propagates_nan(instruction) {
            self.silenced.borrow_mut().insert((result, shield));
        }
        result
    }

    /// The same for the operations of a finished block, whose results count only under some tests.
    pub fn confine(&self, block: Block, all: &FxHashMap<Instruction, Tests>) {
        let mut hidden = FxHashMap::default();
        for operation in Vec::from_iter(block.instructions()) {
            let Some(tests) = all.get(&operation).filter(|_| raises(operation) != Raises::Never)
            else {
                continue;
            };
            let builder = &Builder::before(operation);
            let hide = |test| flipped(builder, builder.freeze(test), self.never(builder, test));
            let tests = tests.iter().filter(|(test, _)| !test.ty().is_vector());
            let tests = tests
                .map(|&(test, holds)| (*hidden.entry(test).or_insert_with(|| hide(test)), !holds));
            let shield = Shield { tests: tests.collect(), is_on_data: true, avoids_nan: false };
            self.silence(builder, shield, operation, operation.operands(), |operands| {
                operands.iter().enumerate().for_each(|(at, &each)| operation.set_operand(at, each));
                operation.value()
            });
        }
    }

    fn replace(&self, builder: &Builder, shield: &Shield, operand: Value, number: f64) -> Value {
        let ty = operand.ty();
        let constant = |ty: Type| if is_float(ty) { ty.float(number) } else { ty.constant(1) };
        let harmless = self.opaque(builder, constant(ty.scalar()));
        let harmless = ty.lanes().map_or(harmless, |lanes| builder.splat(harmless, lanes));
        // Within an arm LLVM knows the test, and would drop an earlier selection by it.
        let is_nested = self.follows_replacement(operand);
        let replaced = shield.tests.iter().fold(operand, |value, &(test, is_negated)| {
            let mut holds = if is_negated { builder.not(test) } else { test };
            // All lanes share this operation.
            if holds.ty().lanes().is_some() && holds.ty().lanes() != ty.lanes() {
                holds = builder.any(holds);
            }
            if is_nested {
                holds = flipped(builder, holds, builder.opaque(builder.boolean(false)));
            }
            builder.select(holds, value, harmless)
        });
        self.replaced.borrow_mut().insert(replaced);
        replaced
    }

    fn follows_replacement(&self, value: Value) -> bool {
        let (replaced, mut found) = (self.replaced.borrow(), IndexSet::from([value]));
        for index in 0..NEARBY {
            let operation = found.get_index(index).and_then(|each| each.as_instruction());
            let operation = operation.filter(|each| each.is_pure() && each.opcode() != Opcode::Phi);
            found.extend(operation.into_iter().flat_map(Instruction::operands));
        }
        found.iter().any(|each| replaced.contains(each))
    }
}

/// A test, or a vector of them, negated if a scalar holds.
fn flipped(builder: &Builder, test: Value, by: Value) -> Value {
    let by = test.ty().lanes().map_or(by, |lanes| builder.splat(by, lanes));
    builder.arithmetic(Arithmetic::Xor, test, by)
}
