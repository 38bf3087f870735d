//! `print<ferrite-transfers>`: the offload arrays of each call, and the stores that fill them.

use super::host::{Host, ReachingValues};
use super::offload::{self, Offload};

use crate::llvm::Analyses;

pub fn offloads(analyses: Analyses) -> String {
    let mut text = String::new();
    for (call, recovered) in offload::recover_all(&Host::new(analyses, false)) {
        text += &format!("{} in {}", call.mnemonic(), call.place().label());
        text += &recovered.map_or_else(|why| format!(": {why}\n"), |offload| entries(&offload));
    }
    text
}

fn entries(offload: &Offload) -> String {
    let mut text = format!(", device {}\n", offload.device.as_operand());
    for (index, entry) in offload.entries.iter().enumerate() {
        text += &format!("  entry {index}: {}\n", entry.ty);
        for (name, contents) in
            [("base", &entry.base), ("pointer", &entry.pointer), ("size", &entry.size)]
        {
            text += &cell(name, contents);
        }
    }
    text
}

fn cell(name: &str, contents: &ReachingValues) -> String {
    let values: Vec<String> = contents.values.iter().map(|value| value.as_operand()).collect();
    let stores = contents
        .stores
        .iter()
        .map(|store| format!("      from {}\n", store.value().to_string().trim()));
    let values = if values.is_empty() { "unknown".into() } else { values.join(" or ") };
    format!("    {name} {values}\n{}", stores.collect::<String>())
}
