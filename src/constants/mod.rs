//! Forwards the constants in stack slots to their loads, and turns constant tables into globals.
//!
//! ```text
//! s.mode = 2; ...                     becomes    s.mode = 2; ...
//! s.table[i & 15] = x;                           s.table[i & 15] = x;
//! if (s.mode == 2) f(); else g();                f();
//! ```
//!
//! `slots` finds every use of a slot whose address does not escape, so nothing else can change it.
//! `flow` propagates constants through those bytes, and `addresses` says which of them each access
//! can reach. Only then do `rewrite`, `table` and `split` change the IR.

mod addresses;
mod contents;
mod flow;
mod guards;
mod limits;
mod memory;
mod order;
mod rejection;
mod report;
mod rewrite;
mod slots;
mod split;
mod table;

use crate::generated::is_generated;
use crate::llvm::Analyses;
use crate::llvm::pipeline::{Pass, Run};
use crate::options::{Feature, Options};
use crate::panics::{self, Checkpoint};
use crate::{contraction, guarded_divisions};
use limits::Budget;
use rejection::{Reason, SlotRejection};
use slots::{SlotId, Slots};

const NAME: &str = "ferrite-constants";

pub static FORWARD: Pass =
    Pass { name: NAME, required: false, run: Run::Function(|analyses| forward(analyses, true)) };

/// Runs just after inlining, to feed branch folding and unrolling. What blocks it may yet go away,
/// so it reports only what it did.
pub static EARLY: Pass =
    Pass { name: NAME, required: false, run: Run::Function(|analyses| forward(analyses, false)) };

/// Runs once unrolling has made more indices constant.
pub static LATE: Pass = Pass { name: NAME, required: false, run: Run::Module(forward_in_all) };

fn forward_in_all(functions: Vec<Analyses>) -> bool {
    let defined = functions.into_iter().filter(|analyses| !analyses.function.is_declaration());
    defined.filter(|&analyses| forward(analyses, true)).count() > 0
}

fn forward(analyses: Analyses, is_last: bool) -> bool {
    let options = Options::from_command_line();
    if !options.allows(Feature::Constants)
        || !analyses.function.wants_speed()
        || is_generated(analyses.function)
    {
        return false;
    }
    let budget = Budget::new(options.constants_limit);
    let work = |checkpoint: &Checkpoint| {
        let is_touched = run_rounds(analyses, checkpoint, &budget, is_last);
        if checkpoint.is_saved() {
            analyses.forget();
            guarded_divisions::protect(analyses);
        }
        is_touched
    };
    panics::transact(analyses, NAME, work).unwrap_or(true)
}

fn run_rounds(analyses: Analyses, checkpoint: &Checkpoint, budget: &Budget, is_last: bool) -> bool {
    let (mut changed, mut just_split, mut is_pinned) = (false, false, false);
    // LLVM's unroller takes a loop over a constant table, which the vectorizer would serve better.
    let may_promote = is_last || analyses.target().is_gpu();
    // A constant can narrow the range of an index, and a deleted copy can free its source.
    loop {
        let (slots, mut misses) = Slots::find(analyses);
        // The remainder of a split slot needs no remark.
        if rewrite::delete_unread(analyses, checkpoint, &slots, !std::mem::take(&mut just_split)) {
            changed = true;
            continue;
        }
        let facts = (!slots.is_empty()).then(|| flow::run(analyses, &slots, budget));

        let mut progressed = false;
        if let Some(Ok(facts)) = &facts {
            is_pinned = is_pinned || !contraction::is_open(analyses);
            let is_useful = |&id: &SlotId| {
                rewrite::known_loads(slots.get(id), facts) > 0
                    || may_promote && table::can_promote(analyses, &slots, id, facts, budget)
            };
            let useful = Vec::from_iter(slots.ids().filter(is_useful));
            let changing = Vec::from_iter(useful.iter().map(|&id| slots.get(id)));
            let exposed = guards::exposed(analyses, &slots, &changing, facts);
            // LLVM may yet remove those stores itself, and then vectorize their loop.
            if !exposed.is_empty() && !is_last {
                return changed;
            }
            if !is_pinned && let Some(&id) = useful.first() {
                is_pinned = true;
                match contraction::pin(analyses, checkpoint, |_| true) {
                    Ok(false) => {}
                    Ok(true) => continue,
                    Err(culprit) => {
                        let why = SlotRejection {
                            slot: slots.get(id).alloca,
                            reason: Reason::Contraction,
                            culprit,
                        };
                        if is_last {
                            report::missed(&why);
                        }
                        return changed;
                    }
                }
            }
            for arm in exposed {
                checkpoint.save();
                arm.keep_behind_branch();
            }
            progressed = rewrite::forward(analyses, checkpoint, &slots, facts)
                || may_promote && table::promote(analyses, checkpoint, &slots, facts, budget);
            just_split = changed && !progressed && split::split(analyses, checkpoint, &slots);
        }
        if !progressed && !just_split {
            if is_last {
                misses.extend(facts.iter().flat_map(|facts| report::obstacles(&slots, facts)));
                misses.iter().for_each(report::missed);
            }
            let is_touched = checkpoint.is_saved();
            if !changed {
                checkpoint.undo();
            }
            return is_touched;
        }
        changed = true;
    }
}
