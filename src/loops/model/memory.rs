//! Groups the region's loads and stores into arrays, by their base pointers.

use std::collections::HashMap;

use super::domains::Places;
use super::evolution::{Address, BadAddress, Evolution, Given};
use super::shapes::Shape;
use super::{Access, AccessKind, Array, ArrayId, Invariants, Statement, Storage};
use crate::isl::Set;
use crate::llvm::{Analyses, Instruction, Opcode, Value};
use crate::loops::detect::Region;
use crate::loops::expr::Expr;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

pub struct Memory {
    pub arrays: Vec<Array>,
    /// The stores that can run, in source order.
    pub stores: Vec<Instruction>,
    /// A load that cannot be modelled matters only if its value is needed.
    accesses: HashMap<Instruction, Result<Given<Access>>>,
}

type Member = (Instruction, Given<Expr>);

impl Memory {
    pub fn build<'c>(
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        places: &Places<'c>,
        region: &Region,
    ) -> Result<Self> {
        let mut memory = Self { arrays: Vec::new(), stores: Vec::new(), accesses: HashMap::new() };
        let mut groups: Vec<(Value, Vec<Member>)> = Vec::new();
        for block in region.blocks() {
            if places.blocks[&block].domain.is_empty()? {
                continue;
            }
            for instruction in block.instructions() {
                let Some((pointer, _)) = instruction.accessed() else { continue };
                let is_store = instruction.opcode() == Opcode::Store;
                if is_store {
                    memory.stores.push(instruction);
                } else if evolution.invariants.is_invariant(instruction.value()) {
                    continue;
                }
                match describe(evolution, instruction, pointer) {
                    Ok(Address { base, offset }) => {
                        match groups.iter_mut().find(|(known, _)| *known == base) {
                            Some((_, members)) => members.push((instruction, offset)),
                            None => groups.push((base, vec![(instruction, offset)])),
                        }
                    }
                    Err(rejection) if is_store => return Err(rejection),
                    Err(rejection) => drop(memory.accesses.insert(instruction, Err(rejection))),
                }
            }
        }
        for (base, members) in groups {
            memory.add_array(polyhedra, evolution.invariants, places, base, members)?;
        }
        Ok(memory)
    }

    /// `None` for an instruction that never runs.
    pub fn access(&self, instruction: Instruction) -> Result<Option<Given<Access>>> {
        self.accesses.get(&instruction).cloned().transpose()
    }

    fn add_array<'c>(
        &mut self,
        polyhedra: &Polyhedra<'c>,
        invariants: &Invariants,
        places: &Places<'c>,
        base: Value,
        members: Vec<Member>,
    ) -> Result<()> {
        let (array, name) = (ArrayId(self.arrays.len()), name_of(base, members[0].0));
        let type_of = |instruction: Instruction| instruction.accessed().expect("an access").1;
        let size_of = |(instruction, _): &Member| {
            i128::from(invariants.module().size_of(type_of(*instruction)))
        };
        let element = size_of(&members[0]).max(1);
        let offsets: Vec<Expr> = members.iter().map(|(_, offset)| offset.value.clone()).collect();

        let shape =
            match members.iter().find(|(instruction, _)| instruction.opcode() == Opcode::Store) {
                // Only the range of its addresses matters, so a read-only array may be a row of bytes.
                None => Shape::guess(&offsets, element, true)
                    .or_else(|| Shape::guess(&offsets, 1, false))
                    .expect("bytes divide all"),
                Some(&(store, _)) => {
                    let domains: Vec<&Set> =
                        members.iter().map(|(i, _)| &places.of(*i).domain).collect();
                    let is_uniform = members.iter().all(|member| size_of(member) == element);
                    let shape = if is_uniform {
                        written_shape(polyhedra, &offsets, element, &domains, store)?
                    } else {
                        None
                    };
                    shape.ok_or_else(|| Reason::MixedElements(name.clone()).at(store))?
                }
            };
        for ((instruction, offset), subscripts) in members.into_iter().zip(shape.subscripts) {
            let kind = match instruction.opcode() {
                Opcode::Load => AccessKind::Read,
                _ => AccessKind::MustWrite,
            };
            let access = Access {
                array,
                kind,
                subscripts,
                ty: type_of(instruction),
                alignment: Some(instruction.alignment()),
            };
            self.accesses
                .insert(instruction, Ok(Given { value: access, obligations: offset.obligations }));
        }
        self.arrays.push(Array { name, storage: Storage::Memory { base, strides: shape.strides } });
        Ok(())
    }
}

fn describe(evolution: &Evolution, access: Instruction, pointer: Value) -> Result<Address> {
    if pointer.ty().address_space() != Some(0) {
        return Err(
            Reason::UnsupportedInstruction("an access to another address space".into()).at(access)
        );
    }
    let address = evolution.address(pointer, access.block()).map_err(|problem| match problem {
        BadAddress::Base => Reason::VariantBase.at(access),
        BadAddress::Offset => Reason::NonAffineSubscript.at(access),
    })?;
    if address.offset.value.split().1.values().all(Expr::is_affine) {
        return Ok(address);
    }
    Err(Reason::NonAffineSubscript.at(access))
}

fn written_shape<'c>(
    polyhedra: &Polyhedra<'c>,
    offsets: &[Expr],
    element: i128,
    domains: &[&Set<'c>],
    store: Instruction,
) -> Result<Option<Shape>> {
    for with_constant_rows in [true, false] {
        let Some(mut shape) = Shape::guess(offsets, element, with_constant_rows) else { continue };
        if !shape.subscripts.iter().flatten().all(Expr::is_affine) {
            return Err(Reason::NonAffineSubscript.at(store));
        }
        shape.normalize(polyhedra, domains)?;
        if !shape.overruns_a_row(polyhedra, domains)? {
            return Ok(Some(shape));
        }
    }
    Ok(None)
}

/// The source's name for an array, or else words that let the user find it.
fn name_of(base: Value, access: Instruction) -> String {
    let arguments = access.block().function().parameters();
    let position = arguments.iter().position(|&argument| argument == base);
    match (base.source_name(), position, access.place().line()) {
        (Some(name), ..) => name,
        (_, Some(position), _) => format!("arg{}", position + 1),
        (_, _, Some(line)) => format!("array@{line}"),
        _ => "array".into(),
    }
}

/// The pairs of arrays whose ranges must be compared at run time.
pub fn may_overlap(
    analyses: Analyses,
    arrays: &[Array],
    statements: &[Statement],
) -> Vec<[ArrayId; 2]> {
    let is_written = |id| statements.iter().any(|statement| statement.write.array == id);
    let is_used =
        |id| statements.iter().flat_map(Statement::accesses).any(|access| access.array == id);
    let used: Vec<(ArrayId, Value)> = (0..arrays.len())
        .filter_map(|index| match arrays[index].storage {
            Storage::Memory { base, .. } if is_used(ArrayId(index)) => Some((ArrayId(index), base)),
            _ => None,
        })
        .collect();
    let mut pairs = Vec::new();
    for (index, &(a, a_base)) in used.iter().enumerate() {
        for &(b, b_base) in &used[index + 1..] {
            if (is_written(a) || is_written(b)) && !analyses.objects_disjoint(a_base, b_base) {
                pairs.push([a, b]);
            }
        }
    }
    pairs
}
