//! The tests that choose a version by the shape. They decide only speed, so their arithmetic may wrap.

use itertools::Itertools;

use crate::loops::ir::expr::{Condition, Expr};

pub struct Selection {
    /// The first that holds, and whose version the processor can run, decides.
    pub rules: Vec<(Condition, usize)>,
    /// So many of the first versions decide whether the new code is called at all.
    pub leading: usize,
    /// The instances of the heaviest statement, roughly. It is zero if any size will do.
    pub work: Expr,
    /// No rule applies below this much.
    pub least_work: i128,
    /// Zero if some stride is a multiple of a large power of two.
    pub misalignment: Option<Expr>,
}

impl Selection {
    /// If only the first `count` versions are kept.
    pub fn rules_among(&self, count: usize) -> impl Iterator<Item = &(Condition, usize)> {
        self.rules.iter().filter(move |(_, version)| *version < count)
    }

    /// The sizes that some versions are for, in words, unless they are for all.
    pub fn describe(&self, is_wanted: impl Fn(usize) -> bool) -> Option<String> {
        let compare = |test: &Condition| {
            let Condition::NonNegative(value) = test else { return test.to_string() };
            let (rest, bound) = (value.clone() - value.constant_term(), value.constant_term());
            let opposite = Expr::from(0) - rest.clone();
            match &self.misalignment {
                Some(own) if *own == rest => "no stride is a large power of two".into(),
                Some(own) if *own == opposite => "a stride is a large power of two".into(),
                _ if rest.terms().all(|term| term.1 < 0) && bound > 0 => {
                    format!("{opposite} <= {bound}")
                }
                _ => format!("{rest} >= {}", -bound),
            }
        };
        let rules = self.rules.iter().filter(|rule| is_wanted(rule.1)).map(|rule| rule.0.parts());
        let words = |tests: &[Condition]| tests.iter().map(compare).join(" and ");
        let all = Vec::from_iter(rules.map(words).unique());
        (!all.contains(&String::new())).then(|| all.join(", or "))
    }

    /// Whether the sizes are worth a call, given enough work.
    pub fn is_large(&self, count: usize) -> Condition {
        let rules = Vec::from_iter(self.rules_among(count.min(self.leading)).map(|rule| &rule.0));
        let in_all = |part: &&Condition| rules.iter().all(|rule| rule.parts().contains(part));
        let shared = rules.iter().take(1).flat_map(|rule| rule.parts()).filter(in_all).cloned();
        let rest = |rule: &&Condition| {
            Condition::all(rule.parts().iter().filter(|part| !in_all(part)).cloned())
        };
        Condition::all(shared.chain([Condition::any(rules.iter().map(rest))]))
    }
}
