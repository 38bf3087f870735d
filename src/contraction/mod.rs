//! Fixes which multiply-adds are fused, before a pass changes the code around them.
//!
//! ```text
//! %p = fmul contract %a, %b           becomes    %q = fmul contract %c, %d
//! %q = fmul contract %c, %d                      %s = llvm.fma(%a, %b, %q)
//! %s = fadd contract %p, %q
//! ```
//!
//! LLVM decides late, and by the surroundings: which product comes first after reassociation, which
//! was hoisted or shared, what unrolling made constant, and how the SLP vectorizer paired the lanes.
//! So new code could round otherwise, and so could the original once a guard stands before it.
//! `outcomes` finds out what the build without the plugin does. Operations that leave LLVM no choice
//! then say the same, in all versions.

mod escapes;
mod folding;
mod fragile;
mod outcomes;
pub mod trials;
pub mod unfused;

use std::collections::HashSet;

use itertools::Itertools;

use crate::generated::is_generated;
use crate::llvm::{Analyses, Builder, Function, Instruction, Opcode, Value};
use crate::panics::Checkpoint;
use outcomes::Outcome;

pub use folding::may_fold;
pub use outcomes::{are_recorded, forget, record};

/// For the remark of a pass that leaves code alone for this reason.
pub const REASON: &str = "LLVM rounds a multiply-add in more than one way";

/// How an addition, or a call of `llvm.fmuladd`, is rounded.
#[derive(Clone, Copy)]
enum Rounding {
    Apart,
    /// With the operand that is a product.
    FusedWith(usize),
    Fused,
}

/// A product, as the operand of an addition.
struct Product {
    multiplication: Instruction,
    is_negated: bool,
}

/// Pins the `needed` operations of a function, and those of each other loop that is rounded in one
/// way throughout. Returns whether anything changed, or else an operation that cannot be pinned.
///
/// Any change may also change where the function is inlined, and so which operands become constants.
/// So the outcomes are recorded for its callers too, which are pinned in their turn.
pub fn pin(
    analyses: Analyses,
    checkpoint: &Checkpoint,
    needed: impl Fn(Instruction) -> bool,
) -> Result<bool, Instruction> {
    let open = open_operations(analyses, analyses.function);
    let callers = analyses.function.inliners();
    let in_callers = Vec::from_iter(
        callers.iter().skip(1).flat_map(|&caller| open_operations(analyses, caller)),
    );
    if open.is_empty() && in_callers.is_empty() {
        return Ok(false);
    }
    outcomes::record(analyses);
    let rounding = |each| rounding(analyses, each);
    let is_inlined = |each: Instruction| each.callee().is_some_and(|own| callers.contains(&own));
    // The guard may be inlined beside an operation that cannot be pinned.
    let is_fragile = |&each: &Instruction| {
        rounding(each).is_none()
            && Outcome::of(each).may_fuse()
            && !Outcome::of(each).is_pinned()
            && each.block().instructions().any(is_inlined)
    };
    if let Some(operation) = in_callers.into_iter().find(is_fragile) {
        return Err(operation);
    }
    let home = |operation: Instruction| analyses.innermost_loop(operation.block());
    let (mut unsettled, mut fragile) = (HashSet::new(), HashSet::new());
    for &operation in &open {
        match (rounding(operation), needed(operation)) {
            (None, true) => return Err(operation),
            (None, false) if Outcome::of(operation).may_fuse() => {
                // What LLVM knows of a loop's pointers and bounds decides which iterations run in
                // vectors, and a guard anywhere in the function may change that.
                if home(operation).is_some() {
                    return Err(operation);
                }
                if !fragile.contains(&operation) {
                    fragile.extend(
                        fragile::surroundings(analyses, operation, &needed).ok_or(operation)?,
                    );
                }
            }
            (Some(_), true) => {}
            (Some(_), false) if !Outcome::of(operation).is_unvectorized() => {}
            // To pin the rest of its loop could change how that is unrolled, and so its bits.
            (_, false) => drop(unsettled.insert(home(operation))),
        }
    }
    let chosen = open.into_iter().filter(|each| !fragile.contains(each));
    let chosen = chosen.filter(|&each| needed(each) || !unsettled.contains(&home(each)));
    let pins: Vec<_> = chosen.filter_map(|each| Some((each, rounding(each)?))).collect();
    if pins.is_empty() {
        return Ok(false);
    }
    checkpoint.save();
    analyses.forget();
    pins.into_iter().for_each(|(operation, rounding)| rewrite(operation, rounding));
    Ok(true)
}

