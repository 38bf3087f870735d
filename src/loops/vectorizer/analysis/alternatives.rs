//! Addresses that data picks among a few contiguous ones, as in `a[u[i] > 0 ? i - 1 : i + 1]`.

use super::accesses::Access;
use super::divergence::Divergence;
use super::forms::{Address, Forms, ITERATION, Reading, Variable, low_half, variables, wrapped};
use super::patterns::varies;
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::arms::Tests;
use crate::loops::ir::expr::{Atom, Expr};

/// The most addresses of one load, and the most choices that are looked through.
const ADDRESSES: usize = 4;
const CHOICES: usize = 16;

/// Each with the tests under which it is taken.
pub fn find(
    forms: &mut Forms,
    divergence: &Divergence,
    load: &Access,
) -> Option<Vec<(Tests, Address)>> {
    let (mut pending, mut found) = (vec![(Tests::new(), load.address.clone())], Vec::new());
    for _ in 0..CHOICES + ADDRESSES {
        let Some((tests, address)) = pending.pop() else {
            return Some(found).filter(|all: &Vec<_>| all.len() <= ADDRESSES);
        };
        let varying = variables(&address.offset).find(|&id| varies(forms, divergence, id));
        let (test, arms) = if divergence.varies(address.base) {
            let (test, arms) = selection(address.base)?;
            let further = |Address { base, offset }| Address {
                base,
                offset: offset + address.offset.clone(),
            };
            (test, arms.map(|arm| further(forms.address(arm))))
        } else if let Some(id) = varying {
            let Variable::Value(value, reading) = forms.variables[id.0] else { return None };
            let (test, arms) = numbers(forms, value, reading)?;
            let with = |arm: Expr| {
                address.offset.replace(&|atom| (*atom == Atom::Variable(id)).then(|| arm.clone()))
            };
            (test, arms.map(|arm| Address { base: address.base, offset: with(arm) }))
        } else {
            let stride = address.offset.slope(&Atom::Variable(ITERATION))?.as_constant();
            found.push(Some((tests, address)).filter(|_| stride == Some(load.bytes.into()))?);
            continue;
        };
        let (test, is_negated) = negated(test).map_or((test, false), |inner| (inner, true));
        for (outcome, arm) in [!is_negated, is_negated].into_iter().zip(arms) {
            if !tests.contains(&(test, !outcome)) {
                let new = Some((test, outcome)).filter(|own| !tests.contains(own));
                pending.push((tests.iter().copied().chain(new).collect(), arm));
            }
        }
    }
    None
}

fn negated(test: Value) -> Option<Value> {
    let operation = test.as_instruction().filter(|each| each.opcode() == Opcode::Xor)?;
    (operation.operand(1).as_integer() == Some(-1)).then(|| operation.operand(0))
}

fn selection(value: Value) -> Option<(Value, [Value; 2])> {
    let select = value.as_instruction().filter(|each| each.opcode() == Opcode::Select)?;
    Some((select.operand(0), [1, 2].map(|at| select.operand(at))))
}

fn numbers(forms: &mut Forms, value: Value, reading: Reading) -> Option<(Value, [Expr; 2])> {
    if value.ty().integer_bits() == Some(1) {
        return Some((
            value,
            [if reading == Reading::Unsigned { 1 } else { -1 }, 0].map(Expr::from),
        ));
    }
    let operation = value.as_instruction()?;
    if let Some(quotients) = quotients(forms, operation) {
        return Some(quotients);
    }
    let Some(whole) = low_half(operation) else {
        return selection(value)
            .map(|(test, arms)| (test, arms.map(|arm| forms.number(arm, reading))));
    };
    let (test, arms) = selection(whole).filter(|_| reading == Reading::Signed)?;
    let arms = arms.map(|arm| wrapped(forms.number(arm, Reading::Signed), 32));
    let mut fits = |arm: &Expr| arm.as_constant().is_some() || forms.fits(arm, 32, reading);
    (fits(&arms[0]) && fits(&arms[1])).then_some((test, arms))
}

/// As for `(1 - sign) / 2`.
fn quotients(forms: &mut Forms, division: Instruction) -> Option<(Value, [Expr; 2])> {
    let by = division.operands().get(1)?.as_integer().filter(|by| (1..32).contains(by))?;
    let divisor = match division.opcode() {
        Opcode::LShr | Opcode::AShr => 1 << by,
        Opcode::SDiv | Opcode::UDiv => i128::from(by),
        _ => return None,
    };
    let dividend = forms.number(division.operand(0), Reading::Signed);
    let id = variables(&dividend).next()?;
    let Variable::Value(choice, Reading::Signed) = forms.variables[id.0] else { return None };
    let (test, arms) = selection(choice)?;
    let [a, b] = arms.map(|arm| {
        let arm = arm.as_integer()?;
        let own =
            dividend.replace(&|atom| (*atom == Atom::Variable(id)).then(|| i128::from(arm).into()));
        own.as_constant().filter(|&own| own >= 0).map(|own| Expr::from(own / divisor))
    });
    Some((test, [a?, b?]))
}
