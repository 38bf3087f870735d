//! The text of `print<ferrite-scops>`.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::{Model, Risk, Rows, ScalarKind, Storage};
use crate::isl::Set;
use crate::loops::ir::expr::ParameterId;
use crate::loops::ir::{
    Access, AccessKind, ArrayId, Body, Extent, Node, Slice, StatementId, common_depth,
};

fn shown(set: Set) -> String {
    set.text().unwrap_or_else(|_| "(too complex)".into())
}

impl Model<'_> {
    /// `[2, i0, 0, i1, 1]`: the counters, between the ranks among the loops' direct contents.
    fn source_schedule(&self, id: StatementId) -> String {
        let mut ranks = vec![0; self.scop.statements[0].depth() + 1];
        for pair in self.scop.statements[..=id.0].windows(2) {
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
        if array.is_dummy() {
            return Ok(());
        }
        let bytes = self.scop.bytes(access).filter(|_| access.extent != Extent::one());
        let bytes = bytes.map(|bytes| format!(", bytes {} .. {}", bytes.first, bytes.last));
        writeln!(f, "    {kind} {}{}", self.scop.element_text(access), bytes.unwrap_or_default())
    }

    fn write_contexts(&self, f: &mut Formatter) -> fmt::Result {
        let assumptions = &self.assumptions;
        let (known, assumed) =
            (assumptions.known.clone(), assumptions.assumed(assumptions.known.clone()));
        writeln!(f, "  known: {}", shown(known.clone()))?;
        writeln!(f, "  assumed: {}", shown(assumed.clone().gist(known.clone())))?;
        writeln!(
            f,
            "  invalid: {}",
            shown(known.clone().subtract(assumed).gist(known).coalesce())
        )?;
        for (risk, _, values) in &assumptions.invalid {
            writeln!(f, "  assumed {risk}, which fails for {}", shown(values.clone().coalesce()))?;
        }
        for obligation in
            assumptions.polynomial.iter().map(|(each, ..)| each).collect::<BTreeSet<_>>()
        {
            let holds = obligation.holds_for(obligation.expr.clone(), obligation.expr.clone());
            writeln!(f, "  assumed {}: {holds}", obligation.risk)?;
        }
        for group in self.alias_groups() {
            writeln!(f, "  alias group: {}", self.scop.names(&group))?;
            for pair in self.may_overlap.iter().filter(|pair| group.contains(&pair[0])) {
                writeln!(f, "    assumed disjoint: {}", self.scop.names(pair))?;
            }
        }
        Ok(())
    }

    /// The arrays that run-time checks connect, directly or not.
    pub fn alias_groups(&self) -> Vec<Vec<ArrayId>> {
        let mut groups: Vec<Vec<ArrayId>> = Vec::new();
        for pair in &self.may_overlap {
            let joined =
                groups.extract_if(.., |group| pair.iter().any(|array| group.contains(array)));
            let mut group: Vec<ArrayId> = joined.flatten().chain(*pair).collect();
            group.sort();
            group.dedup();
            groups.push(group);
        }
        groups
    }

    fn write_preloads(&self, f: &mut Formatter) -> fmt::Result {
        for preload in &self.preloads {
            let what =
                if preload.span.is_some() { "invariant load" } else { "invariant operation" };
            writeln!(
                f,
                "  {what} {}: {}, class of {}",
                preload.name,
                preload.members[0].ty(),
                preload.members.len()
            )?;
            writeln!(f, "    preloaded if {}", preload.runs)?;
            if preload.is_safe != true.into() {
                writeln!(f, "    assumed to be reached: {}", preload.is_safe)?;
            }
            if !preload.overwritten_by.is_empty() {
                writeln!(
                    f,
                    "    assumed not overwritten through {}",
                    self.scop.names(&preload.overwritten_by)
                )?;
            }
        }
        Ok(())
    }

    fn write_arrays(&self, f: &mut Formatter) -> fmt::Result {
        let is_spill = |&id: &ArrayId| {
            let stores = &self.scop.statement(self.scop.users(id)[0]).body.stores;
            stores.iter().any(|store| store.is_spill && store.write.array == id)
        };
        for array in self.scop.array_ids().filter(|id| !is_spill(id)).map(|id| self.array(id)) {
            match &array.storage {
                Storage::Memory { strides, rows, .. } => {
                    let rows = match rows {
                        Rows::None => "",
                        Rows::Table => "rows from a table, ",
                        Rows::Cycle(_) => "swapped pointers, ",
                    };
                    let strides: String = strides.iter().map(|s| format!("[{s}]")).collect();
                    writeln!(f, "  array {}: {rows}strides {strides}", array.name)?;
                }
                Storage::Scalar { kind, ty, .. } => {
                    let kind = match kind {
                        ScalarKind::Value => "value",
                        ScalarKind::Phi => "phi",
                        ScalarKind::ExitPhi => "exit phi",
                        ScalarKind::ReadOnly(_) => "read-only scalar",
                        ScalarKind::Dummy => continue,
                    };
                    writeln!(f, "  {kind} {}: {ty}", array.name)?;
                }
                Storage::Errno { .. } | Storage::Elsewhere => {}
            }
        }
        Ok(())
    }

    pub fn write_statements(&self, f: &mut Formatter) -> fmt::Result {
        for (id, uses) in self.scop.statement_ids().zip(&self.uses) {
            let statement = self.scop.statement(id);
            let bodies: Vec<Body> = Slice::whole(&self.scop, id)
                .stores
                .iter()
                .map(|&at| statement.body.select(&[at], &[]))
                .collect();
            let subregion = |body: &Body| {
                body.nodes.iter().find_map(|node| match node {
                    Node::Subregion(operation, _) => {
                        Some(self.bindings.subregion(operation.handle))
                    }
                    _ => None,
                })
            };
            let kind = match subregion(&statement.body) {
                Some(_) => "region statement",
                None if statement.body.stores.iter().any(|store| store.guard.is_some()) => {
                    "guarded statement"
                }
                None => "statement",
            };
            writeln!(f, "  {kind} {id}")?;
            writeln!(f, "    domain {}", statement.domain_text())?;
            writeln!(f, "    schedule {}", self.source_schedule(id))?;
            for (body, (uses, _)) in bodies.iter().zip(uses) {
                body.all_accesses().try_for_each(|access| self.write_access(f, access))?;
                for phi in subregion(body).iter().flat_map(|enclosed| enclosed.merged_phis()) {
                    writeln!(f, "    must-write phi {}", phi.value().label())?;
                }
                for each in uses {
                    writeln!(f, "    uses {}: {}", each.value.label(), each.kind)?;
                }
            }
        }
        Ok(())
    }
}

impl Display for Model<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let module = self.loops[0].header().function().module();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let name =
                self.parameter_name(ParameterId(index)).unwrap_or_else(|| "(unnamed)".into());
            writeln!(f, "  parameter p{index}: {} {name}", parameter.ty(module))?;
        }
        self.write_contexts(f)?;
        self.write_preloads(f)?;
        self.write_arrays(f)?;
        self.write_statements(f)
    }
}

impl Display for Risk {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Strided => "that a descriptor's array is contiguous",
            Self::Unequal => "that swapped integers are equal",
            Self::Wraps => "that an integer does not wrap",
            Self::NeverEnds => "that a loop ends",
            Self::Error => "that an error block does not run",
        })
    }
}
