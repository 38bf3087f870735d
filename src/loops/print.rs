//! `print<ferrite-scops>` and `print<ferrite-forwarding>`: every SCoP, profitable or not.

use std::fmt::{self, Display, Formatter};

use super::budget::Budget;
use super::detect::Region;
use super::machine::Machine;
use super::model::{Forwarded, Purpose, Scop, Task};
use super::rejection::{Rejection, Result};
use super::report;
use super::walk::{Visitor, Walker};
use crate::llvm::{Analyses, Loop};
use crate::options::Options;

struct Printer<'p> {
    task: Task<'p>,
    text: String,
}

struct Forwarding<'f>(&'f Scop<'f>);

pub fn scops(analyses: Analyses, options: &Options, purpose: Purpose) -> String {
    let forest = &analyses.loops();
    let mut printer =
        Printer { task: Task { analyses, forest, options, purpose }, text: String::new() };
    Walker { analyses, forest }.walk(None, &mut printer);
    printer.text
}

impl Display for Forwarding<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let counts = || self.0.statements.iter().map(|statement| statement.forwarded);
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

impl Visitor for Printer<'_> {
    fn wants(&mut self, _: Loop) -> bool {
        true
    }

    fn visit(&mut self, region: &Region) -> Result<()> {
        let Task { analyses, purpose, .. } = self.task;
        Machine::of(analyses)?;
        let context = Budget::new(self.task.forest).context_for(region);
        let (scop, place) =
            (self.task.model(&context, region)?, report::place(analyses, region.first().source));
        self.text += &match purpose {
            Purpose::Optimize => {
                scop.check_feasible()?;
                format!("SCoP in {place}\n{scop}")
            }
            Purpose::ShowForwarding => format!("Forwarding in {place}\n{}", Forwarding(&scop)),
        };
        Ok(())
    }

    fn rejected(&mut self, source: Loop, why: &Rejection) {
        self.text +=
            &format!("No SCoP in {}: {}\n", report::place(self.task.analyses, source), why.reason);
    }
}
