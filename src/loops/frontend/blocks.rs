//! Turns a time loop's `memcpy` or `memset` into a sweep over the elements, like those around it.
//!
//! ```text
//! for (t...) {                        becomes    for (t...) {
//!   ...;                                           ...;
//!   memcpy(u, next, n * m * 8);                    for (i < n) for (j < m) u[i][j] = next[i][j];
//! }                                              }
//! ```
//!
//! The length is assumed to be a whole number of rows, none of a negative size. So the loops
//! cover the same bytes. The two sides of a `memcpy` are equal or apart, and those of a `memmove` are
//! taken only from different arrays, which are apart. So the order of the elements does not matter.

use super::assumptions::Obligations;
use super::domains::BlockDomains;
use super::evolution::Evolution;
use super::memory::take_multiple;
use super::obligation::Given;
use super::statements::Built;
use super::{Access, AccessKind, ArrayId, Assignment, Extent, Node, NodeId, Obligation, Risk};
use crate::isl::Dim;
use crate::llvm::{Instruction, Module, Type};
use crate::loops::ir::expr::{Atom, Condition, Expr};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;

/// The loops that a call stands for, and their one statement.
struct ElementLoops {
    call: Instruction,
    /// The trips of each loop, from the outermost.
    counts: Vec<Expr>,
    write: Access,
    /// The bytes that the loops leave out, which are assumed to be none.
    rest: Expr,
    /// `None` where it writes zeros.
    read: Option<Access>,
}

impl<'c> Built<'c> {
    pub(super) fn expand_blocks(
        &mut self,
        polyhedra: &Polyhedra<'c>,
        evolution: &Evolution,
        domains: &BlockDomains<'c>,
        obligations: &mut Obligations<'c>,
    ) {
        for index in 0..self.statements.len() {
            let statement = &self.statements[index];
            let Some(ElementLoops { call, counts, rest, write, read }) =
                self.sweep(evolution, statement)
            else {
                continue;
            };
            let is_size = |size: &Expr| Obligation {
                expr: size.clone(),
                min: Some(0),
                max: None,
                risk: Risk::Wraps,
            };
            let is_covered = Obligation { max: Some(0), ..is_size(&rest) };
            let sizes = Given {
                value: (),
                obligations: counts[1..].iter().map(is_size).chain([is_covered]).collect(),
            };
            obligations.rely_on(sizes, domains.of(call), call);

            let (depth, mut loops) = (statement.depth(), statement.loops.clone());
            let bounds = counts.iter().zip(depth..).flat_map(|(count, dim)| {
                [Expr::counter(dim).at_least(0), Expr::counter(dim).below(count.clone())]
            });
            let bounds = polyhedra.set(&Condition::all(bounds), depth + counts.len());
            let domain =
                statement.domain.clone().add_dims(Dim::Out, counts.len()).intersect(bounds);
            let around = statement.clone();
            for _ in &counts {
                loops.push(self.copy_loop(loops[depth - 1]));
            }
            let node = read.as_ref().map_or(Node::Invariant(write.ty.zero()), |_| Node::Read(0));
            self.statements[index] = Assignment {
                loops,
                domain,
                nodes: vec![node],
                reads: Vec::from_iter(read),
                value: NodeId(0),
                write,
                opaque: Vec::new(),
                uses: Vec::new(),
                ..around
            };
        }
    }

