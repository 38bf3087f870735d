//! The vectorizer's remarks.

use super::analysis::{Mode, Plan, mode};
use super::choice::Choice;
use super::obstacle::Obstacle;
use crate::llvm::{Analyses, Loop, Message, Place, RemarkKind};
use crate::loops::report::{REMARKS, start};

/// `start` is that of the loop, from before it got a guard.
pub fn vectorized(plan: &Plan, choice: &Choice, start: Place, supersedes: bool) {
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
    REMARKS.emit(RemarkKind::Passed, "Vectorized", start, message);
}

pub fn missed(analyses: Analyses, own: Loop, why: &Obstacle) {
    if !matches!(why, Obstacle::AlreadyDone) {
        let message = Message::new("loop not vectorized: ").value("Reason", why);
        REMARKS.emit(RemarkKind::Missed, "NotVectorized", start(analyses, own), message);
    }
}
