//! Delinearization: recovers an array's dimensions from the polynomials of its addresses.
//!
//! ```text
//! 8*n*i + 8*j - 8   becomes   [i][j - 1]   with strides 8*n and 8
//! ```
//!
//! Any split is exact, since `offset = Σ stride × subscript` holds by construction. What is assumed,
//! and checked at run time, is that distinct subscripts give distinct addresses. So a poor guess
//! here costs speed and never correctness.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::isl::{Dim, Result, Set};
use crate::loops::ir::expr::{Atom, Expr, Monomial, gcd};
use crate::loops::ir::polyhedra::Polyhedra;

/// A constant stride makes a dimension only if that many of the next one fit into it. isl copes
/// well with smaller factors, such as the 3 of `a[3*i + c]`.
const MIN_ROW: i128 = 8;

pub struct Delinearization {
    /// In bytes, from the outermost. The last is the element's size.
    pub strides: Vec<Expr>,
    /// For each access.
    pub subscripts: Vec<Vec<Expr>>,
}

impl Delinearization {
    /// Splits the offsets, or fails if one is no multiple of the element. No stride has one of the
    /// `scales`, which belong to the subscripts.
    pub fn guess(
        offsets: &[Expr],
        element: i128,
        with_constant_rows: bool,
        scales: &[Atom],
    ) -> Option<Self> {
        let unscaled =
            |offset: &Expr| offset.replace(&|atom| scales.contains(atom).then(|| 1.into()));
        let mut slopes: Vec<(usize, Expr)> =
            offsets.iter().flat_map(|offset| slopes(&unscaled(offset))).collect();
        slopes.retain(|(_, slope)| !slope.is_zero());
        let mut strides = parametric_strides(&slopes);
        if with_constant_rows {
            strides.extend(constant_strides(&slopes, element).into_iter().map(Expr::from));
        }
        let split = |offset: &Expr| {
            let mut rest = offset.clone();
            let mut subscripts: Vec<Expr> =
                strides.iter().map(|stride| take_multiple(&mut rest, stride)).collect();
            subscripts.push(rest.divided(element)?);
            Some(subscripts)
        };
        let subscripts = offsets.iter().map(split).collect::<Option<_>>()?;
        strides.push(element.into());
        Some(Self { strides, subscripts })
    }

    /// Puts the outer dimensions in order, if `rank` knows each. The highest comes first.
    pub fn sort(&mut self, rank: impl Fn(&Expr) -> Option<i64>) {
        let outer = self.strides.len() - 1;
        let Some(ranks) = self.strides[..outer].iter().map(rank).collect::<Option<Vec<_>>>() else {
            return;
        };
        let order =
            (0..outer).sorted_by_key(|&dim| Reverse(ranks[dim])).chain([outer]).collect_vec();
        for row in self.subscripts.iter_mut().chain([&mut self.strides]) {
            *row = order.iter().map(|&dim| row[dim].clone()).collect();
        }
    }

    /// The number of steps in a dimension that make one step of the dimension before it.
    fn size(&self, dim: usize) -> Option<Expr> {
        let mut rest = self.strides[dim - 1].clone();
        let size = take_multiple(&mut rest, &self.strides[dim]);
        (rest.is_zero() && size.is_affine()).then_some(size)
    }

    /// Whether so many bytes look longer than one row.
    pub fn spans_rows(&self, length: &Expr) -> bool {
        let Some(row) = self.strides.iter().rev().nth(1) else { return false };
        let mut rest = length.clone();
        let rows = take_multiple(&mut rest, row).as_constant();
        let is_longer = (length.clone() - row.clone()).as_constant().is_some_and(|more| more > 0);
        is_longer || row.as_constant().is_none() && rows.is_none_or(|rows| rows > 1)
    }

    /// The accesses in one block whose subscripts in a dimension differ by constants, in ascending order.
    fn groups(&self, dim: usize, domains: &[&Set]) -> Vec<Vec<usize>> {
        let mut groups = IndexMap::<_, Vec<usize>>::new();
        for at in (0..domains.len()).sorted_by_key(|&at| self.subscripts[at][dim].constant_term()) {
            let subscript = &self.subscripts[at][dim];
            let key =
                (std::ptr::from_ref(domains[at]), subscript.clone() - subscript.constant_term());
            groups.entry(key).or_default().push(at);
        }
        groups.into_values().collect()
    }

