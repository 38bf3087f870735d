//! Groups the region's accesses into arrays, by their base pointers.

mod aliases;
mod delinearization;
mod layout;
mod members;
mod rows;

pub use delinearization::take_multiple;

use std::collections::HashMap;

use super::domains::BlockDomains;
use super::evolution::{Evolution, agreed};
use super::obligation::Given;
use super::{Access, AccessKind, Array, ArrayId, Extent, Location, Rows, Storage};
use crate::llvm::{Analyses, Instruction, Opcode, Value};
use crate::loops::detect::Region;
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Rejection, Result};
use members::{Describer, Member, Target};

#[derive(Default)]
pub struct Memory {
    pub arrays: Vec<Array>,
    /// The instructions that can run and write, in source order.
    pub writers: Vec<Instruction>,
    /// The pairs of arrays whose ranges must be compared at run time.
    pub may_overlap: Vec<[ArrayId; 2]>,
    /// For each rotation, whether other writes may reach its cells.
    pub is_disturbed: Vec<bool>,
    /// The arrays that have the cells of rotations.
    pub cells: Vec<ArrayId>,
    /// The arrays whose first subscript chooses a table among those that a loop swaps, and whose
    /// second is the entry. `swaps` leaves no access to one.
    pub swapped_tables: Vec<ArrayId>,
    pub imprecision: Option<Rejection>,
    /// For each array.
    writes: Vec<Vec<(Instruction, Access)>>,
    /// A load that cannot be modelled matters only if its value is needed.
    accesses: HashMap<Instruction, Result<Vec<Given<Access>>>>,
}

