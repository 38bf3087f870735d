//! The remarks that say which array stays on the device, across which loop, or why not.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexSet;

use super::constructs::{Construct, Section, is_scalar};
use super::flow::{Action, FlowStep, StepId};
use super::guards::Guard;
use super::plan::{ResidencyPlan, Verdict};
use super::regions::LaunchGroup;
use super::twins::Twins;
use crate::llvm::{Instruction, Message, Place, RemarkKind};
use crate::transfers::host::is_main;
use crate::transfers::libomptarget::{self, OffloadKind};
use crate::transfers::map_type as flag;
use crate::transfers::offload::Offload;
use crate::transfers::rejection::{Cause, Stop};
use crate::transfers::report::REMARKS;

/// The places of each kind that one remark lists.
const LISTED: usize = 3;

pub fn gains(plan: &ResidencyPlan) {
    if !REMARKS.wanted(plan.host.analyses.function) {
        return;
    }
    // LLVM may have copied a launch.
    let mut named = HashSet::new();
    for region in plan.managed_regions() {
        let steps = region.steps.iter().copied().collect();
        for &id in
            region.constructs.iter().filter(|&&id| plan.all[id].offload.kind != OffloadKind::End)
        {
            let (construct, call) = (&plan.all[id], plan.all[id].offload.call);
            for section in &construct.sections {
                let name = name(&construct.offload, section.entry);
                if !named.insert((name.clone(), call.place().line())) {
                    continue;
                }
                let group = if section.is_sheltered { region } else { &plan.plain[&id] };
                if let Some(why) = reupload(construct, section) {
                    missed(call, Some(&name), Message::default().value("Reason", why));
                } else {
                    let message = Message::default()
                        .value("Array", name)
                        .then(stay(plan, group, &steps, id, section));
                    REMARKS.emit(RemarkKind::Passed, "Resident", call.place(), message);
                }
            }
        }
    }
    for call in
        plan.guests().filter(|call| call.callee().is_none_or(|callee| !Twins::is_sure(callee)))
    {
        let message = Message::new("arrays may stay on the device across the call of ")
            .value("Callee", call.callee_description())
            .words(", if its file is built with this release of Ferrite");
        REMARKS.emit(RemarkKind::Analysis, "AcrossFiles", call.place(), message);
    }
    for ahead in &plan.aheads {
        let [running, next] = [ahead.running, ahead.next].map(|id| plan.all[id].offload.call);
        let message =
            Message::new("the kernel's upload overlaps the kernel before it").line(running.place());
        REMARKS.emit(
            RemarkKind::Passed,
            "UploadAhead",
            next.place(),
            message.words(", where their data is disjoint"),
        );
    }
}

fn stay(
    plan: &ResidencyPlan,
    group: &LaunchGroup,
    steps: &HashSet<StepId>,
    id: StepId,
    section: &Section,
) -> Message {
    let (analyses, start) = (plan.host.analyses, Message::new(" stays on the device "));
    let (around, forest) = (group.loops.get(&id).copied(), plan.host.forest(analyses.function));
    let launches = group.constructs.iter().filter(|&&id| plan.all[id].is_launch()).count();
    let message = match around {
        Some(around) => start.words("across the loop").line(analyses.loop_range(around)[0]),
        None if !section.is_sheltered && !group.boundaries.is_empty() => {
            start.words(match plan.scope.is_guest {
                true => "across calls, if the caller is built with Ferrite",
                false => "across calls that launch kernels",
            })
        }
        None if launches > 1 => start.words("between ").count("Kernels", launches, "kernel"),
        None => Message::new(" is copied only as far as the kernel and the host need it"),
    };
    let is_inside = |&id: &StepId| match around {
        Some(around) => forest.contains(around, plan.flow.steps[id].point.next().block()),
        None => plan.scope.is_guest,
    };
    let released = plan
        .releases
        .iter()
        .copied()
        .filter(is_inside)
        .filter_map(|id| barrier_after(plan, id, true));
    let guarded =
        plan.guards.iter().map(|&(id, _)| id).filter(is_inside).filter(|_| !section.is_sheltered);
    let inner = plan
        .guards
        .iter()
        .filter(|(id, _)| is_inside(id))
        .flat_map(|&(id, _)| &plan.flow.steps[id].inner_barriers);
    let stops = released.chain(inner).chain(guarded.filter_map(|id| plan.flow.steps[id].unknown()));
    let calls =
        group.boundaries.iter().copied().filter(|id| !section.is_sheltered && is_inside(id));
    let calls =
        calls.map(|id| plan.flow.steps[id].point.next()).filter(|&call| plan.scope.has_guest(call));
    let foreign = calls.filter(|call| call.callee().is_none_or(|callee| !Twins::is_sure(callee)));
    let conditional = foreign.map(|call| {
        Message::default()
            .value_at("Stop", call.description(), call.place())
            .words(" unless Ferrite has built that")
    });
    message
        .then(updates(plan, steps, id, section))
        .then(listed("; it leaves before ", stops.map(stop).chain(conditional)))
}

