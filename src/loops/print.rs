//! `print<ferrite-scops>` and `print<ferrite-forwarding>`: every SCoP, profitable or not.

use std::fmt::{self, Display, Formatter};

use super::frontend::{Forwarded, Model, Purpose};
use super::report;
use super::survey::{Finding, survey};
use crate::llvm::Analyses;
use crate::options::Options;

struct Forwarding<'f>(&'f Model<'f>);

pub fn scops(analyses: Analyses, options: &Options, purpose: Purpose) -> String {
    let place = |source| report::place(analyses, source);
    let mut text = String::new();
    survey(analyses, options, purpose, |finding| {
        text += &match (finding, purpose) {
            (Finding::Scop(region, model), Purpose::Optimize | Purpose::Presume) => {
                format!("SCoP in {}\n{model}", place(region.first().source))
            }
            (Finding::Scop(region, model), Purpose::ShowForwarding) => {
                format!("Forwarding in {}\n{}", place(region.first().source), Forwarding(model))
            }
            (Finding::Rejected(source, why), _) => {
                format!("No SCoP in {}: {}\n", place(source), why.reason)
            }
        }
    });
    text
}

impl Display for Forwarding<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let counts = || self.0.uses.iter().flatten().map(|&(_, forwarded)| forwarded);
        let all = counts().fold(Forwarded::default(), |sum, each| sum + each);
        writeln!(f, "  instructions copied: {}", all.instructions)?;
        writeln!(f, "  loads copied: {}", all.loads)?;
        writeln!(f, "  stored values reloaded: {}", all.reloads)?;
        writeln!(f, "  read-only accesses copied: {}", all.read_only)?;
        writeln!(f, "  trees forwarded: {}", all.trees)?;
        writeln!(f, "  statements changed: {}", counts().filter(|each| each.trees > 0).count())?;
        self.0.write_statements(f)
    }
}
