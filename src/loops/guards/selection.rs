//! The tests that choose a version by the shape. They decide only speed, so their arithmetic may wrap.

use indexmap::IndexMap;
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
        let rules = self.rules.iter().filter(|rule| is_wanted(rule.1)).map(|rule| rule.0.parts());
        let words = |tests: &[Condition]| tests.iter().map(|own| self.in_words(own)).join(" and ");
        let all = Vec::from_iter(rules.map(words).unique());
        (!all.contains(&String::new())).then(|| all.join(", or "))
    }

    /// The same for the first `count` versions together. Of several rules, it gives the common bounds.
    pub fn describe_all(&self, count: usize) -> Option<String> {
        let enough = self.work.clone().at_least(self.least_work);
        let rules = self.rules_among(count.min(self.leading)).map(|rule| &rule.0).unique();
        let whole = |own: &Condition| Condition::all([enough.clone(), own.clone()]);
        let rules = Vec::from_iter(rules.map(whole));
        // For each expression, the least value that a rule admits.
        let bounds = |rule: &Condition| {
            let mut all = IndexMap::<Expr, i128>::new();
            for test in rule.parts() {
                let Condition::NonNegative(value) = test else { continue };
                let least = all.entry(value.clone() - value.constant_term()).or_insert(i128::MIN);
                *least = (*least).max(-value.constant_term());
            }
            all
        };
        let common = rules.iter().map(bounds).reduce(|ours, theirs| {
            let weaker =
                |(value, least): (Expr, i128)| Some((least.min(*theirs.get(&value)?), value));
            ours.into_iter().filter_map(weaker).map(|(least, value)| (value, least)).collect()
        })?;
        let tests = common.into_iter().map(|(value, least)| self.in_words(&value.at_least(least)));
        let words = Vec::from_iter(tests).join(" and ");
        let rest = if rules.len() > 1 { ", within limits that -Rpass-analysis lists" } else { "" };
        (!words.is_empty()).then(|| words + rest)
    }

    fn in_words(&self, test: &Condition) -> String {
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
