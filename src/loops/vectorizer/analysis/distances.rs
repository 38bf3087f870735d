//! Whether two accesses can meet in different lanes.
//!
//! Where both move by the same stride, each iteration has a slab of that width, in which all its inner
//! loops must stay. Inner loops with longer strides may go anywhere, however vague their subscripts: the
//! test is then made modulo the shortest of those. That needs no delinearization.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::accesses::Access;
use super::forms::{Forms, ITERATION, LANES, Parameter};
use crate::loops::ir::expr::{Atom, Condition, Expr, Interval, Monomial, ParameterId, gcd};
use crate::loops::limits;

pub enum Relation {
    /// For each order of the two: whether an earlier iteration may make the first, and a later one the
    /// second, on the same bytes.
    Ordered([bool; 2]),
    ApartIf(Condition),
}

const MAGNITUDES: [i128; 4] = [1 << 10, 1 << 5, 1 << 15, 4];

const APART: Relation = Relation::Ordered([false; 2]);
const UNKNOWN: Relation = Relation::Ordered([true; 2]);

/// `fixed + stride × iteration + Σ factor × product of other variables`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    pub fixed: Expr,
    pub stride: Expr,
    pub others: BTreeMap<Monomial, Expr>,
    pub bytes: i64,
}

impl Shape {
    pub fn of(access: &Access) -> Self {
        let mut others = BTreeMap::<Monomial, Expr>::new();
        for (monomial, coefficient) in access.whole.terms() {
            let (factor, variables): (Monomial, Monomial) =
                monomial.iter().cloned().partition(Atom::is_invariant);
            let sum = others.entry(variables).or_default();
            *sum = sum.clone() + Expr::term(factor, coefficient);
        }
        let [fixed, stride] = [vec![], vec![Atom::Variable(ITERATION)]]
            .map(|key| others.remove(&key).unwrap_or_default());
        Self { fixed, stride, others, bytes: access.bytes }
    }
}

/// Whether two accesses of one iteration may share a byte.
pub fn may_meet(a: &Access, b: &Access, is_in_loop: bool) -> bool {
    let (is_same, distance) =
        (a.family == b.family && (!is_in_loop || a.is_fixed), b.offset - a.offset);
    !is_same || -i128::from(b.bytes) < distance && distance < a.bytes.into()
}

pub fn relate(forms: &mut Forms, accesses: [&Access; 2], [a, b]: [&Shape; 2]) -> Relation {
    let distance = b.fixed.clone() - a.fixed.clone();
    let constant = distance.constant_term();
    let moves = [a, b].into_iter().flat_map(|each| each.others.values().chain([&each.stride]));
    let symbolic = distance.clone() - constant;
    let period =
        moves.chain([&symbolic]).flat_map(Expr::terms).fold(0, |all, (_, own)| gcd(all, own));
    let meets = |distance: i128| -i128::from(b.bytes) < distance && distance < a.bytes.into();
    let nearest = if period == 0 {
        [constant; 2]
    } else {
        [0, period].map(|less| constant.rem_euclid(period) - less)
    };
    if !nearest.into_iter().any(meets) {
        return APART;
    }
    let is_near = symbolic.is_zero();
    if a.stride != b.stride || a.stride.is_zero() {
        let apart = ranges_apart(forms, accesses).filter(|_| !is_near || !meets(constant));
        return apart.map_or(UNKNOWN, |test| judge(forms, test, false));
    }
    if let Some(stride) =
        a.stride.as_constant().filter(|_| is_near && a.others.is_empty() && b.others.is_empty())
    {
        let later = |sign: i128| {
            (1..i128::from(limits::LANES)).any(|by| meets(constant + sign * by * stride))
        };
        return Relation::Ordered([later(1), later(-1)]);
    }
    // Strides that are both parameters may be in either order.
    let size = |factor: &Expr| (factor.degree(), nominal(factor).abs());
    let factors = Vec::from_iter([a, b].into_iter().flat_map(|each| each.others.values()).unique());
    let is_doubtful = |factor: &&Expr| {
        factor.degree() > 0
            && factor.degree() == a.stride.degree()
            && nominal_ratio(factor, &a.stride).is_none()
    };
    let (doubtful, mut longer): (Vec<&Expr>, Vec<&Expr>) =
        factors.into_iter().partition(is_doubtful);
    longer.retain(|factor| size(factor) > size(&a.stride));
    longer.sort_by_key(|factor| size(factor));
    let choices =
        doubtful.into_iter().take(2).powerset().map(|chosen| [chosen, longer.clone()].concat());
    let mut tests =
        Vec::from_iter(choices.filter_map(|longer| slabs_apart(forms, [a, b], &longer)));
    if tests.is_empty() && !is_near {
        tests.extend(ranges_apart(forms, accesses));
    }
    judge(forms, Condition::any(tests), is_near && a.stride.as_constant().is_some())
}