    fn sweep(&self, evolution: &Evolution, statement: &Assignment) -> Option<ElementLoops> {
        let Node::Operation(call, _) = *statement.node(statement.value) else { return None };
        let mut opaque: Vec<&Access> = statement.opaque.iter().collect();
        opaque.sort_by_key(|touch| !touch.writes());
        let (to, from) = match opaque[..] {
            [to] if call.calls_intrinsic("llvm.memset")
                && call.operand(1).as_integer() == Some(0) =>
            {
                (to, None)
            }
            [to, from] if call.calls_intrinsic("llvm.memcpy") => (to, Some(from)),
            [to, from] if call.calls_intrinsic("llvm.memmove") && to.array != from.array => {
                (to, Some(from))
            }
            _ => return None,
        };
        let (array, depth) = (&self.arrays[to.array.0], statement.depth());
        let bytes = to.bytes(array.strides())?;
        let is_repeated = depth > 0 && bytes.first.slope(&Atom::Counter(0))?.is_zero();
        if statement.guard.is_some()
            || !is_repeated
            || !to.writes()
            || from.is_some_and(Access::writes)
        {
            return None;
        }

        let (module, strides) = (call.block().function().module(), self.strides(to.array)?);
        let ty = self.element_type(module, to.array)?;
        let length = bytes.last - bytes.first + 1;
        let mut covered = length.clone();
        // Between two arrays with rows, a length that is no multiple of a row's is guessed to be one.
        let has_rows =
            |access: &Access| self.strides(access.array).is_some_and(|all| all.len() > 1);
        if matches!(to.extent, Extent::Bytes { .. })
            && length.depth() == 0
            && has_rows(to)
            && from.is_some_and(has_rows)
            && take_multiple(&mut length.clone(), &strides[0]).is_zero()
        {
            covered = evolution.quotient(length.clone(), strides[0].clone()) * strides[0].clone();
        }
        let (counts, rest) = (counts(strides, covered.clone())?, length - covered);
        let moved = strides[strides.len() - counts.len()..].iter().zip(depth..);
        let moved: Expr = moved.map(|(stride, dim)| stride.clone() * Expr::counter(dim)).sum();
        let element = |access, kind| {
            let element = self.element(module, access, &moved, ty)?;
            let starts_rows = (element.subscripts.iter().rev())
                .zip((depth + 1..depth + counts.len()).rev())
                .all(|(subscript, dim)| *subscript == Expr::counter(dim));
            let is_free = !self.statements.iter().any(|each| each.writes(access.array));
            let is_plain = starts_rows && element.subscripts.iter().all(Expr::is_affine);
            (is_plain || is_free).then_some(Access { kind, ..element })
        };
        let write = element(to, AccessKind::MustWrite)?;
        let read = match from {
            Some(from) => Some(element(from, AccessKind::Read)?),
            None => None,
        };
        (depth + counts.len() <= limits::DEPTH).then_some(ElementLoops {
            call,
            counts,
            rest,
            write,
            read,
        })
    }

    fn strides(&self, array: ArrayId) -> Option<&[Expr]> {
        self.arrays[array.0].strides()
    }

    /// The type in which the sweeps see an array, if it is a number without padding.
    fn element_type(&self, module: Module, array: ArrayId) -> Option<Type> {
        let mut accesses =
            self.statements.iter().filter(|each| each.depth() > 1).flat_map(Assignment::accesses);
        let ty = accesses.find(|access| access.array == array)?.ty;
        (ty.is_float_or_double()
            || ty.integer_bits().map(i64::from) == Some(8 * module.size_of(ty)))
        .then_some(ty)
    }

    /// The element that lies some bytes after the start of a block.
    fn element(&self, module: Module, block: &Access, moved: &Expr, ty: Type) -> Option<Access> {
        let (array, size) = (&self.arrays[block.array.0], module.size_of(ty).into());
        let (last, outer) = self.strides(block.array)?.split_last()?;
        let mut subscripts = block.subscripts[..block.subscripts.len() - outer.len() - 1].to_vec();
        let mut rest = block.bytes(array.strides())?.first + moved.clone();
        subscripts.extend(outer.iter().map(|stride| take_multiple(&mut rest, stride)));
        subscripts.push(rest.divided(size).filter(|_| last.as_constant() == Some(size))?);
        Some(Access { subscripts, extent: Extent::one(), ty, ..block.clone() })
    }
}

/// The number of the largest rows that make up some bytes, and the size of each dimension in them.
fn counts(strides: &[Expr], length: Expr) -> Option<Vec<Expr>> {
    let quotient = |mut rest: Expr, stride: &Expr| {
        let quotient = take_multiple(&mut rest, stride);
        (rest.is_zero() && quotient.is_affine()).then_some(quotient)
    };
    let (first, rows) = (0..strides.len()).find_map(|dim| {
        let is_several = |rows: &Expr| dim + 1 == strides.len() || rows.as_constant() != Some(1);
        Some((dim, quotient(length.clone(), &strides[dim]).filter(is_several)?))
    })?;
    let sizes = strides[first..].windows(2).map(|pair| quotient(pair[0].clone(), &pair[1]));
    [Some(rows)].into_iter().chain(sizes).collect()
}
