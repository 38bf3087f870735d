//! Recognizes flang's array descriptors, and takes their arrays to be contiguous in each column.
//!
//! A descriptor starts with the address of the data, and has a stride in bytes for each dimension.
//! The first stride is assumed to be the element's size, and the others to be multiples of it. That
//! settles the test by which flang versions an inner loop. The program checks both assumptions.

use std::collections::HashMap;

use crate::llvm::descriptor::*;
use crate::llvm::{Analyses, Block, Instruction, Module, Opcode, Predicate, Value};
use crate::loops::limits;

const MAX_RANK: i64 = 15;

/// Operations between a stride and the `getelementptr` that it feeds.
const INDEX_DEPTH: usize = 6;

/// A pointer, and a constant distance from it.
type Field = (Value, i64);

#[derive(Clone, Copy)]
pub struct Stride {
    /// From zero, for the fastest.
    pub dimension: i64,
    pub element: i64,
}

#[derive(Default)]
pub struct Descriptors {
    module: Option<Module>,
    /// The element's size for the start of each descriptor, and whether flang's own code says so.
    elements: HashMap<Field, (bool, i64)>,
}

/// Whether this is flang's call that assigns one array to another.
pub fn is_assignment(call: Instruction) -> bool {
    call.callee()
        .is_some_and(|callee| callee.is_declaration() && callee.name() == "_FortranAAssign")
        && matches!(call.operands()[..], [to, from, _, _] if [to, from].iter().all(|each| each.ty().address_space() == Some(0)))
        && call.ty().is_void()
}

/// Whether this is a call of flang's runtime that keeps the address of no descriptor.
pub fn takes_descriptors(call: Instruction) -> bool {
    const STEMS: [&str; 4] = ["Allocatable", "Assign", "CopyInAssign", "CopyOutAssign"];
    call.callee().filter(|callee| callee.is_declaration()).is_some_and(|callee| {
        callee
            .name()
            .strip_prefix("_FortranA")
            .is_some_and(|name| STEMS.iter().any(|stem| name.starts_with(stem)))
    })
}

/// Whether a load of a dummy argument's descriptor may run at the start of a block. It may if another
/// member has been read by then, since the argument is then present, and its rank is not assumed.
///
/// The argument may also be an array of structures that hold descriptors, and only the first of those is
/// known to be there. So the load must be of its address, or of one of an unbroken run of its strides.
pub fn is_readable_at(analyses: Analyses, load: Instruction, block: Block) -> bool {
    let module = analyses.function.module();
    let member = |each: Instruction| {
        (each.opcode() == Opcode::Load && each.type_name() == "descriptor member")
            .then(|| field_at(module, each.operand(0)))
    };
    let Some((argument, own)) = member(load).filter(|(own, _)| own.as_parameter().is_some()) else {
        return false;
    };
    let direct = argument.users();
    let users = direct.iter().flat_map(|user| user.value().users()).chain(direct.clone());
    let offset = |user| member(user).filter(|at| at.0 == argument).map(|at| (user, at.1));
    let reads = Vec::from_iter(users.filter_map(offset));
    let is_of_first = |&(read, at): &(Instruction, i64)| {
        at == 0 || at > 0 && at != RANK && read.ty().address_space().is_none()
    };
    let has = |offset| reads.iter().any(|read| read.1 == offset);
    let mut strides =
        (0..MAX_RANK).map(|dim| FIRST_STRIDE + dim * DIMENSION).take_while(|&at| has(at));
    (own == 0 || strides.any(|at| at == own))
        && has(0)
        && reads.iter().all(is_of_first)
        && reads
            .iter()
            .any(|(read, _)| read.block() != block && analyses.block_dominates(read.block(), block))
}

fn field_at(module: Module, address: Value) -> Field {
    let constant = address.as_offset(module).filter(|offset| offset.indices.is_empty());
    constant.map_or((address, 0), |offset| (offset.pointer, offset.constant))
}

impl Descriptors {
    pub fn of(module: Module, instructions: impl Iterator<Item = Instruction>) -> Self {
        let mut descriptors = Self { module: Some(module), elements: HashMap::new() };
        for (mut pointer, ty) in instructions.filter_map(Instruction::accessed) {
            // The element reaches at least to the end of the field, such as an imaginary part.
            let (mut indices, mut end) = (Vec::new(), module.size_of(ty));
            for _ in 0..limits::EXPRESSION_DEPTH {
                let Some(offset) = pointer.as_offset(module) else { break };
                if indices.is_empty() && offset.indices.is_empty() {
                    end = end.saturating_add(offset.constant.max(0));
                }
                indices.extend(offset.indices);
                pointer = offset.pointer;
            }
            let Some(start) = descriptors.field(pointer) else { continue };
            for (index, scale) in indices {
                let bytes = Some(end).filter(|&bytes| scale == 1 && bytes > 1);
                descriptors.inspect(start, index, bytes.map(|bytes| (false, bytes)), INDEX_DEPTH);
            }
        }
        descriptors
    }

    pub fn stride(&self, value: Value) -> Option<Stride> {
        let is_wide = !self.elements.is_empty() && value.ty().integer_bits() == Some(64);
        let (pointer, offset) = self.field(value).filter(|_| is_wide)?;
        (0..MAX_RANK).find_map(|dim| {
            let start = (pointer, offset - FIRST_STRIDE - dim * DIMENSION);
            self.elements.get(&start).map(|&(_, element)| Stride { dimension: dim, element })
        })
    }

    /// Where a value is loaded from.
    fn field(&self, value: Value) -> Option<Field> {
        let load = value.as_instruction().filter(|load| load.opcode() == Opcode::Load)?;
        Some(field_at(self.module?, load.operand(0)))
    }

    /// Looks for a stride of the descriptor at `start` in an index. `element` is set where the index
    /// counts bytes.
    fn inspect(&mut self, start: Field, index: Value, element: Option<(bool, i64)>, depth: usize) {
        let Some(instruction) = index.as_instruction().filter(|_| depth > 0) else { return };
        let element = match instruction.opcode() {
            Opcode::Add | Opcode::Mul => element,
            Opcode::AShr => {
                instruction.operand(1).as_integer().map(|bits| (true, 1 << (bits & 31)))
            }
            _ => return self.note(start, index, element),
        };
        for operand in instruction.operands() {
            self.inspect(start, operand, element, depth - 1);
        }
    }

    fn note(&mut self, start: Field, factor: Value, element: Option<(bool, i64)>) {
        let field = self.field(factor).filter(|(pointer, _)| *pointer == start.0);
        let distance = field.map(|(_, offset)| offset - start.1 - FIRST_STRIDE);
        let is_stride = |distance: i64| {
            (0..MAX_RANK * DIMENSION).contains(&distance) && distance % DIMENSION == 0
        };
        let (Some(element), true) = (element, distance.is_some_and(is_stride)) else { return };
        let tested = factor.users().into_iter().find_map(|user| match user.comparison()? {
            (_, Predicate::Equal, size) => Some((true, size.as_integer()?)),
            _ => None,
        });
        let element = tested.unwrap_or(element);
        if (1..=limits::DIVISOR).contains(&element.1) {
            let known = self.elements.entry(start).or_insert(element);
            *known = element.max(*known);
        }
    }
}
