//! `print<ferrite-scops>`: the model of every SCoP, profitable or not.

use super::detect::Region;
use super::machine::Machine;
use super::model::Scop;
use super::rejection::{Rejection, Result};
use super::walk::{Visitor, walk};
use super::{limits, report};
use crate::llvm::{Analyses, Loop, LoopForest};

struct Printer<'p> {
    analyses: Analyses,
    forest: &'p LoopForest,
    text: String,
}

pub fn scops(analyses: Analyses) -> String {
    let forest = analyses.loops();
    let mut printer = Printer { analyses, forest: &forest, text: String::new() };
    walk(&forest, None, &mut printer);
    printer.text
}

impl Visitor for Printer<'_> {
    fn wants(&mut self, _: Loop) -> bool {
        true
    }

    fn visit(&mut self, region: &Region) -> Result<()> {
        Machine::of(self.analyses)?;
        let context = limits::context_for(region);
        let scop = Scop::build(&context, self.analyses, self.forest, region)?;
        self.text +=
            &format!("SCoP in {}\n{scop}", report::place(self.analyses, region.first().source));
        Ok(())
    }

    fn rejected(&mut self, source: Loop, why: &Rejection) {
        self.text +=
            &format!("No SCoP in {}: {}\n", report::place(self.analyses, source), why.reason);
    }
}
