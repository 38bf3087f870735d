//! Gives one array a shape, and each of its accesses subscripts and an extent.

use super::delinearization::Delinearization;
use super::members::{Member, Target};
use crate::isl::{Result, Set};
use crate::loops::frontend::Extent;
use crate::loops::frontend::domains::BlockDomains;
use crate::loops::frontend::evolution::Evolution;
use crate::loops::frontend::interiors::Bounds;
use crate::loops::ir::expr::{Atom, Expr, gcd};
use crate::loops::ir::polyhedra::Polyhedra;

/// The largest element that is guessed from the lengths of `memset` and `memcpy` alone.
const WIDEST: i128 = 16;

pub struct Layout {
    pub strides: Vec<Expr>,
    /// For each member.
    pub accesses: Vec<(Vec<Expr>, Extent)>,
}

pub fn of<'c>(
    polyhedra: &Polyhedra<'c>,
    evolution: &Evolution,
    domains: &BlockDomains<'c>,
    members: &[Member],
) -> Result<Layout> {
    let ranged: Vec<(&Member, &(Expr, Expr))> =
        members.iter().filter_map(|member| Some((member, &member.range.as_ref()?.value))).collect();
    // A copy from the start of an array, of a length that says nothing of its rows, as `std::copy` makes.
    let strided = ranged.iter().filter(|(member, _)| member.instruction.accessed().is_some());
    let factors: Vec<Atom> =
        strided.flat_map(|(_, (offset, _))| offset.split().1.into_keys().flatten()).collect();
    let copies_all = |member: &Member| {
        member.range.as_ref().map(|range| &range.value).is_some_and(|(offset, length)| {
            member.instruction.block_length().is_some()
                && !member.instruction.calls_intrinsic("llvm.memset")
                && offset.is_zero()
                && length.depth() == 0
                && length.as_constant().is_none()
                && !factors.is_empty()
                && !factors.iter().any(|factor| length.mentions(factor))
        })
    };
    let offsets: Vec<Expr> = ranged.iter().map(|(_, (offset, _))| offset.clone()).collect();
    let sets: Vec<&Set> =
        ranged.iter().map(|(member, _)| &domains.of(member.instruction).domain).collect();
    let is_written = members.iter().any(Member::writes);
    // A padding test shows which factors are a convolution's strides, and not the array's.
    let guards = members
        .iter()
        .filter(|_| !is_written)
        .filter_map(|member| domains.of(member.instruction).guard.as_ref());
    let scales: Vec<Atom> = guards
        .filter_map(|guard| Bounds::of_guard(evolution, guard))
        .flat_map(|bounds| bounds.scales())
        .collect();

    let lengths = ranged
        .iter()
        .filter(|(member, _)| !copies_all(member) && !member.is_lookup)
        .flat_map(|(_, (_, length))| length.terms())
        .map(|(_, bytes)| bytes);
    let is_typed = ranged
        .iter()
        .any(|(member, _)| member.instruction.accessed().is_some() && !member.is_lookup);
    let lanes = members.iter().filter(|member| member.is_taken_apart()).map(|member| {
        i128::from(member.instruction.block().function().module().size_of(member.ty.scalar()))
    });
    let widest = lengths
        .chain(lanes)
        .fold(if is_typed || ranged.is_empty() { 0 } else { WIDEST }, gcd)
        .max(1);
    // An access that starts inside an element makes the elements smaller.
    let guess = |with_constant_rows| {
        let mut elements = std::iter::successors(Some(widest), |&bytes| {
            Some(if bytes % 2 == 0 { bytes / 2 } else { 1 })
        });
        let shape = elements
            .find_map(|bytes| Delinearization::guess(&offsets, bytes, with_constant_rows, &scales));
        let mut shape = shape.expect("bytes divide all");
        shape.sort(|stride| evolution.dimension_of(stride));
        shape
    };
    let mut shape = guess(true);
    // Only the range of its addresses matters for an array that is read.
    if is_written && shape.subscripts.iter().flatten().all(Expr::is_affine) {
        shape.normalize(polyhedra, &sets)?;
        if shape.overruns_a_row(polyhedra, &sets)? {
            shape = guess(false);
            if shape.subscripts.iter().flatten().all(Expr::is_affine) {
                shape.normalize(polyhedra, &sets)?;
            }
        }
    }

    let (mut subscripts, zeros) = (shape.subscripts.iter(), vec![0.into(); shape.strides.len()]);
    let access = |member: &Member| {
        let Some((offset, length)) = member.range.as_ref().map(|range| range.value.clone()) else {
            return (zeros.clone(), Extent::Whole);
        };
        let subscripts = subscripts.next().expect("each range has subscripts");
        if copies_all(member) || member.is_lookup {
            return (zeros.clone(), Extent::Bytes { offset, length });
        }
        let element = shape.strides[zeros.len() - 1].as_constant().expect("a constant size");
        let count = length.divided(element).expect("the element divides every length");
        let is_exact =
            subscripts.iter().chain([&count]).all(Expr::is_affine) && !shape.spans_rows(&length);
        match is_exact || !is_written {
            true => (subscripts.clone(), Extent::Elements(count)),
            false => (zeros.clone(), Extent::Bytes { offset, length }),
        }
    };
    let mut accesses: Vec<(Vec<Expr>, Extent)> = members.iter().map(access).collect();
    if members[0].target.has_rows() {
        for ((subscripts, extent), member) in accesses.iter_mut().zip(members) {
            if let Extent::Bytes { .. } = extent {
                *extent = Extent::Whole;
            }
            subscripts.insert(0, member.row.as_ref().map_or(0.into(), |row| row.entry.clone()));
            if let Target::SwappedRows(_) = member.target {
                let table = member.row.as_ref().and_then(|row| row.table.as_ref());
                subscripts.insert(0, table.map_or(0.into(), |table| table.entry.clone()));
            }
        }
    }
    Ok(Layout { accesses, strides: shape.strides })
}
