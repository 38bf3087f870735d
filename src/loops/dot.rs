//! `dot-ferrite-scops`: a function's control flow for Graphviz, with a frame around each SCoP.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::frontend::Purpose;
use super::report;
use super::survey::{Finding, survey};
use crate::llvm::{Analyses, Block};
use crate::options::Options;

/// Bytes of a function's name in its file's. File systems allow 255 in all.
const NAME_BYTES: usize = 200;

pub fn write(analyses: Analyses, options: &Options) {
    let path = file_name(&analyses.function.name());
    eprintln!("Writing '{path}'...");
    if let Err(error) = std::fs::write(&path, graph(analyses, options)) {
        analyses.function.module().warn(&format!("ferrite: cannot write '{path}': {error}"));
    }
}

fn file_name(function: &str) -> String {
    let is_plain = |c: &char| c.is_ascii_alphanumeric() || "_.$-".contains(*c);
    let mut name: String = function.chars().filter(is_plain).take(NAME_BYTES).collect();
    if name != function {
        let mut hasher = DefaultHasher::new();
        function.hash(&mut hasher);
        name += &format!("-{:016x}", hasher.finish());
    }
    format!("ferrite-scops.{name}.dot")
}

fn graph(analyses: Analyses, options: &Options) -> String {
    let blocks = analyses.function.blocks();
    let numbers: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let node = |block: &Block| format!("b{}", numbers[block]);
    let (mut frames, mut refusals) = (Vec::new(), HashMap::new());
    survey(analyses, options, Purpose::Optimize, |finding| match finding {
        Finding::Scop(region, _) => {
            let title = format!("SCoP in {}", report::place(analyses, region.first().source));
            frames.push(format!(
                "subgraph cluster_{} {{ label={}; style=filled; fillcolor=palegreen; {} }}",
                frames.len(),
                quoted(&title),
                region.blocks().iter().map(node).collect::<Vec<_>>().join("; ")
            ));
        }
        Finding::Rejected(source, why) => {
            refusals.insert(source.header(), format!("No SCoP: {}\n", why.reason));
        }
    });

    let mut lines =
        vec!["node [shape=box, fontname=monospace, style=filled, fillcolor=white]".into()];
    for block in &blocks {
        let (refusal, color) =
            refusals.get(block).map_or(("", "white"), |refusal| (refusal, "mistyrose"));
        let label = quoted(&format!("{refusal}{}", block.value().to_string().trim_start()));
        lines.push(format!("{} [label={label}, fillcolor={color}]", node(block)));
        lines
            .extend(block.successors().iter().map(|to| format!("{} -> {}", node(block), node(to))));
    }
    lines.extend(frames);
    format!("digraph {} {{\n  {}\n}}\n", quoted(&analyses.function.name()), lines.join("\n  "))
}

/// Lines are set flush left.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\l"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_and_long_names_get_distinct_plain_files() {
        assert_eq!(file_name("_Z4gemmi"), "ferrite-scops._Z4gemmi.dot");
        let long = "x".repeat(400);
        let files = ["a/b", "ab", "a b", &long, &format!("{long}y")].map(file_name);
        assert!(files.iter().all(|file| file.len() < 255 && !file.contains(['/', ' '])));
        assert_eq!(files.iter().collect::<std::collections::HashSet<_>>().len(), files.len());
    }
}
