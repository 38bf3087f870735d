//! Tests the address of a load whose range was not known before the loop.

use super::group::Group;
use super::masks::Mask;
use crate::llvm::Arithmetic;
use crate::loops::ir::expr::{Expr, Interval};
use crate::loops::vectorizer::analysis::Watch;
use crate::loops::vectorizer::analysis::forms::{Reading, Variable, variables};

impl Group<'_> {
    pub(super) fn watch(&self, watch: &Watch, mask: Mask) {
        let (builder, is_uniform) = (self.builder, self.split(&watch.subject)[0].is_zero());
        // A single small subscript is compared as it is.
        let small = variables(&watch.subject)
            .next()
            .filter(|&id| watch.subject == id.into() && self.is_vector(id));
        let small = small.and_then(|id| match self.plan.forms.variables[id.0] {
            Variable::Value(value, reading) => {
                let bits = value.ty().integer_bits()? + u32::from(reading == Reading::Unsigned);
                (bits <= 32).then(|| {
                    builder.resize(
                        self.variable(id),
                        builder.module.integer_type(32).vector(self.lanes),
                    )
                })
            }
            _ => None,
        });
        let subject = small.unwrap_or_else(|| {
            if is_uniform {
                self.evaluate(&watch.subject, 0)
            } else {
                self.evaluate_all(&watch.subject)
            }
        });
        let is_in = |range: &Interval, slack: i128| {
            let limit = |end: &Expr, [least, most]: [i128; 2]| {
                let end = small
                    .map_or(end.clone(), |_| end.clone().greater(least.into()).lesser(most.into()));
                self.shaped(builder.resize(self.frame.index(&end), subject.ty().scalar()), subject)
            };
            let [least, most] = [i32::MIN, i32::MAX].map(i128::from);
            let [first, last] = [
                limit(&range.first, [least + slack, most]),
                limit(&range.last, [least, most - slack]),
            ];
            builder.arithmetic(
                Arithmetic::And,
                builder.at_most(first, subject),
                builder.at_most(subject, last),
            )
        };
        let failures = watch.allowed.iter().map(|range| builder.not(is_in(range, 1)));
        let failures = failures.chain(watch.forbidden.iter().map(|range| is_in(range, 0)));
        let fails = builder.freeze(
            failures
                .reduce(|a, b| builder.arithmetic(Arithmetic::Or, a, b))
                .expect("it has a range"),
        );
        let fails =
            if is_uniform {
                fails
            } else {
                builder.any(mask.map_or(fails, |mask| {
                    builder.arithmetic(Arithmetic::And, fails, self.bits(mask))
                }))
            };
        self.frame.require(builder.not(fails), 0);
    }
}