/// A test that fails at typical sizes is not worth making.
fn judge(forms: &Forms, test: Condition, is_typical: bool) -> Relation {
    match test.as_constant() {
        Some(true) => APART,
        Some(false) => UNKNOWN,
        None if is_typical && test.parameters().len() < 2 && !test.holds(&typical) => UNKNOWN,
        None if is_hopeless(forms, &test) => UNKNOWN,
        None => Relation::ApartIf(test),
    }
}

/// Whether a test of a few parameters fails for all of their likely magnitudes.
fn is_hopeless(forms: &Forms, test: &Condition) -> bool {
    let mut free = test.parameters();
    for id in (0..forms.parameters.len()).rev().map(ParameterId) {
        let parts = forms.parameters[id.0].parts();
        if (id == LANES || !parts.is_empty()) && free.remove(&id) {
            free.extend(parts.into_iter().flat_map(Expr::parameters));
        }
    }
    let holds = |values: Vec<i128>| {
        let values = BTreeMap::from_iter(free.iter().copied().zip(values));
        test.holds(&|atom| value_of(forms, &values, atom))
    };
    (1..=3).contains(&free.len())
        && !free.iter().map(|_| MAGNITUDES).multi_cartesian_product().any(holds)
}

fn value_of(forms: &Forms, values: &BTreeMap<ParameterId, i128>, atom: &Atom) -> i128 {
    let Atom::Parameter(id) = atom else { return typical(atom) };
    let of = |expr: &Expr| expr.evaluate(&|atom| value_of(forms, values, atom));
    match &forms.parameters[id.0] {
        Parameter::Named(expr) => of(expr),
        Parameter::Remainder(number, modulus) => of(number).rem_euclid(of(modulus).max(1)),
        _ => values.get(id).copied().unwrap_or(typical(atom)),
    }
}

fn typical(atom: &Atom) -> i128 {
    match atom {
        Atom::Parameter(id) if *id == LANES => 4,
        Atom::Parameter(id) => 1000 + 7 * id.0 as i128,
        _ => 10,
    }
}

fn nominal(factor: &Expr) -> i128 {
    factor.evaluate(&typical)
}

/// `q`, if one polynomial is `q` times another, plus a constant.
fn nominal_ratio(multiple: &Expr, of: &Expr) -> Option<i128> {
    let (monomial, own) = of.terms().find(|(monomial, _)| !monomial.is_empty())?;
    let ratio =
        multiple.terms().find(|(other, _)| *other == monomial).map_or(0, |(_, other)| other) / own;
    (multiple.clone() - of.clone() * ratio).as_constant().map(|_| ratio)
}

fn ranges_apart(forms: &mut Forms, accesses: [&Access; 2]) -> Option<Condition> {
    let [a, b] =
        accesses.map(|each| super::hulls::of_ranges(forms, vec![(each.whole.clone(), each.bytes)]));
    Some(are_apart(&a?, &b?))
}

pub fn are_apart(a: &Interval, b: &Interval) -> Condition {
    Condition::any([a.last.clone().below(b.first.clone()), b.last.clone().below(a.first.clone())])
}