fn updates(
    plan: &ResidencyPlan,
    steps: &HashSet<StepId>,
    kernel: StepId,
    section: &Section,
) -> Message {
    let matters = |(id, guard): &&(StepId, Guard)| {
        steps.contains(id) && guard.sections() & (1 << section.bit) != 0
    };
    let causes = plan.guards.iter().filter(matters).filter_map(|(_, guard)| guard.cause);
    let places =
        causes.map(|cause| cause.place().in_file_of(plan.all[kernel].offload.call.place()));
    let mut places: BTreeMap<Option<u32>, Place> = places.map(|at| (at.line(), at)).collect();
    // An access that LLVM has moved has no line.
    if places.len() > 1 {
        places.remove(&None);
    }
    let accesses = places.into_values().map(|place| Message::new("an access").line(place));
    listed("; it is updated if the host needs that for ", accesses)
}

fn listed(start: &str, items: impl Iterator<Item = Message>) -> Message {
    let mut items = items.take(LISTED).peekable();
    if items.peek().is_some() {
        Message::new(start).list(items, ", and ")
    } else {
        Message::default()
    }
}

/// Why the device's copy of a section is of no use after a launch.
fn reupload(kernel: &Construct, section: &Section) -> Option<&'static str> {
    let ty = kernel.entry(section).ty;
    (kernel.is_launch() && ty.has(flag::TO) && !ty.has(flag::FROM) && kernel.changes(section))
        .then_some(match kernel.usage {
            Some(_) => "the kernel may write it, and the host is not to see that",
            None => {
                "it is mapped only 'to', and the device code does not show what the kernel writes"
            }
        })
}

/// `is_shown` chooses among the constructs.
pub fn misses(plan: &ResidencyPlan, twins: &Twins, is_shown: impl Fn(Instruction) -> bool) {
    let (analyses, function) = (plan.host.analyses, plan.host.analyses.function);
    if !REMARKS.wanted(function) {
        return;
    }
    let launches = IndexSet::<Instruction>::from_iter(libomptarget::launches(function));
    let is_in_loop = |call: Instruction| analyses.innermost_loop(call.block()).is_some();
    let could_gain = |call: Instruction| {
        is_shown(call)
            && (plan.scope.is_guest
                || is_in_loop(call)
                || launches.len() > 1 && launches.contains(&call))
    };
    let because = |reason: &str| Message::default().value("Reason", reason);
    for (call, why) in plan.rejected.iter().filter(|(call, _)| could_gain(*call)) {
        missed(*call, None, Message::default().value("Reason", why));
    }
    let may_be_repeated = !function.is_internal() || function.is_used();
    if let Some(why) = twins.obstacle(function).filter(|_| {
        !plan.scope.is_guest && may_be_repeated && function.twin().is_none() && !is_main(function)
    }) {
        for &launch in launches.iter().filter(|&&launch| is_shown(launch) && !is_in_loop(launch)) {
            missed(launch, None, because(why).words(", so they leave when it returns"));
        }
    }
    for (region, verdict) in &plan.regions {
        for &id in &region.constructs {
            let (construct, offload) = (&plan.all[id], &plan.all[id].offload);
            if !could_gain(offload.call) || offload.kind == OffloadKind::End {
                continue;
            }
            let is_managed = *verdict == Verdict::Managed;
            let leaves = |group: &LaunchGroup| match is_in_loop(offload.call) {
                true => !group.loops.contains_key(&id),
                false => plan.scope.is_guest && group.boundaries.is_empty(),
            };
            let needed_back = |passes_unknown| {
                barrier_after(plan, id, passes_unknown).map(|barrier| {
                    Message::new("the host needs them back before ").then(stop(barrier))
                })
            };
            for index in 0..offload.entries.len() {
                let kept = construct.sections.iter().find(|section| section.entry == index);
                let why = match kept {
                    _ if !offload.entries[index].is_section()
                        || !offload.entries[index].ty.has(flag::TO | flag::FROM) =>
                    {
                        None
                    }
                    _ if let Some(why) = left_to_launch(offload, index) => Some(because(why)),
                    _ if is_scalar(&offload.entries[index]) || !is_managed || leaves(region) => {
                        None
                    }
                    Some(section) if section.is_sheltered => None,
                    _ if leaves(&plan.plain[&id]) => {
                        barrier_after(plan, id, false).map(|barrier| {
                            Message::new("the host needs it back before ").then(stop(barrier))
                        })
                    }
                    Some(_) => None,
                    None if construct.is_launch() => {
                        Some(because("no kernel around it maps the same array"))
                    }
                    None => Some(because("each run maps other data, or the host has rewritten it")),
                };
                why.into_iter()
                    .for_each(|why| missed(offload.call, Some(&name(offload, index)), why));
            }
            let why = match verdict {
                Verdict::NoArrays => None,
                Verdict::TooLarge => Some(because("the function is past a work limit")),
                Verdict::BetterSplit => Some(because(
                    "none is likely to be used again as it is, so the upload is split instead",
                )),
                Verdict::NoReuse
                    if leaves(&plan.plain[&id]) || plan.plain[&id].constructs.len() == 1 =>
                {
                    needed_back(false)
                }
                Verdict::NoReuse if construct.is_launch() => {
                    Some(because("the kernels around it map other arrays"))
                }
                Verdict::NoReuse => {
                    Some(because("each run maps other data, or the host has rewritten it"))
                }
                Verdict::Managed if leaves(region) && Some(&id) == region.constructs.last() => {
                    needed_back(true)
                }
                Verdict::Managed => None,
            };
            why.into_iter().for_each(|why| missed(offload.call, None, why));
        }
        for call in region.boundaries.iter().filter(|&&id| !plan.plain[&id].loops.contains_key(&id))
        {
            let (id, call) = (*call, plan.flow.steps[*call].point.next());
            let kind = if call.callee().is_some_and(|callee| twins.launches(callee)) {
                RemarkKind::Missed
            } else {
                RemarkKind::Analysis
            };
            if let Some(barrier) = barrier_after(plan, id, false)
                .filter(|_| plan.scope.has_guest(call) && is_in_loop(call) && is_shown(call))
            {
                let subject =
                    Message::new("no array of ").value("Callee", call.callee_description());
                let message = subject
                    .words(" stays on the device: the host needs them back before ")
                    .then(stop(barrier));
                REMARKS.emit(kind, "NotResident", call.place(), message);
            }
        }
    }
}

