//! Decides which transfers of a function are split, and where their issues and waits go.

use std::collections::{HashMap, HashSet};

use super::host::Host;
use super::libomptarget::OffloadKind;
use super::map_type::ALWAYS;
use super::offload::{self, Entry, Offload};
use super::rejection::{Cause, TransferRejection};
use super::rise::Rise;
use super::sink::{Sinker, Window};
use super::split::Split;
use super::{eligibility, report};
use crate::llvm::{Analyses, Instruction};
use crate::options::Options;

pub struct SplitPlan {
    pub analyses: Analyses,
    /// A transfer comes before those that it dominates, but a launch's download before its upload.
    pub splits: Vec<Split>,
}

impl SplitPlan {
    pub fn of(analyses: Analyses, options: &Options) -> Self {
        let host = Host::new(analyses, options.force);
        let offloads = issuable(&host);
        let data_calls = offloads.iter().filter(|offload| offload.kind != OffloadKind::Launch);
        let calls: HashSet<Instruction> = data_calls.clone().map(|offload| offload.call).collect();
        let downloads = Vec::from_iter(offloads.iter().filter_map(Offload::download_of_launch));
        let sinker = Sinker::new(&host, &calls);
        let mut windows: HashMap<Instruction, Window> = data_calls
            .chain(&downloads)
            .map(|offload| (offload.call, sinker.window(offload)))
            .collect();
        let mut rises = HashMap::new();
        for offload in &offloads {
            rises.insert(offload.call, Rise::of(&host, offload, &rises));
        }

        let is_large = |offload: &Offload| options.force || !offload.is_surely_small();
        let leads = |offload: &&Offload| {
            windows.get(&offload.call).is_some_and(|window| {
                is_large(offload)
                    && (options.force && !offload.is_download_of_launch()
                        || !window.work.is_empty())
            })
        };
        let sinking = with_followers(
            offloads
                .iter()
                .filter(|each| each.kind != OffloadKind::Launch)
                .chain(&downloads)
                .filter(leads)
                .map(|offload| offload.call)
                .collect(),
            &windows,
        );

        // A later transfer decides which attempts of an earlier one it needs.
        let (mut splits, mut misses, mut needed) = (Vec::new(), Vec::new(), HashSet::new());
        for original in offloads.iter().rev() {
            let call = original.call;
            let Rise { offload, mut attempts, stop: above } =
                rises.remove(&call).expect("each has a rise");
            let sure = attempts.iter().rposition(|attempt| {
                attempt.formula.ranges.is_empty() && attempt.conditions.is_empty()
            });
            let mut positions = 0..;
            attempts.retain(|attempt| {
                let is_superseded = positions.next() < sure;
                is_large(&offload) && !is_superseded || needed.contains(&(call, attempt.before))
            });
            needed.extend(attempts.iter().flat_map(|attempt| {
                attempt.overtaken.iter().map(|&other| (other, attempt.before))
            }));

            let (window, sinks) =
                (windows.remove(&call).unwrap_or_default(), sinking.contains(&call));
            let (download, window, sinks) = match original.download_of_launch() {
                Some(offload) => {
                    let above = Cause::Launch.at(call);
                    (
                        sinks.then(|| Split {
                            offload,
                            attempts: Vec::new(),
                            above,
                            window,
                            sinks,
                        }),
                        Window::default(),
                        false,
                    )
                }
                None => (None, window, sinks),
            };
            let below = window.waits.first().map(|(_, stop)| stop.clone());
            if sinks || !attempts.is_empty() {
                let window = if sinks { window } else { Window::closed(&offload, below) };
                splits.push(Split { offload, attempts, above, window, sinks });
            } else if is_large(original) {
                misses.push((original, TransferRejection::NoWork { above, below }));
            } else if original.copies().next().is_some() {
                misses.push((original, TransferRejection::Small));
            }
            splits.extend(download);
        }
        misses
            .iter()
            .rev()
            .for_each(|(offload, why)| report::missed(offload.call, offload.noun(), why));
        splits.reverse();
        Self { analyses, splits }
    }
}

/// The calls that another thread could make, each after those that dominate it.
fn issuable(host: &Host) -> Vec<Offload> {
    let mut offloads = Vec::new();
    for (call, recovered) in offload::recover_all(host) {
        match recovered.and_then(|offload| eligibility::check(host, &offload).map(|()| offload)) {
            _ if eligibility::manages(call) => {}
            Ok(offload)
                if offload.kind == OffloadKind::Launch
                    && offload.entries.iter().any(|entry| entry.ty.has(ALWAYS)) =>
            {
                let says_always =
                    |entry: &Entry| entry.ty.has(ALWAYS) && !offload.is_descriptor(entry);
                let why = match offload.entries.iter().any(says_always) {
                    true => TransferRejection::Always,
                    false => TransferRejection::Descriptor,
                };
                report::missed(call, "transfer", &why)
            }
            Ok(offload) => offloads.push(offload.without_idle_attachments(host)),
            Err(why) => report::missed(call, "transfer", &why),
        }
    }
    offloads.sort_by_cached_key(|offload| host.analyses.dominators(offload.call.block()).count());
    offloads
}

/// Adds the transfers inside each window. They must be issued too, or they would overtake the one
/// in flight.
fn with_followers(
    mut pending: Vec<Instruction>,
    windows: &HashMap<Instruction, Window>,
) -> HashSet<Instruction> {
    let mut all = HashSet::new();
    while let Some(call) = pending.pop() {
        if all.insert(call) {
            pending.extend(&windows[&call].followers);
        }
    }
    all
}
