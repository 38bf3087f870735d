//! The twins of functions: which functions can have one, and which get an [entry](super::entries).

use std::collections::HashSet;

use super::{entries, guests};
use crate::llvm::{Analyses, Function, Instruction, Module};
use crate::opt_out;
use crate::transfers::eligibility::is_subject;
use crate::transfers::host::{Host, is_main};
use crate::transfers::libomptarget::{self, OffloadKind};
use crate::transfers::limits;
use crate::transfers::runtime::Runtime;
use crate::{access_summaries, generated};

/// On a function that has a residence, or takes one.
pub const RESIDES: &str = "ferrite-resides";

pub struct Twins {
    /// Whether the module is part of a program that offloads, whose other files may have entries.
    pub crosses_files: bool,
    has_main: bool,
    /// The functions that have a construct, or call one that does.
    launchers: HashSet<Function>,
    /// The same with those that call into other files.
    possible: HashSet<Function>,
    /// Those of them that may be the first to keep an array.
    starters: HashSet<Function>,
    /// All that are possible. Callers come first.
    pub order: Vec<Function>,
}

impl Twins {
    pub fn of(any: Analyses) -> Self {
        let module = any.function.module();
        let crosses_files = access_summaries::has_device_images(module);
        let launchers = with_callers(libomptarget::callers(module));
        let calls_out = |&function: &Function| {
            crosses_files
                && is_subject(function)
                && function.instructions().any(|call| guests::is_foreign(any.of(function), call))
        };
        let mut possible = with_callers(module.functions().into_iter().filter(calls_out).collect());
        let starts = |function: &Function| {
            function.instructions().any(|call| {
                matches!(OffloadKind::of(call), Some(OffloadKind::Launch | OffloadKind::Begin))
            })
        };
        let mut starters = with_callers(launchers.iter().copied().filter(starts).collect());
        starters.extend(&possible);
        possible.extend(&launchers);
        let has_main =
            module.functions().into_iter().any(|each| !each.is_declaration() && is_main(each));
        Self {
            crosses_files,
            has_main,
            launchers,
            starters,
            order: callers_first(module, &possible),
            possible,
        }
    }

    pub fn launches(&self, function: Function) -> bool {
        self.launchers.contains(&function)
    }

    pub fn may_start(&self, function: Function) -> bool {
        self.starters.contains(&function)
    }

    /// A name with a version, or with no prefix, cannot be extended.
    pub fn may_name(function: Function) -> bool {
        !function.name().contains(['@', '\u{1}']) && !generated::is_generated(function)
    }

    /// Why a function that is defined here can have no twin.
    pub fn obstacle(&self, function: Function) -> Option<&'static str> {
        let most =
            if self.launches(function) { limits::TWIN_SIZE } else { limits::PLAIN_TWIN_SIZE };
        if !function.has_final_body() {
            Some("its function is weak")
        } else if !is_subject(function)
            || function.setting(RESIDES).is_some()
            || opt_out::covers(function)
        {
            Some("its function is not optimized")
        } else if !function.may_have_twin() || !Self::may_name(function) {
            Some("its function has variable arguments, assembly, labels or 'setjmp'")
        } else {
            function.instructions().nth(most).map(|_| "its function is past a work limit")
        }
    }

    /// Whether a call of a function in this file can take part in its caller's residency.
    pub fn is_local_guest(&self, callee: Function) -> bool {
        self.possible.contains(&callee)
            && !is_main(callee)
            && (callee.twin().is_some() || self.obstacle(callee).is_none())
            && (Self::is_sure(callee) || entries::is_named(callee))
    }

    /// Whether a call runs the body that this file has, or one from the same source.
    pub fn is_sure(callee: Function) -> bool {
        callee.has_final_body() && (callee.binds_locally() || !callee.has_exact_body())
    }

    /// Whether other files get an entry by its name. They seldom call into the one that has `main`.
    fn is_named(&self, function: Function) -> bool {
        !self.has_main
            && !function.is_internal()
            && function.has_exact_body()
            && !entries::is_named(function)
    }

    /// Whether indirect calls get one.
    fn is_listed(&self, function: Function) -> bool {
        let value = function.value();
        let is_taken = || {
            !value.constant_users().is_empty()
                || value.uses().into_iter().any(|(user, _)| user.callee() != Some(function))
        };
        self.launches(function)
            && function.twin().is_none()
            && (self.is_named(function) || is_taken())
    }

    /// Adds the twins that get an entry, and returns their originals.
    pub fn export(&self, any: Analyses) -> Vec<Function> {
        let mut all = any.function.module().functions();
        all.retain(|&each| {
            let is_wrapped = || {
                !self.possible.contains(&each)
                    && each.may_have_twin()
                    && is_subject(each)
                    && Self::may_name(each)
            };
            self.crosses_files
                && (self.is_named(each) || self.is_listed(each))
                && !is_main(each)
                && !each.has_attribute("noreturn")
                && (self.obstacle(each).is_none() || is_wrapped())
                && Runtime::suits(any.of(each))
        });
        let kinds =
            Vec::from_iter(all.iter().map(|&each| (self.is_named(each), self.is_listed(each))));
        for (&original, (is_named, is_listed)) in all.iter().zip(kinds) {
            let twin = self.add(any.of(original));
            if is_named {
                entries::add_named(original, twin, self.may_start(original));
            }
            if is_listed {
                entries::add_listed(original, twin, self.may_start(original));
            }
        }
        all
    }

    /// Adds the twin of a function, which still has to be planned. It is just a call, if one guard
    /// before that can announce all.
    pub fn add(&self, analyses: Analyses) -> Function {
        let original = analyses.function;
        let twin = original.declare_twin();
        twin.define_as_twin_of(original, false);
        let call = twin.entry().start();
        let effect = Host::new(analyses.of(twin), false).keeping_arrays(false).effect(call);
        if self.obstacle(original).is_none()
            && (effect.barrier.is_some() || effect.unknown.is_some())
        {
            analyses.of(twin).forget();
            twin.define_as_twin_of(original, true);
        }
        twin
    }
}

fn with_callers(mut all: HashSet<Function>) -> HashSet<Function> {
    let mut pending = Vec::from_iter(all.iter().copied());
    while let Some(callee) = pending.pop() {
        let calls = callee.value().users().into_iter().filter(|call| call.callee() == Some(callee));
        pending
            .extend(calls.map(|call| call.block().function()).filter(|&caller| all.insert(caller)));
    }
    all
}

fn callers_first(module: Module, all: &HashSet<Function>) -> Vec<Function> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = module.functions().into_iter().map(|each| (each, false)).collect();
    while let Some((function, is_finished)) = pending.pop() {
        if is_finished {
            order.push(function);
        } else if all.contains(&function) && seen.insert(function) {
            pending.push((function, true));
            pending.extend(
                function
                    .instructions()
                    .filter_map(Instruction::callee)
                    .map(|callee| (callee, false)),
            );
        }
    }
    order.reverse();
    order
}
