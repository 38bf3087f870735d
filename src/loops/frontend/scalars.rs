//! Gives a scalar to each value that cannot be forwarded, and queues the assignments that write it.
//!
//! A phi is a scalar that is written on its incoming edges. Each such write is followed at once by
//! the phi, so the scalar always holds the phi's current value, and any use can read it.

use super::assumptions::Obligations;
use super::domains::{BlockDomain, BlockDomains};
use super::evolution::Evolution;
use super::memory::Memory;
use super::pending::{Pending, Phi, Scalar, Source};
use super::subregions::common_value;
use super::{
    Access, AccessKind, Array, ArrayId, Enclosed, Extent, Location, ScalarKind, Storage, Task,
    value_type,
};
use crate::llvm::{Instruction, Type};
use crate::loops::detect::{Region, Subregion};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

pub struct AssignmentBuilder<'a, 'c> {
    pub task: Task<'a>,
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    pub domains: &'a BlockDomains<'c>,
    pub memory: &'a Memory,
    pub obligations: &'a mut Obligations<'c>,
    pub enclosed: Vec<Rc<Enclosed>>,
    /// The operations that were copied so far, and those that are saved to keep that in bounds.
    pub copies: usize,
    pub cuts: HashSet<Instruction>,
    pub region: &'a Region,
    names: HashSet<String>,
    pub arrays: Vec<Array>,
    pub scalars: HashMap<Scalar, ArrayId>,
    pub pending: VecDeque<Pending<'c>>,
}

impl<'a, 'c> AssignmentBuilder<'a, 'c> {
    pub fn new(
        task: Task<'a>,
        polyhedra: &'a Polyhedra<'c>,
        evolution: &'a Evolution<'a>,
        domains: &'a BlockDomains<'c>,
        memory: &'a Memory,
        region: &'a Region,
        obligations: &'a mut Obligations<'c>,
    ) -> Self {
        let enclose = |(subregion, _): &(Rc<Subregion>, _)| {
            Rc::new(Enclosed::of(task.analyses, evolution.invariants, subregion.clone()))
        };
        Self {
            task,
            polyhedra,
            evolution,
            domains,
            memory,
            obligations,
            region,
            enclosed: domains.subregions.iter().map(enclose).collect(),
            copies: 0,
            cuts: HashSet::new(),
            names: memory.arrays.iter().map(|array| array.name.clone()).collect(),
            arrays: memory.arrays.clone(),
            scalars: HashMap::new(),
            pending: VecDeque::new(),
        }
    }

    /// A read of a scalar. The first one queues the statements that write it.
    pub fn scalar(&mut self, scalar: Scalar) -> Result<Access> {
        let (name, kind, ty) = self.describe(scalar);
        if !self.scalars.contains_key(&scalar) {
            let mut name = name.unwrap_or_else(|| format!("scalar{}", self.scalars.len()));
            while !self.names.insert(name.clone()) {
                name.push('\'');
            }
            self.scalars.insert(scalar, ArrayId(self.arrays.len()));
            self.arrays.push(Array { name, storage: Storage::Scalar { kind, ty, private: 0 } });
            let writes = self.writes_of(scalar)?;
            self.pending.extend(writes);
        }
        let (array, kind) = (self.scalars[&scalar], AccessKind::Read);
        Ok(Access {
            array,
            kind,
            subscripts: Vec::new(),
            extent: Extent::one(),
            only_if: Vec::new(),
            ty,
            location: Location::Scalar,
        })
    }