/// Why an entry is no section that could stay.
fn left_to_launch(offload: &Offload, index: usize) -> Option<&'static str> {
    let entry = &offload.entries[index];
    let is_struct = !offload.stands_alone(index) && !entry.is_pointee() && !is_scalar(entry);
    let reasons = [
        (entry.ty.has(flag::ALWAYS), "its map clause says 'always'"),
        (entry.ty.has(flag::CLOSE), "its map clause says 'close'"),
        (is_struct, "it is mapped as a part of a struct"),
    ];
    reasons
        .into_iter()
        .find(|&(holds, _)| holds && !offload.is_descriptor(entry))
        .map(|(_, why)| why)
}

/// The nearest one, other than the function's end.
fn barrier_after(plan: &ResidencyPlan, from: StepId, passes_unknown: bool) -> Option<&Stop> {
    let forest = plan.host.forest(plan.host.analyses.function);
    let block = |id: StepId| plan.flow.steps[id].point.next().block();
    let is_near = |id| {
        forest.around(block(from)).last().is_none_or(|around| forest.contains(around, block(id)))
            && plan.host.afford(1)
    };
    plan.flow.reach([from], FlowStep::forwards, is_near).into_iter().find_map(|id| {
        match &plan.flow.steps[id].action {
            Action::Barrier(stop) if stop.cause != Cause::End => Some(stop),
            _ => plan.flow.steps[id].unknown().filter(|_| !passes_unknown),
        }
    })
}

fn stop(stop: &Stop) -> Message {
    Message::default().value_at("Stop", stop, stop.at.place())
}

fn missed(launch: Instruction, array: Option<&str>, why: Message) {
    let subject = match array {
        Some(name) => {
            Message::default().value("Array", name).words(" does not stay on the device: ")
        }
        None if OffloadKind::of(launch) == Some(OffloadKind::Launch) => {
            Message::new("the kernel's arrays do not stay on the device: ")
        }
        None => Message::new("the directive's arrays do not stay on the device: "),
    };
    REMARKS.emit(RemarkKind::Missed, "NotResident", launch.place(), subject.then(why));
}

/// clang gives the runtime `;a[0:n];file;line;column;;` whenever it tracks lines. flang puts the
/// file first.
fn name(offload: &Offload, entry: usize) -> String {
    let module = offload.call.block().function().module();
    // flang names only an array's descriptor.
    let own = &offload.entries[entry];
    let named =
        own.ty.parent().filter(|_| module.is_from_flang() && own.is_pointee()).unwrap_or(entry);
    let text = module.fold_load(offload.names, 8 * named as i64, module.pointer_type());
    let position = if module.is_from_flang() { 2 } else { 1 };
    let field =
        |bytes: &[u8]| Some(String::from_utf8_lossy(bytes).split(';').nth(position)?.to_owned());
    let name =
        text.and_then(|text| text.read_bytes(field)).flatten().filter(|name| name != "unknown");
    name.map_or(format!("map entry {entry}"), |name| format!("'{name}'"))
}