/// Fails with an operation of another function whose rounding depends on what escapes from this one.
pub fn check_sharers(analyses: Analyses) -> Result<(), Instruction> {
    for function in escapes::sharers(analyses).into_iter().filter(|&own| !is_generated(own)) {
        let other = analyses.of(function);
        let sums = open_sums(analyses, function).into_iter();
        let in_loops = sums.filter_map(|sum| Some((other.innermost_loop(sum.block())?, sum)));
        for (own, sums) in &in_loops.chunk_by(|each| each.0) {
            // However that loop is rounded now, LLVM may round it otherwise once it has a check, or stays scalar.
            let has_product =
                |sum: &Instruction| sum.operands().into_iter().any(|own| product(own).is_some());
            if let Some(sum) = sums.map(|each| each.1).find(has_product)
                && escapes::matter_to(other, own)
            {
                return Err(sum);
            }
        }
    }
    Ok(())
}

/// Whether LLVM has yet to choose how to round some operation of a function.
pub fn is_open(analyses: Analyses) -> bool {
    !open_operations(analyses, analyses.function).is_empty()
}

/// Whether this is a call of `llvm.fmuladd` whose result must keep its bits.
pub fn is_multiply_add(instruction: Instruction) -> bool {
    instruction.calls_intrinsic("llvm.fmuladd") && has_exact_result(instruction)
}

/// Makes such a call fused whatever becomes of its operands, on a target that fuses.
pub fn keep_fused(multiply_add: Instruction) {
    rewrite(multiply_add, Rounding::Fused);
}

/// Whether fusing it could change bits that must be kept. No target fuses wider numbers by itself.
pub fn has_exact_result(operation: Instruction) -> bool {
    let (ty, module) = (operation.ty(), operation.block().function().module());
    !operation.allows_reassociation() && module.size_of(ty.scalar()) <= 8
}

fn is_sum(instruction: Instruction) -> bool {
    matches!(instruction.opcode(), Opcode::FAdd | Opcode::FSub)
}

/// The operations whose rounding LLVM has yet to choose.
fn open_operations(analyses: Analyses, function: Function) -> Vec<Instruction> {
    // A GPU's own compiler has the last word, and cannot be observed.
    if analyses.target().is_gpu() {
        return Vec::new();
    }
    let target_fuses = analyses.target().fuses != Some(false);
    let multiply_adds = function.instructions().filter(|&each| is_multiply_add(each));
    let foldable = folding::foldable(multiply_adds.collect(), target_fuses);
    [foldable, open_sums(analyses, function)].concat()
}

/// Those that are additions.
fn open_sums(analyses: Analyses, function: Function) -> Vec<Instruction> {
    if analyses.target().is_gpu() || analyses.target().fuses == Some(false) {
        return Vec::new();
    }
    let fuses_unflagged = analyses.fuses_unflagged();
    let multiplies = function.instructions().any(|each| each.opcode() == Opcode::FMul);
    let may_fuse = |addition: &Instruction| {
        is_sum(*addition)
            && multiplies
            && (addition.allows_contraction() || fuses_unflagged)
            && has_exact_result(*addition)
    };
    let is_open = |each: &Instruction| !Outcome::of(*each).is_pinned();
    function.instructions().filter(may_fuse).filter(is_open).collect()
}

