//! Puts the loops over a rectangle between a divided loop's header and its body.

use indexmap::IndexMap;
use itertools::Itertools;

use super::ahead::Ahead;
use super::analysis::Divided;
use crate::llvm::{Arithmetic, Block, Builder, Instruction, Opcode, Value};

/// A dividend and its divisor, in the first iteration of a rectangle.
#[derive(Clone, Copy)]
struct Start {
    quotient: Value,
    remainder: Value,
    divisor: Value,
}

/// The dividend, the divisor, and whether they are signed.
type Operands = (Value, Value, bool);

/// Each is at least one, in 64 bits.
struct Rectangle {
    rows: Option<Value>,
    columns: Value,
    starts: IndexMap<Operands, Start>,
}

/// A loop with its test in its header.
struct Counted {
    header: Block,
    body: Block,
    counter: Instruction,
}

fn operands(&division: &Instruction) -> Operands {
    let is_signed = matches!(division.opcode(), Opcode::SDiv | Opcode::SRem);
    (division.operand(0), division.operand(1), is_signed)
}

/// Returns the header of the loop over the columns.
pub fn rewrite(divided: &Divided) -> Block {
    let Divided { analyses, latch, ref counters, .. } = *divided;
    let header = divided.own.header();
    let [start, _] = analyses.loop_range(divided.own);
    let resume = analyses.split_predecessors(divided.body, &[header], ".columns");
    let setup = analyses.split_predecessors(resume, &[header], ".rectangle");
    let in_body = |each: Instruction| {
        let mut uses = each.value().uses();
        uses.retain(|(user, _)| analyses.block_dominates(setup, user.block()));
        (each, uses)
    };
    let uses = Vec::from_iter(header.instructions().map(in_body));
    let carried = counters.iter().map(|[phi, _]| *phi).chain(header.phis()).unique().collect_vec();
    let results = divided.divisions.iter().flat_map(|&division| {
        let is_quotient = matches!(division.opcode(), Opcode::SDiv | Opcode::UDiv);
        let others = remainders(division).filter(move |_| is_quotient).map(|own| (own, false));
        let key = operands(&division);
        others
            .chain([(division, is_quotient)])
            .map(move |(own, is_quotient)| (own, is_quotient, key))
    });
    let results = Vec::from_iter(results.unique_by(|own| own.0));
    setup.terminator().erase();
    let builder = &Builder::at_end_of(setup);
    builder.locate_at(start);
    let Rectangle { rows, columns, starts } = rectangle(divided, builder);
    let area = rows.map_or(columns, |rows| builder.arithmetic(Arithmetic::Mul, rows, columns));
    // The counters go by so much from `firsts`. The other phis take what the loop inside has left.
    let advanced = |firsts: &[Instruction], by: Value, lasts: &[Instruction]| {
        let next = |at: usize| match counters.get(at) {
            Some([phi, step]) => {
                builder.copy(*step, phi.ty(), &[firsts[at].value(), builder.resize(by, phi.ty())])
            }
            None => lasts[at].value(),
        };
        Vec::from_iter((0..carried.len()).map(next))
    };

    // The new loops carry those too, and then the quotients or the remainders.
    let firsts = carried.iter().copied().map(Instruction::value);
    let quotients = starts.values().map(|own| own.quotient);
    let mut values = Vec::from_iter(firsts.chain(quotients));
    let (end, shared) = (builder.new_block("ferrite.next"), carried.len());
    let row = rows.map(|rows| {
        let (own, phis) = open(builder, rows, &values, end);
        values = phis.iter().map(|phi| phi.value()).collect();
        (own, phis, builder.new_block("ferrite.row"))
    });
    let quotients = values.split_off(shared);
    values.extend(starts.values().map(|own| own.remainder));
    let (column, phis) = open(builder, columns, &values, row.as_ref().map_or(end, |own| own.2));
    builder.move_to(column.body);

    let mut copies: IndexMap<Value, Value> =
        carried.iter().zip(&phis).map(|(old, new)| (old.value(), new.value())).collect();
    for (each, uses) in uses.iter().filter(|(each, _)| *each != header.terminator()) {
        if each.is_pure() && each.opcode() != Opcode::Phi {
            let own = each.operands().into_iter().map(|old| *copies.get(&old).unwrap_or(&old));
            let copy = builder.copy(*each, each.ty(), &Vec::from_iter(own));
            copies.insert(each.value(), copy);
        }
        if let Some(&new) = copies.get(&each.value()) {
            uses.iter().for_each(|&(user, at)| user.set_operand(at, new));
        }
    }
    builder.jump(resume);
    let inside = |value: Value| *copies.get(&value).unwrap_or(&value);

    latch.terminator().redirect(header, column.header);
    builder.move_before(latch.terminator());
    let grown = |phi: &Instruction| builder.add_exact(phi.value(), phi.ty().constant(1));
    let nexts =
        carried.iter().map(|phi| inside(phi.incoming_from(latch).expect("it has a back edge")));
    let nexts = nexts.into_iter().chain(phis[shared..].iter().map(grown));
    phis.iter().zip(Vec::from_iter(nexts)).for_each(|(phi, next)| phi.add_incoming(next, latch));
    column.counter.add_incoming(grown(&column.counter), latch);

    let mut lasts = phis.clone();
    if let Some((row, own, row_end)) = row {
        builder.move_to(row_end);
        let nexts =
            advanced(&own, starts[0].divisor, &phis).into_iter().chain([grown(&own[shared])]);
        own.iter().zip(nexts).for_each(|(phi, next)| phi.add_incoming(next, row_end));
        row.counter.add_incoming(grown(&row.counter), row_end);
        builder.jump(row.header);
        lasts = own;
    }
    builder.move_to(end);
    let lasts = advanced(&carried, area, &lasts);
    builder.jump(header);
    for (phi, last) in carried.iter().zip(lasts) {
        phi.add_incoming(last, end);
    }
    for &phi in &carried {
        builder.move_before(phi);
        let mut incoming = phi.incoming();
        incoming.retain(|&(_, from)| from != latch);
        phi.replace(builder.phi(phi.ty(), &incoming).value());
    }

    for (result, is_quotient, key) in results {
        let at = starts.get_index_of(&key).expect("each has a start");
        result.replace(if is_quotient { quotients[at] } else { phis[shared + at].value() });
    }
    column.header
}