/// The first of the `longer` strides is the modulus.
fn slabs_apart(forms: &mut Forms, shapes: [&Shape; 2], longer: &[&Expr]) -> Option<Condition> {
    let [a, b] = shapes.map(|shape| {
        let within = shape.others.iter().filter(|(_, factor)| !longer.contains(factor));
        let within =
            within.map(|(variables, factor)| Expr::term(variables.clone(), 1) * factor.clone());
        let range = forms.range(&within.sum())?;
        Some(Interval { last: range.last + i128::from(shape.bytes - 1), ..range })
    });
    let (a, b, stride) = (a?, b?, magnitude(forms, &shapes[0].stride));
    let (first, width) = (a.first.clone() - b.last.clone(), a.last - a.first + b.last - b.first);
    let first = first + shapes[0].fixed.clone() - shapes[1].fixed.clone();
    let Some((modulus, others)) = longer.split_first() else {
        return Some(lanes_apart(&stride, &Interval { last: first.clone() + width, first }, true));
    };
    let modulus = magnitude(forms, modulus);
    let mut tests = Vec::from_iter(
        others.iter().map(|&each| remainder(forms, each.clone(), &modulus).equals(0)),
    );
    let reduced = without_multiples(first.clone(), &modulus);
    let first = match reduced.as_constant().is_some() && modulus.as_constant().is_none() {
        true => reduced,
        false => remainder(forms, first + stride.clone() - 1, &modulus) - stride.clone() + 1,
    };
    let distances = Interval { last: first.clone() + width, first };
    let reach = stride.clone() * (Expr::from(Atom::Parameter(LANES)) - 1);
    tests.push((distances.last.clone() + reach.clone()).below(modulus.clone()));
    tests.push((reach - distances.first.clone()).below(modulus));
    tests.push(lanes_apart(&stride, &distances, true));
    Some(Condition::all(tests))
}

/// Whether no multiple of a stride, by less than the lanes, is among some distances.
pub fn lanes_apart(stride: &Expr, distances: &Interval, may_be_zero: bool) -> Condition {
    let Interval { first, last } = distances.clone();
    let reach = stride.clone() * (Expr::from(Atom::Parameter(LANES)) - 1);
    // There are at least two lanes.
    let beyond = |distance: Expr| {
        let is_short =
            distance.as_constant().zip(stride.as_constant()).is_some_and(|(a, b)| a <= b);
        let is_behind = distance.as_constant().is_some_and(|each| each <= 0);
        if is_short || is_behind { false.into() } else { reach.clone().below(distance) }
    };
    let own = [
        may_be_zero.into(),
        (-first.clone()).below(stride.clone()),
        last.clone().below(stride.clone()),
    ];
    Condition::any([Condition::all(own), beyond(first), beyond(-last)])
}

pub fn magnitude(forms: &mut Forms, factor: &Expr) -> Expr {
    match forms.is_positive(factor) {
        Some(is_positive) => factor.clone() * if is_positive { 1 } else { -1 },
        None => forms.name(factor.clone().greater(-factor.clone())),
    }
}

/// Something with the same remainder.
fn without_multiples(number: Expr, modulus: &Expr) -> Expr {
    if let Some(ratio) = nominal_ratio(&number, modulus) {
        return number - modulus.clone() * ratio;
    }
    let Ok((factor, own)) = modulus.terms().exactly_one() else { return number };
    let terms =
        number.terms().map(|(monomial, coefficient)| Expr::term(monomial.clone(), coefficient));
    terms
        .filter(|term| term.divided(own).and_then(|each| each.without_factor(factor)).is_none())
        .sum()
}

fn remainder(forms: &mut Forms, number: Expr, modulus: &Expr) -> Expr {
    let number = without_multiples(number, modulus);
    match modulus.as_constant().and_then(|each| i64::try_from(each).ok()) {
        _ if number.is_zero() => number,
        Some(modulus) if modulus > 0 => number.modulo(modulus),
        _ => forms.parameter(Parameter::Remainder(number, modulus.clone())),
    }
}