/// `None` unless the build without the plugin rounds it in one way, which its operands can express.
fn rounding(analyses: Analyses, operation: Instruction) -> Option<Rounding> {
    let outcome = Outcome::of(operation);
    if operation.is_call() {
        // Without an instruction for it, a fused multiply-add would be a call of the library.
        let fused = (analyses.target().fuses != Some(false)).then_some(Rounding::Fused);
        return if outcome.fuses()? { fused } else { Some(Rounding::Apart) };
    }
    let products = |index| Some((index, product(operation.operand(index))?));
    let mut products: Vec<(usize, Product)> = (0..2).filter_map(products).collect();
    if products.is_empty() && !outcome.ever_fuses() || !outcome.fuses()? {
        return Some(Rounding::Apart);
    }
    if products.len() == 2 {
        // Where one is hoisted or folded, that copy of the sum fuses the other.
        let outcomes = [0, 1].map(|index| Outcome::of(products[index].1.multiplication));
        products.retain(|&(index, _)| {
            outcomes[index].is_absorbed() && !outcomes[1 - index].is_ever_sole()
        });
    }
    // Where `0 + x * x` is simplified, the next step of that sum has two products to choose from.
    // The SLP vectorizer also makes up products, to fill its lanes.
    products.retain(|(_, each)| !Outcome::of(each.multiplication).ever_stands_alone());
    match products[..] {
        [(index, ref only)] if !gives_way(only.multiplication) => Some(Rounding::FusedWith(index)),
        _ => None,
    }
}

/// Whether a product among the factors takes the place of another, as where `alpha` turns out to be
/// one in `a * b * alpha + c`.
fn gives_way(multiplication: Instruction) -> bool {
    let mut factors = multiplication.operands().into_iter().filter_map(product);
    factors.any(|Product { multiplication: inner, .. }| {
        let [own, users] = [inner, multiplication].map(|each| each.value().users());
        Outcome::of(inner).is_term() && own.iter().all(|user| user.opcode() == Opcode::FMul)
            || users.len() == 1 && own.len() == 1 && gives_way(inner)
    })
}

fn product(value: Value) -> Option<Product> {
    let instruction = value.as_instruction()?;
    match instruction.opcode() {
        Opcode::FMul => Some(Product { multiplication: instruction, is_negated: false }),
        Opcode::FNeg => product(instruction.operand(0))
            .map(|inner| Product { is_negated: !inner.is_negated, ..inner }),
        _ => None,
    }
}

fn rewrite(operation: Instruction, rounding: Rounding) {
    let (builder, operands) = (Builder::before(operation), operation.operands());
    let fused = |operands: &[Value]| builder.intrinsic("llvm.fma", operation.ty(), operands);
    let pinned = match rounding {
        Rounding::Apart if !operation.is_call() => {
            operation.forbid_contraction();
            return Outcome::PINNED.set(operation);
        }
        Rounding::Apart => builder.multiply_then_add(operands[0], operands[1], operands[2]),
        Rounding::Fused => fused(&operands),
        Rounding::FusedWith(index) => {
            let Product { multiplication, is_negated } =
                product(operands[index]).expect("it is a product");
            let is_subtracted = |index| index == 1 && operation.opcode() == Opcode::FSub;
            let signed = |value, negates| if negates { builder.negate(value) } else { value };
            fused(&[
                signed(multiplication.operand(0), is_negated != is_subtracted(index)),
                multiplication.operand(1),
                signed(operands[1 - index], is_subtracted(1 - index)),
            ])
        }
    };
    pinned.as_instruction().into_iter().for_each(|each| Outcome::PINNED.set(each));
    operation.value().replace_all_uses_with(pinned);
    erase_with_products(operation);
}

/// A product that stayed behind would raise the flags of its own rounding.
fn erase_with_products(unused: Instruction) {
    let mut products = unused.operands();
    products.retain(|&operand| product(operand).is_some());
    products.dedup();
    let follows = unused.opcode() != Opcode::FMul && !unused.is_call();
    unused.erase();
    let is_unused = |operand: &Value| follows && operand.users().is_empty();
    let products: Vec<Value> = products.into_iter().filter(is_unused).collect();
    products.into_iter().filter_map(Value::as_instruction).for_each(erase_with_products);
}
