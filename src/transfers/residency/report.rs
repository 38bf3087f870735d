//! The remarks that say which array stays on the device, across which loop, or why not.

use std::collections::{BTreeMap, HashSet};

use super::flow::{Action, FlowStep, StepId};
use super::guards::Guard;
use super::kernels::{Kernel, Section};
use super::plan::{ResidencyPlan, Verdict};
use super::regions::LaunchGroup;
use crate::llvm::{Instruction, Message, Place, RemarkKind};
use crate::transfers::map_type as flag;
use crate::transfers::offload::Offload;
use crate::transfers::rejection::{Cause, Stop};
use crate::transfers::report::REMARKS;

/// The places of each kind that one remark lists.
const LISTED: usize = 3;

/// What flang calls the source of every module.
const FLANG_SOURCE: &str = "FIRModule";

pub fn gains(plan: &ResidencyPlan) {
    if !REMARKS.wanted(plan.host.analyses.function) {
        return;
    }
    // LLVM may have copied a launch.
    let mut named = HashSet::new();
    for (region, _) in plan.regions.iter().filter(|(_, verdict)| *verdict == Verdict::Managed) {
        let steps = region.steps.iter().copied().collect();
        for &id in &region.kernels {
            let kernel = &plan.all[id];
            for section in &kernel.sections {
                let name = name(&kernel.offload, section.entry);
                if let Some(why) = reupload(kernel, section) {
                    missed(
                        kernel.offload.call,
                        Some(&name),
                        Message::default().value("Reason", why),
                    );
                } else if named.insert((name.clone(), kernel.offload.call.place().line())) {
                    let message = Message::default()
                        .value("Array", name)
                        .then(stay(plan, region, &steps, id, section));
                    REMARKS.emit(
                        RemarkKind::Passed,
                        "Resident",
                        kernel.offload.call.place(),
                        message,
                    );
                }
            }
        }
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
    region: &LaunchGroup,
    steps: &HashSet<StepId>,
    id: StepId,
    section: &Section,
) -> Message {
    let (analyses, start) = (plan.host.analyses, Message::new(" stays on the device "));
    let Some(&around) = region.loops.get(&id) else {
        return start
            .words("between ")
            .count("Kernels", region.kernels.len(), "kernel")
            .then(updates(plan, steps, id, section));
    };
    let forest = plan.host.forest(analyses.function);
    let is_inside =
        |&&id: &&StepId| forest.contains(around, plan.flow.steps[id].point.next().block());
    let stops = plan.releases.iter().filter(is_inside).filter_map(|&id| barrier_after(plan, id));
    let message = start.words("across the loop").line(analyses.loop_range(around)[0]);
    message
        .then(updates(plan, steps, id, section))
        .then(listed("; it leaves before ", stops.map(stop)))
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
fn reupload(kernel: &Kernel, section: &Section) -> Option<&'static str> {
    let ty = kernel.entry(section).ty;
    (ty.has(flag::TO) && !ty.has(flag::FROM) && kernel.changes(section)).then_some(
        match kernel.written {
            Some(_) => "the kernel may write it, and the host is not to see that",
            None => {
                "it is mapped only 'to', and the device code does not show what the kernel writes"
            }
        },
    )
}

/// `is_shown` chooses among the launches.
pub fn misses(plan: &ResidencyPlan, is_shown: impl Fn(Instruction) -> bool) {
    let analyses = plan.host.analyses;
    if !REMARKS.wanted(analyses.function) {
        return;
    }
    let count = plan.all.len() + plan.rejected.len();
    let could_gain = |launch: Instruction| {
        is_shown(launch) && (count > 1 || analyses.innermost_loop(launch.block()).is_some())
    };
    for (launch, why) in plan.rejected.iter().filter(|(launch, _)| could_gain(*launch)) {
        missed(*launch, None, Message::default().value("Reason", why));
    }
    for (region, verdict) in &plan.regions {
        for &id in region.kernels.iter().filter(|&&id| could_gain(plan.all[id].offload.call)) {
            let offload = &plan.all[id].offload;
            for (index, entry) in
                offload.entries.iter().enumerate().filter(|(_, entry)| entry.is_section())
            {
                let modifiers = [(flag::ALWAYS, "always"), (flag::CLOSE, "close")];
                if let Some((_, word)) = modifiers.into_iter().find(|&(flag, _)| entry.ty.has(flag))
                {
                    let why =
                        Message::default().value("Reason", format!("its map clause says '{word}'"));
                    missed(offload.call, Some(&name(offload, index)), why);
                }
            }
            let leaves_loop = !region.loops.contains_key(&id)
                && analyses.innermost_loop(offload.call.block()).is_some();
            let because = |reason: &str| Message::default().value("Reason", reason);
            let why = match verdict {
                Verdict::NoArrays => None,
                Verdict::TooLarge => Some(because("the function is past a work limit")),
                Verdict::BetterSplit => Some(because(
                    "none is likely to be used again as it is, so the upload is split instead",
                )),
                Verdict::NoReuse if region.kernels.len() > 1 && !leaves_loop => {
                    Some(because("the kernels around it map other arrays"))
                }
                Verdict::Managed if !leaves_loop || Some(&id) != region.kernels.last() => None,
                _ => barrier_after(plan, id).map(|barrier| {
                    Message::new("the host needs them back before ").then(stop(barrier))
                }),
            };
            why.into_iter().for_each(|why| missed(offload.call, None, why));
        }
    }
}

/// The nearest one, other than the function's end.
fn barrier_after(plan: &ResidencyPlan, from: StepId) -> Option<&Stop> {
    let forest = plan.host.forest(plan.host.analyses.function);
    let block = |id: StepId| plan.flow.steps[id].point.next().block();
    let is_near = |id| {
        forest.around(block(from)).last().is_none_or(|around| forest.contains(around, block(id)))
            && plan.host.afford(1)
    };
    plan.flow.reach([from], FlowStep::forwards, is_near).into_iter().find_map(|id| {
        match &plan.flow.steps[id].action {
            Action::Barrier(stop) if stop.cause != Cause::End => Some(stop),
            _ => None,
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
        None => Message::new("the kernel's arrays do not stay on the device: "),
    };
    REMARKS.emit(RemarkKind::Missed, "NotResident", launch.place(), subject.then(why));
}

/// clang gives the runtime `;a[0:n];file;line;column;;` whenever it tracks lines. flang puts the
/// file first.
fn name(offload: &Offload, entry: usize) -> String {
    let module = offload.call.block().function().module();
    let text = module.fold_load(offload.names, 8 * entry as i64, module.pointer_type());
    let position = if module.source_name() == FLANG_SOURCE { 2 } else { 1 };
    let field =
        |bytes: &[u8]| Some(String::from_utf8_lossy(bytes).split(';').nth(position)?.to_owned());
    let name =
        text.and_then(|text| text.read_bytes(field)).flatten().filter(|name| name != "unknown");
    name.map_or(format!("map entry {entry}"), |name| format!("'{name}'"))
}