/// Each `x - x / n * n`, given the quotient.
fn remainders(quotient: Instruction) -> impl Iterator<Item = Instruction> {
    let (dividend, divisor) = (quotient.operand(0), quotient.operand(1));
    let products = quotient.value().users().into_iter();
    let products = products
        .filter(move |own| own.opcode() == Opcode::Mul && own.operands().contains(&divisor));
    products.flat_map(move |product| {
        let is_rest = move |own: &Instruction| {
            own.opcode() == Opcode::Sub && own.operands() == [dividend, product.value()]
        };
        product.value().users().into_iter().filter(is_rest)
    })
}

/// Starts a loop of `count` iterations, with a phi for each value. It leaves the builder in the body.
fn open(
    builder: &Builder,
    count: Value,
    values: &[Value],
    exit: Block,
) -> (Counted, Vec<Instruction>) {
    let (before, [header, body]) =
        (builder.block(), ["ferrite.header", "ferrite.body"].map(|name| builder.new_block(name)));
    builder.jump(header);
    builder.move_to(header);
    let phi = |&value: &Value| builder.phi(value.ty(), &[(value, before)]);
    let (counter, phis) = (phi(&builder.index(0)), values.iter().map(phi).collect());
    builder.branch(builder.at_most(count, counter.value()), exit, body);
    builder.move_to(body);
    (Counted { header, body, counter }, phis)
}

fn rectangle(divided: &Divided, builder: &Builder) -> Rectangle {
    use Arithmetic::*;
    let mut ahead = Ahead::new(divided, builder);
    let word = builder.module.integer_type(64);
    let (wide, one) = (|value| builder.zero_extend(value, word), builder.index(1));
    let least = |a, b| builder.intrinsic("llvm.umin", word, &[a, b]);
    let minus = |a, b| builder.arithmetic(Sub, a, b);
    let greatest = |like: Value| {
        like.ty().constant(i64::MAX >> (64 - like.ty().integer_bits().expect("it is an integer")))
    };

    // The iterations after the next in which the test holds, and nothing wraps.
    let ([counted, end], is_inclusive) = divided.test;
    let distance = minus(ahead.get(end), ahead.get(counted));
    let mut more = wide(minus(distance, distance.ty().constant((!is_inclusive).into())));
    for [counter, _] in &divided.counters {
        more = least(more, minus(wide(greatest(counter.value())), one));
    }
    for extension in &divided.extensions {
        let own = ahead.get(extension.operand(0));
        let top =
            if extension.opcode() == Opcode::SExt { greatest(own) } else { own.ty().constant(-1) };
        more = least(more, wide(minus(top, own)));
    }
    let mut starts = IndexMap::new();
    for key @ (dividend, divisor, is_signed) in divided.divisions.iter().map(operands) {
        if starts.contains_key(&key) {
            continue;
        }
        let (dividend, divisor) = (ahead.get(dividend), ahead.get(divisor));
        let number = |value| dividend.ty().constant(value);
        let is_usual = builder.arithmetic(
            And,
            builder.at_most(number(0), dividend),
            builder.at_most(number(1), divisor),
        );
        more = builder.select(
            is_usual,
            least(more, wide(minus(greatest(dividend), dividend))),
            builder.index(0),
        );
        // The original may not come to divide.
        let is_least = builder.equal(dividend, builder.not(greatest(dividend)));
        let overflows = builder.arithmetic(And, is_least, builder.equal(divisor, number(-1)));
        let is_zero = builder.equal(divisor, number(0));
        let traps = if is_signed { builder.arithmetic(Or, is_zero, overflows) } else { is_zero };
        let divisor = builder.select(traps, number(1), divisor);
        let quotient =
            builder.arithmetic(if is_signed { SignedDiv } else { UnsignedDiv }, dividend, divisor);
        let remainder = minus(dividend, builder.arithmetic(Mul, quotient, divisor));
        starts.insert(key, Start { quotient, remainder, divisor });
    }

    let left = builder.arithmetic(Add, more, one);
    let to_the_end = |own: &Start| wide(minus(own.divisor, own.remainder));
    let columns = starts.values().map(to_the_end).fold(left, least);
    let columns = builder.intrinsic("llvm.umax", word, &[columns, one]);
    let rows = (starts.len() == 1).then(|| {
        let divisor = wide(starts[0].divisor);
        let is_whole = builder.equal(columns, divisor);
        builder.select(is_whole, builder.arithmetic(UnsignedDiv, left, divisor), one)
    });
    Rectangle { rows, columns, starts }
}