impl Memory {
    pub fn build<'c>(
        analyses: Analyses,
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        domains: &BlockDomains<'c>,
        region: &Region,
    ) -> Result<Self> {
        let (mut memory, mut members) = (Self::default(), Vec::new());
        for block in region.blocks() {
            let place = &domains.blocks[&block];
            if place.domain.is_empty()? {
                continue;
            }
            let is_variant = |each: &Instruction| !evolution.invariants.is_invariant(each.value());
            for instruction in block.instructions().filter(is_variant) {
                let depth = place.loops.len();
                match (Describer { analyses, evolution, instruction, depth }).members() {
                    Ok(found) => {
                        memory
                            .writers
                            .extend(found.iter().any(Member::writes).then_some(instruction));
                        members.extend(found);
                    }
                    Err(why) if instruction.opcode() != Opcode::Load => return Err(why),
                    Err(why) => drop(memory.accesses.insert(instruction, Err(why))),
                }
            }
        }
        members.extend(aliases::spills(analyses, &members));
        rows::check(domains, &members)?;
        memory.is_disturbed =
            evolution.rotations().iter().map(|each| rows::is_disturbed(each, &members)).collect();

        let mut targets: Vec<Target> = Vec::new();
        for member in &members {
            if !targets.contains(&member.target) {
                targets.push(member.target);
            }
        }
        let pairs = aliases::overlaps(analyses, &targets, &members);
        memory.may_overlap = pairs.into_iter().map(|pair| pair.map(ArrayId)).collect();
        for (index, target) in targets.into_iter().enumerate() {
            let mut cells = evolution.rotations().iter().flat_map(|rotation| &rotation.bytes);
            if cells.any(|cell| target == Target::Base(cell.base)) {
                memory.cells.push(ArrayId(index));
            }
            if let Target::SwappedRows(_) = target {
                memory.swapped_tables.push(ArrayId(index));
            }
            let own: Vec<Member> =
                members.extract_if(.., |member| member.target == target).collect();
            memory.add_array(analyses, evolution, polyhedra, domains, own)?;
        }
        Ok(memory)
    }

    /// None for an instruction that never runs.
    pub fn accesses(&self, instruction: Instruction) -> Result<&[Given<Access>]> {
        match self.accesses.get(&instruction) {
            Some(accesses) => accesses.as_deref().map_err(Rejection::clone),
            None => Ok(&[]),
        }
    }

    /// The access of a load or a store whose subscripts say all about it.
    pub fn element(&self, instruction: Instruction) -> Option<Given<Access>> {
        let [only] = self.accesses(instruction).ok()? else { return None };
        let is_exact = matches!(only.value.extent, Extent::Elements(_));
        (is_exact && instruction.accessed().is_some()).then(|| only.clone())
    }

    pub fn writes_to(&self, array: ArrayId) -> &[(Instruction, Access)] {
        &self.writes[array.0]
    }

    /// Each write, with its instruction.
    pub fn writes(&self) -> impl Iterator<Item = (Instruction, &Given<Access>)> {
        self.writers.iter().flat_map(|&writer| {
            let accesses = self.accesses(writer).unwrap_or_default().iter();
            accesses.filter(|access| access.value.writes()).map(move |write| (writer, write))
        })
    }

    fn add_array<'c>(
        &mut self,
        analyses: Analyses,
        evolution: &Evolution,
        polyhedra: &Polyhedra<'c>,
        domains: &BlockDomains<'c>,
        members: Vec<Member>,
    ) -> Result<()> {
        let mut layouts = vec![(Vec::new(), Extent::Whole); members.len()];
        let mut in_memory = |base, rows: Rows| {
            let layout = layout::of(polyhedra, evolution, domains, &members)?;
            layouts = layout.accesses;
            let name = name_of(base, members[0].instruction)
                + if rows == Rows::Table { "[..]" } else { "" };
            Result::Ok((name, Storage::Memory { base, strides: layout.strides, rows }))
        };
        let (name, storage) = match members[0].target {
            Target::Base(base) => in_memory(base, Rows::None)?,
            Target::Rows(table) => in_memory(table, Rows::Table)?,
            Target::Swapped(phi) | Target::SwappedRows(phi) => {
                let (_, pointers) = evolution.cycle(phi).expect("the phi is swapped");
                in_memory(pointers[0], Rows::Cycle(pointers))?
            }
            Target::Errno => {
                let codes = members.iter().map(|member| member.error_code(analyses));
                ("errno".into(), Storage::Errno { commutes: agreed(codes).flatten().is_some() })
            }
            Target::Elsewhere => ("(other memory)".into(), Storage::Elsewhere),
        };
        let (array, is_written) = (ArrayId(self.arrays.len()), members.iter().any(Member::writes));

        self.writes.push(Vec::new());
        for (member, (subscripts, extent)) in members.into_iter().zip(layouts) {
            let is_mixed = is_written && extent != Extent::one() && !member.is_taken_apart();
            let Member { instruction, mut kind, ty, range, .. } = member;
            let is_typed = instruction.accessed().is_some();
            let cause = match (&extent, is_typed) {
                (Extent::Elements(_), false) => None,
                (Extent::Elements(_), true) => {
                    is_mixed.then(|| Reason::MixedElements(name.clone()))
                }
                (_, true) => is_written.then_some(Reason::NonAffineSubscript),
                (_, false) => is_written.then(|| Reason::Call(instruction.callee_description())),
            };
            self.imprecision = self.imprecision.take().or(cause.map(|cause| cause.at(instruction)));
            if kind == AccessKind::MustWrite && matches!(extent, Extent::Bytes { .. }) {
                kind = AccessKind::MayWrite;
            }
            let location =
                Location::Memory { alignment: if is_typed { instruction.alignment() } else { 1 } };
            let value =
                Access { array, kind, subscripts, extent, only_if: Vec::new(), ty, location };
            self.writes[array.0].extend(value.writes().then(|| (instruction, value.clone())));
            let obligations = range.map(|range| range.obligations).unwrap_or_default();
            if let Ok(accesses) = self.accesses.entry(instruction).or_insert(Ok(Vec::new())) {
                accesses.push(Given { value, obligations });
            }
        }
        self.arrays.push(Array { name, storage });
        Ok(())
    }
}

/// The source's name for what a pointer reaches, or else words that let the user find it.
pub fn name_of(base: Value, access: Instruction) -> String {
    let named = base.source_path(access);
    let line = access.place().line();
    named.unwrap_or_else(|| line.map_or("array".into(), |line| format!("array@{line}")))
}