    fn describe(&self, scalar: Scalar) -> (Option<String>, ScalarKind, Type) {
        let (of, kind) = match scalar {
            Scalar::ReadOnly(value) => {
                return (value.source_name(), ScalarKind::ReadOnly(value), value.ty());
            }
            Scalar::Test(branch, _) => return (None, ScalarKind::Dummy, branch.operand(0).ty()),
            Scalar::Outputs(index) => {
                let Enclosed { outputs, ty, .. } = &*self.enclosed[index];
                let kind = if outputs.is_empty() { ScalarKind::Dummy } else { ScalarKind::Value };
                return (Some(format!("region{index}")), kind, *ty);
            }
            Scalar::Phi(phi) | Scalar::Next(phi, _) => {
                let kind = match scalar {
                    Scalar::Next(..) => ScalarKind::Value,
                    _ if self.evolution.invariants.contains(phi.of.block()) => ScalarKind::Phi,
                    _ => ScalarKind::ExitPhi,
                };
                let ty = phi.field.map_or(phi.of.ty(), |field| phi.of.ty().field(field));
                return (phi.of.value().source_name(), kind, ty);
            }
            Scalar::Saved(of) if of.ty().is_void() => (of, ScalarKind::Dummy),
            Scalar::Saved(of) | Scalar::Last(of, _) | Scalar::Result(of) => (of, ScalarKind::Value),
        };
        (of.value().source_name(), kind, value_type(of))
    }

    fn writes_of(&self, scalar: Scalar) -> Result<Vec<Pending<'c>>> {
        let (domains, own) = (self.domains, |of: Instruction| Source::Value(of.value()));
        Ok(match scalar {
            Scalar::Phi(phi) => self.phi_writes(phi)?,
            Scalar::Saved(of) => vec![Pending::at(domains, of, own(of), Some(scalar))],
            Scalar::Last(of, ended) => {
                let end = &domains.ends[ended.0];
                let edges = end.exiting.iter().map(|&from| &domains.edges[&(from, end.exit)]);
                edges.map(|edge| Pending::on(edge, of, own(of), scalar)).collect()
            }
            Scalar::Test(branch, _) => {
                let test = branch.branch_condition().expect("it has two targets");
                vec![Pending::at(domains, branch, Source::Value(test), Some(scalar))]
            }
            Scalar::Next(..) | Scalar::ReadOnly(_) => Vec::new(),
            Scalar::Result(of) => {
                let end = BlockDomain {
                    position: usize::MAX,
                    block: self.region.exit(),
                    ..domains.before.clone()
                };
                vec![Pending::on(&end, of, own(of), scalar)]
            }
            Scalar::Outputs(index) => {
                let origin = self.enclosed[index].subregion.blocks[0].terminator();
                vec![Pending::at(domains, origin, Source::Subregion(index), Some(scalar))]
            }
        })
    }

    fn phi_writes(&self, part: Phi) -> Result<Vec<Pending<'c>>> {
        let (phi, block, domains) = (part.of, part.of.block(), self.domains);
        let write = |place, source| Pending::on(place, phi, source, Scalar::Phi(part));
        let common = |sources: &[_]| common_value(phi, sources).map(Source::Value);
        let mut writes = Vec::new();
        let mut edges = block.predecessors();
        if block == self.region.entry() {
            let several =
                || Reason::UnsupportedInstruction("a phi with several start values".into()).at(phi);
            writes
                .push(write(&domains.before, common(&self.region.entering()).ok_or_else(several)?));
        }
        // A write that is the same on all exits of a loop does not belong inside that loop.
        for end in domains.ends.iter().filter(|end| end.exit == block) {
            if let Some(source) = common(&end.exiting) {
                writes.push(Pending {
                    blocks: end.exiting.clone(),
                    leaves_to: Some(block),
                    ..write(&end.after, source)
                });
                edges.retain(|from| !end.exiting.contains(from));
            }
        }
        for (index, (subregion, after)) in domains.subregions.iter().enumerate() {
            if subregion.exit == block {
                writes.push(write(
                    after,
                    common(&subregion.exiting).unwrap_or(Source::Merged(index, phi)),
                ));
            }
        }
        for from in edges {
            let (edge, value) = (domains.edges.get(&(from, block)), phi.incoming_from(from));
            writes.extend(edge.zip(value).map(|(edge, value)| write(edge, Source::Value(value))));
        }
        Ok(writes)
    }
}