    /// Moves whole rows between dimensions, so that subscripts lie in `0..size` where they can:
    /// `[i + 1][-1 - j]` becomes `[i][n - 1 - j]`.
    pub fn normalize<'c>(&mut self, polyhedra: &Polyhedra<'c>, domains: &[&Set<'c>]) -> Result<()> {
        for dim in (1..self.strides.len()).rev() {
            let Some(size) = self.size(dim) else { continue };
            for group in self.groups(dim, domains) {
                let mut rest = &group[..];
                while let [first, ..] = *rest {
                    // The rows grow with the constant. So what holds for both ends holds between them.
                    let rows_of = |at: usize| {
                        rows_to_carry(polyhedra, &self.subscripts[at][dim], &size, domains[at])
                    };
                    let (rows, mut count) = (rows_of(first)?, rest.len());
                    while self.subscripts[rest[count - 1]][dim] != self.subscripts[first][dim]
                        && rows_of(rest[count - 1])? != rows
                    {
                        count /= 2;
                    }
                    for &at in rest.split_off(..count).expect("it has so many") {
                        let subscripts = &mut self.subscripts[at];
                        subscripts[dim] = subscripts[dim].clone() - size.clone() * rows;
                        subscripts[dim - 1] = subscripts[dim - 1].clone() + rows;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether some row of constant size is certainly too short for its subscripts.
    pub fn overruns_a_row<'c>(
        &self,
        polyhedra: &Polyhedra<'c>,
        domains: &[&Set<'c>],
    ) -> Result<bool> {
        for dim in 1..self.strides.len() {
            let (Some(row), Some(step)) =
                (self.strides[dim - 1].as_constant(), self.strides[dim].as_constant())
            else {
                continue;
            };
            let mut all = polyhedra.space(1).empty();
            for at in self
                .groups(dim, domains)
                .iter()
                .flat_map(|all| [all[0], all[all.len() - 1]])
                .dedup()
            {
                all = all.union(polyhedra.values(&self.subscripts[at][dim], domains[at])?);
            }
            if let (Some(min), Some(max)) =
                (all.clone().least(0).finite()?, all.greatest(0).finite()?)
                && (i128::from(max) - i128::from(min)) * step >= row
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn rows_to_carry<'c>(
    polyhedra: &Polyhedra<'c>,
    subscript: &Expr,
    size: &Expr,
    domain: &Set<'c>,
) -> Result<i128> {
    let Some(size) = size.as_constant() else {
        let dims = domain.count(Dim::Out)?;
        let always = |condition| domain.is_subset(&polyhedra.set(&condition, dims));
        let borrows = always(subscript.clone().below(0))?;
        return Ok(if borrows {
            -1
        } else {
            always(subscript.clone().at_least(size.clone()))?.into()
        });
    };
    let values = polyhedra.values(subscript, domain)?;
    let (min, max) = (values.clone().least(0).finite()?, values.greatest(0).finite()?);
    Ok(match (min.map(i128::from), max.map(i128::from)) {
        (Some(min), Some(max)) => ((min + max) / 2).div_euclid(size),
        // A run that starts just before a row, as `j - 1` does, belongs to that row.
        (Some(min), None) => (min + size / MIN_ROW).div_euclid(size),
        (None, Some(max)) => (max - size / MIN_ROW).div_euclid(size),
        (None, None) => 0,
    })
}

/// The invariant factor of each varying atom of an offset, with the depth of that atom.
fn slopes(offset: &Expr) -> Vec<(usize, Expr)> {
    let mut slopes = BTreeMap::<Monomial, Expr>::new();
    for (factor, part) in offset.split().1 {
        for (varying, coefficient) in part.terms() {
            let slope = slopes.entry(varying.clone()).or_default();
            *slope = slope.clone() + Expr::term(factor.clone(), coefficient);
        }
    }
    slopes.into_iter().map(|(varying, slope)| (Expr::term(varying, 1).depth(), slope)).collect()
}

fn leading_term(expr: &Expr) -> (&Monomial, i128) {
    expr.terms()
        .max_by_key(|&(monomial, _)| (monomial.len(), monomial))
        .expect("a stride is not zero")
}

/// One stride for each leading monomial. Higher degrees come first, then those of outer loops.
fn parametric_strides(slopes: &[(usize, Expr)]) -> Vec<Expr> {
    let mut groups = BTreeMap::<&Monomial, Vec<&(usize, Expr)>>::new();
    for slope in slopes.iter().filter(|(_, slope)| slope.as_constant().is_none()) {
        groups.entry(leading_term(&slope.1).0).or_default().push(slope);
    }
    let mut strides = Vec::new();
    for (monomial, group) in groups {
        let unit = group.iter().map(|(_, slope)| leading_term(slope).1).fold(0, gcd);
        let scaled =
            group.iter().filter_map(|(_, slope)| slope.divided(leading_term(slope).1 / unit));
        // The rows of `a[i*n + j]` win over the `n + 1` of its diagonal.
        let scaled: Vec<Expr> = scaled.collect();
        let plain = scaled.iter().find(|stride| stride.terms().count() == 1).cloned();
        let stride = plain.or_else(|| most_common(scaled, |stride| stride.terms().count()));
        let depth = group.iter().map(|(depth, _)| *depth).min();
        strides.push((
            Reverse(monomial.len()),
            depth,
            stride.unwrap_or_else(|| Expr::term(monomial.clone(), unit)),
        ));
    }
    strides.sort();
    strides.into_iter().map(|(_, _, stride)| stride).collect()
}

/// From the largest, without the element's size.
fn constant_strides(slopes: &[(usize, Expr)], element: i128) -> Vec<i128> {
    let slopes: Vec<i128> =
        slopes.iter().filter_map(|(_, slope)| slope.as_constant()).map(i128::abs).collect();
    let mut strides = Vec::new();
    let mut inner = element;
    while let Some(&least) = slopes.iter().filter(|&&slope| slope >= inner * MIN_ROW).min() {
        let near =
            slopes.iter().copied().filter(|slope| (least..least + least / 2).contains(slope));
        inner =
            most_common(near.collect(), |slope| Reverse(slope.trailing_zeros())).unwrap_or(least);
        strides.insert(0, inner);
    }
    strides
}

/// Ties go to the least key.
fn most_common<T: Eq + Hash + Clone, K: Ord>(items: Vec<T>, key: impl Fn(&T) -> K) -> Option<T> {
    let counts = items.iter().counts();
    items.iter().min_by_key(|item| (Reverse(counts[item]), key(item))).cloned()
}

/// Polynomial division: returns the quotient, and leaves the remainder in `rest`.
pub fn take_multiple(rest: &mut Expr, stride: &Expr) -> Expr {
    let (leading, unit) = leading_term(stride);
    let quotient_of = |(monomial, coefficient): (&Monomial, i128)| {
        let nearest = (2 * coefficient + unit).div_euclid(2 * unit);
        let count = if leading.is_empty() { nearest } else { coefficient / unit };
        Expr::term(monomial.clone(), count).without_factor(leading)
    };
    let quotient: Expr = rest.terms().filter_map(quotient_of).sum();
    *rest = rest.clone() - quotient.clone() * stride.clone();
    quotient
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isl::Context;
    use crate::loops::ir::expr::tests::parameter;

    fn counters() -> [Expr; 3] {
        [0, 1, 2].map(Expr::counter)
    }

    fn shown(shape: &Delinearization) -> Vec<String> {
        let show = |subscripts: &Vec<Expr>| subscripts.iter().map(|s| format!("[{s}]")).collect();
        shape.subscripts.iter().map(show).collect()
    }

    fn guess(offsets: &[Expr]) -> Delinearization {
        let bytes: Vec<Expr> = offsets.iter().map(|offset| offset.clone() * 8).collect();
        Delinearization::guess(&bytes, 8, true, &[]).unwrap()
    }

    #[test]
    fn rows_with_a_halo_are_one_stride() {
        let ([i, j, k], n, m) = (counters(), parameter(0) + 2, parameter(1) + 2);
        let shape = guess(&[((i + 1) * n + j - 1) * m + k]);
        assert_eq!(shown(&shape), ["[i0 + 1][i1 - 1][i2]"]);
    }

    #[test]
    fn a_diagonal_does_not_change_the_row_length() {
        let [i, j, _] = counters();
        for n in [parameter(0), 1000.into()] {
            let shape = guess(&[i.clone() * n.clone() + j.clone(), i.clone() * (n + 1)]);
            assert_eq!(shown(&shape), ["[i0][i1]", "[i0][i0]"]);
        }
    }

    #[test]
    fn a_mirrored_column_borrows_a_row() {
        let context = Context::with_quota(100_000);
        let polyhedra = Polyhedra::new(&context);
        let ([i, j, _], n) = (counters(), parameter(0));
        let domain = Set::parse(&context, "[p0] -> { [i, j] : 0 <= i < p0 and 0 <= j < p0 }");
        let mut shape = guess(&[i * n.clone() + n - 1 - j]);
        shape.normalize(&polyhedra, &[&domain]).unwrap();
        assert_eq!(shown(&shape), ["[i0][p0 - i1 - 1]"]);
    }

    #[test]
    fn an_offset_inside_an_element_has_no_shape() {
        assert!(Delinearization::guess(&[Expr::counter(0) * 8 + 3], 8, true, &[]).is_none());
    }
}
