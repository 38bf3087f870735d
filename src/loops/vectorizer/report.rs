//! The vectorizer's remarks.

use super::analysis::{Mode, Plan, mode};
use super::choice::Choice;
use super::obstacle::Obstacle;
use crate::llvm::{Analyses, Loop, Message};
use crate::loops::ledger::{self, Subject, Weight};

/// `is_second` says that it runs only where the checks of a polyhedral version fail.
pub fn vectorized(
    plan: &Plan,
    choice: &Choice,
    subject: Subject,
    supersedes: bool,
    is_second: bool,
) {
    let privates = plan.privates.len();
    let mut message =
        Message::new("loop vectorized: ").count("Lanes", choice.lanes as usize, "lane");
    let inner = plan.flow.headers().count();
    for (key, count, noun) in
        [("InnerLoops", inner, "inner loop"), ("PrivateArrays", privates, "private array")]
    {
        if count > 0 {
            message = message.words(", ").count(key, count, noun);
        }
    }
    if plan.banded.is_some() {
        message = message.words(", loops tiled");
    }
    if plan.phases.all.iter().any(|&phase| !matches!(mode(phase), Mode::Vector | Mode::Scan)) {
        message = message.words(", recurrences lane by lane");
    }
    if supersedes {
        message = message.words(", in place of the nest's other version");
    }
    let weight = if is_second { Weight::Optimized } else { Weight::Vectorized };
    ledger::record(subject, weight, "Vectorized", message);
}

/// `was_chosen` says that nothing else was in the way.
pub fn missed(analyses: Analyses, own: Loop, why: &Obstacle, was_chosen: bool) {
    if !ledger::is_wanted(analyses) {
        return;
    }
    let refusal = match analyses.loops().children(Some(own)) {
        _ if was_chosen => Weight::Thwarted,
        [] => Weight::Scalar,
        _ => Weight::NotVectorized,
    };
    let (weight, name, words) = match why {
        Obstacle::AlreadyDone => return,
        Obstacle::LeftToLlvm => (Weight::LeftToLlvm, "AlreadyGood", "loop not optimized: "),
        _ => (refusal, "NotVectorized", "loop not vectorized: "),
    };
    ledger::refuse(analyses, own, weight, name, Message::new(words).value("Reason", why));
}
