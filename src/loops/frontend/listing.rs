//! Lists a SCoP's assumptions one by one, in words for the user.

use std::collections::BTreeSet;

use super::{ArrayId, Model, Obligation, Preload, Risk, Storage, Uniform};
use crate::isl::Set;
use crate::llvm::Instruction;
use crate::loops::ir::expr::{Condition, Expr, ParameterId};

pub enum Assumption<'s, 'c> {
    /// The parameters are not in this set.
    Averts(Risk, &'s Set<'c>),
    InRange(&'s Obligation),
    /// The subscripts of an array stay within its rows.
    Shape(ArrayId),
    Disjoint(&'s [ArrayId; 2]),
    Unchanged(&'s Preload),
    Context(&'s Condition),
    /// The rows of an array overlap nothing that is written.
    Rows(ArrayId),
    Uniform(&'s Uniform),
}

impl<'c> Model<'c> {
    /// Each with the instruction that calls for it, if there is one.
    pub fn listed_assumptions(&self) -> Vec<(Option<Instruction>, Assumption<'_, 'c>)> {
        let assumptions = &self.assumptions;
        let has_rows = |&array: &ArrayId| {
            matches!(&self.array(array).storage, Storage::Memory { strides, .. } if strides.len() > 1)
                && self.scop.is_written(array)
        };
        let context = Some(&assumptions.context).filter(|context| **context != true.into());
        let checked = self.preloads.iter().filter(|preload| !preload.overwritten_by.is_empty());

        let mut all = Vec::from_iter(context.map(|context| (None, Assumption::Context(context))));
        all.extend(
            assumptions
                .invalid
                .iter()
                .map(|(risk, at, values)| (Some(*at), Assumption::Averts(*risk, values))),
        );
        let mut seen = BTreeSet::new();
        let distinct = assumptions.polynomial.iter().filter(|(each, ..)| seen.insert(each));
        all.extend(distinct.map(|(each, at, _)| (Some(*at), Assumption::InRange(each))));
        all.extend(
            self.scop.array_ids().filter(has_rows).map(|array| (None, Assumption::Shape(array))),
        );
        all.extend(
            checked.map(|preload| (Some(preload.members[0]), Assumption::Unchanged(preload))),
        );
        all.extend(
            self.uniforms.iter().map(|(each, _)| (Some(each.to.load), Assumption::Uniform(each))),
        );
        all.extend(
            self.scop.arrays_with_rows().into_iter().map(|array| (None, Assumption::Rows(array))),
        );
        all.extend(self.may_overlap.iter().map(|pair| (None, Assumption::Disjoint(pair))));
        all
    }

    pub fn parameter_name(&self, id: ParameterId) -> Option<String> {
        self.parameters[id.0].name(self.loops[0].header().terminator())
    }

    /// Puts the source's names in place of `p0` and the like.
    pub fn with_names(&self, text: &str) -> String {
        let name_of = |word: &str| {
            // isl writes a coefficient with no sign of multiplication.
            let (factor, word) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
            let index =
                (0..self.parameters.len()).find(|&at| ParameterId(at).to_string() == word)?;
            let name = self.parameter_name(ParameterId(index))?;
            let is_factor = !factor.is_empty()
                || text.contains(&format!("*{word}"))
                || text.contains(&format!("{word}*"));
            let name =
                if is_factor && name.contains([' ', '*']) { format!("({name})") } else { name };
            Some(if factor.is_empty() { name } else { format!("{factor}*{name}") })
        };
        let words = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
            let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
            name_of(word).map_or(piece.into(), |name| name + &piece[word.len()..])
        });
        words.collect()
    }
}

impl<'c> Assumption<'_, 'c> {
    pub fn describe(&self, model: &Model<'c>) -> String {
        let named = |expr: &Expr| model.with_names(&expr.to_string());
        let what = match self {
            Self::Averts(risk, values) => {
                let simple = Set::clone(values).gist(model.assumptions.known.clone()).coalesce();
                let text = simple.text().unwrap_or_default();
                let constraints = text
                    .split_once(" : ")
                    .map_or("", |(_, rest)| rest.trim_end_matches([' ', '}']));
                match constraints {
                    "" => risk.to_string(),
                    _ => format!("{risk}, which fails if {}", model.with_names(constraints)),
                }
            }
            Self::InRange(Obligation {
                risk: risk @ (Risk::Strided | Risk::Unequal),
                expr,
                ..
            }) => {
                format!("{risk}: {} == 0", named(expr))
            }
            Self::InRange(Obligation { risk: risk @ Risk::Error, expr, .. }) => {
                format!("{risk}: {} >= 0", named(expr))
            }
            Self::InRange(Obligation { risk, expr, .. }) => format!("{risk}: {}", named(expr)),
            Self::Shape(array) => {
                format!(
                    "that the subscripts of {} stay within its rows",
                    model.scop.names(&[*array])
                )
            }
            Self::Disjoint([a, b]) => {
                format!(
                    "that {} and {} do not overlap",
                    model.scop.names(&[*a]),
                    model.scop.names(&[*b])
                )
            }
            Self::Unchanged(preload) => {
                let arrays = model.scop.names(&preload.overwritten_by);
                format!("that {} is not overwritten through {arrays}", preload.name)
            }
            Self::Rows(array) => format!(
                "that the rows of {} overlap nothing that is written",
                model.scop.names(&[*array])
            ),
            Self::Uniform(Uniform { table, to, .. }) => format!(
                "that all rows of {} have one length",
                table.source_path(to.load).unwrap_or("a table".into())
            ),
            Self::Context(condition) => {
                format!("the given context: {}", model.with_names(&condition.to_string()))
            }
        };
        format!("assumed {what}")
    }
}
