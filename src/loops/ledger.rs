//! Gives each nest of the source one verdict.
//!
//! A loop is looked at many times: as a part of larger regions, in each inlined copy, and again by the
//! vectorizer. So the remarks wait here until the module's loops are done, and only the one that says
//! most is shown.

use std::cell::RefCell;

use indexmap::IndexMap;

use super::report::{REMARKS, start};
use super::timing;
use crate::llvm::{Analyses, Loop, Message, Module, Place, Position, RemarkKind};
use crate::options::Options;
use crate::profile::{self, Row};

/// How much a verdict says, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    SingleLoop,
    LeftToLlvm,
    NotVectorized,
    /// An innermost loop, which neither vectorizer takes.
    Scalar,
    /// By the polyhedral optimizer, which goes on to the loops inside it.
    Rejected,
    /// The same, with all the loops inside it. That stands unless one of those stays scalar.
    InGoodOrder,
    /// The same, whatever becomes of those.
    Dismissed,
    /// The vectorizer had chosen it, and could not go on.
    Thwarted,
    Optimized,
    /// In place of a polyhedral version, or where there is none.
    Vectorized,
}

/// The loop that a verdict is about. It must be described before it changes.
pub struct Subject {
    pub start: Place,
    /// The loops around it, from the innermost, each with whether it has only one loop inside.
    around: Vec<(Position, bool)>,
}

struct Entry {
    subject: Subject,
    function: String,
    weight: Weight,
    name: &'static str,
    message: Message,
}

thread_local! {
    static ENTRIES: RefCell<IndexMap<Position, Entry>> = RefCell::default();
}

impl Subject {
    pub fn of(analyses: Analyses, own: Loop) -> Self {
        let (start, mut around) = (start(analyses, own), Vec::new());
        if REMARKS.wanted(analyses.function) {
            let forest = analyses.loops();
            for outer in forest.around(own.header()).skip(1) {
                let position = self::start(analyses, outer).outside_libraries().position();
                around.extend(position.map(|at| (at, forest.children(Some(outer)).len() == 1)));
            }
        }
        Self { start: start.outside_libraries(), around }
    }
}

/// Records that a loop stays as it was.
pub fn refuse(analyses: Analyses, own: Loop, weight: Weight, name: &'static str, message: Message) {
    let subject = Subject::of(analyses, own);
    if profile::is_on(analyses.function.module(), &Options::from_command_line()) {
        let text = message.to_string();
        let verdict = text.trim_start_matches("loop ").trim_start_matches("nest ");
        timing::label(analyses, own, weight, &Row::new(subject.start, verdict));
    }
    record(subject, weight, name, message);
}

/// Whether anything would show such a verdict.
pub fn is_wanted(analyses: Analyses) -> bool {
    REMARKS.wanted(analyses.function) || Options::from_command_line().profile
}

pub fn record(subject: Subject, weight: Weight, name: &'static str, message: Message) {
    let function = subject.start.function();
    let is_missed = weight < Weight::Optimized;
    if !REMARKS.wanted(function) || is_missed && subject.start.is_in_library() {
        return;
    }
    let entry = Entry { subject, function: function.name(), weight, name, message };
    let shows_all = Options::from_command_line().all_remarks;
    match entry.subject.start.position().filter(|_| !shows_all) {
        None if weight == Weight::LeftToLlvm => {}
        None => entry.emit(None),
        Some(at) => ENTRIES.with_borrow_mut(|entries| {
            if entries.get(&at).is_none_or(|earlier| earlier.weight < weight) {
                entries.insert(at, entry);
            }
        }),
    }
}

impl Entry {
    /// With a module, its function may be gone.
    fn emit(self, module: Option<Module>) {
        let kind =
            if self.weight < Weight::Optimized { RemarkKind::Missed } else { RemarkKind::Passed };
        let mut start = self.subject.start;
        if let Some(module) = module {
            let own = module.function(&self.function).into_iter().chain(module.functions());
            let Some(home) = own.into_iter().find(|each| !each.is_declaration()) else { return };
            start = start.moved_to(home);
        }
        REMARKS.emit(kind, self.name, start, self.message);
    }

    /// Whether the verdict of a loop around it is wrong, given this one.
    fn refutes(&self, outer: &Entry) -> bool {
        outer.weight == Weight::InGoodOrder
            && [Weight::Scalar, Weight::Thwarted].contains(&self.weight)
    }

    /// Whether the verdict of a loop around it says all that this one would.
    fn is_covered(&self, all: &IndexMap<Position, Entry>) -> bool {
        let mut is_alone = true;
        self.subject.around.iter().any(|(at, has_one)| {
            is_alone &= has_one;
            all.get(at).filter(|&outer| !std::ptr::eq(outer, self)).is_some_and(|outer| {
                outer.weight >= Weight::Optimized
                    || self.weight < Weight::Thwarted
                        && !self.refutes(outer)
                        && (outer.weight >= Weight::InGoodOrder
                            || outer.message.to_string() == self.message.to_string()
                            || is_alone && self.weight <= Weight::Scalar)
            })
        })
    }
}

/// Shows the verdicts when it is dropped, so that none outlives its module.
pub struct Closing(pub Module);

impl Drop for Closing {
    fn drop(&mut self) {
        let all = ENTRIES.take();
        let mut is_shown = Vec::from_iter(all.values().map(|own| !own.is_covered(&all)));
        // A nest is optimized if the only loop inside it is.
        for own in all.values().filter(|own| own.weight >= Weight::Optimized) {
            for (at, _) in own.subject.around.iter().take_while(|(_, has_one)| *has_one) {
                let outer = all.get_full(at).filter(|outer| outer.2.weight < Weight::Optimized);
                outer.inspect(|outer| is_shown[outer.0] = false);
            }
        }
        for own in all.values() {
            let around = own.subject.around.iter().filter_map(|(at, _)| all.get_full(at));
            around.filter(|outer| own.refutes(outer.2)).for_each(|outer| is_shown[outer.0] = false);
        }
        let shown = all.into_values().zip(is_shown).filter(|own| own.1);
        shown.for_each(|(own, _)| own.emit(Some(self.0)));
    }
}
