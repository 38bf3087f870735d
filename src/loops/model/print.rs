//! The text of `print<ferrite-scops>`.

use std::ffi::CString;
use std::fmt::{self, Display, Formatter};

use super::{Access, AccessKind, ScalarKind, Scop, Statement, StatementId, Storage, common_depth};
use crate::isl::{Dim, Set};

impl Display for StatementId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "S{}", self.0)
    }
}

fn shown(set: Set) -> String {
    set.text().unwrap_or_else(|_| "(too complex)".into())
}

impl Scop<'_> {
    /// `[2, i0, 0, i1, 1]`: the counters, between the ranks among the loops' direct contents.
    fn source_schedule(&self, id: StatementId) -> String {
        let mut ranks = vec![0; self.statements[0].depth() + 1];
        for pair in self.statements[..=id.0].windows(2) {
            let level = common_depth(&pair[0].loops, &pair[1].loops);
            ranks.truncate(level + 1);
            ranks[level] += 1;
            ranks.resize(pair[1].depth() + 1, 0);
        }
        let inner =
            ranks[1..].iter().enumerate().map(|(depth, rank)| format!(", i{depth}, {rank}"));
        format!("[{}{}]", ranks[0], inner.collect::<String>())
    }

    fn write_access(&self, f: &mut Formatter, access: &Access) -> fmt::Result {
        let array = self.array(access.array);
        let kind = match access.kind {
            AccessKind::Read => "read",
            AccessKind::MustWrite => "must-write",
            AccessKind::MayWrite => "may-write",
        };
        let subscripts: String = access.subscripts.iter().map(|s| format!("[{s}]")).collect();
        writeln!(f, "    {kind} {}{subscripts}", array.name)
    }
}

fn domain_of(statement: &Statement) -> String {
    shown((0..statement.depth()).fold(statement.domain.clone(), |domain, depth| {
        domain.name_dim(Dim::Out, depth, &CString::new(format!("i{depth}")).expect("no NUL"))
    }))
}

impl Display for Scop<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (index, value) in self.parameters.iter().enumerate() {
            let name = value.source_name().unwrap_or_else(|| "(unnamed)".into());
            writeln!(f, "  parameter p{index}: {} {name}", value.ty())?;
        }
        let assumptions = &self.assumptions;
        writeln!(f, "  known: {}", shown(assumptions.known.clone()))?;
        writeln!(
            f,
            "  assumed: {}",
            shown(assumptions.assumed.clone().gist(assumptions.known.clone()))
        )?;
        for (obligation, _) in &assumptions.polynomial {
            writeln!(f, "  assumed not to wrap: {}", obligation.expr)?;
        }
        for [a, b] in &self.may_overlap {
            writeln!(f, "  assumed disjoint: {}, {}", self.array(*a).name, self.array(*b).name)?;
        }
        for array in &self.arrays {
            match &array.storage {
                Storage::Memory { strides, .. } => {
                    let strides: String = strides.iter().map(|s| format!("[{s}]")).collect();
                    writeln!(f, "  array {}: strides {strides}", array.name)?;
                }
                Storage::Scalar { kind, ty, .. } => {
                    let kind = match kind {
                        ScalarKind::Value => "value",
                        ScalarKind::Phi => "phi",
                        ScalarKind::ExitPhi => "exit phi",
                    };
                    writeln!(f, "  {kind} {}: {ty}", array.name)?;
                }
            }
        }
        for id in self.statement_ids() {
            let statement = self.statement(id);
            writeln!(
                f,
                "  {} {id}",
                if statement.guard.is_some() { "guarded statement" } else { "statement" }
            )?;
            writeln!(f, "    domain {}", domain_of(statement))?;
            writeln!(f, "    schedule {}", self.source_schedule(id))?;
            statement.accesses().try_for_each(|access| self.write_access(f, access))?;
        }
        Ok(())
    }
}
