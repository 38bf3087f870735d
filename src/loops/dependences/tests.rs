use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::Itertools;

use super::{Dependences, Kind, Sign, dataflow};
use crate::loops::ir::expr::Expr;
use crate::loops::ir::{ArrayId, Piece, Schedule, Scop, common_depth};
use crate::loops::testing::examples::*;
use crate::loops::testing::{brute_force, random, with_scop};
use crate::loops::transform;

fn directions(scop: &Scop) -> Vec<(Kind, Vec<Sign>)> {
    let pieces = Piece::all(scop, &Schedule::of(scop)).unwrap();
    Dependences::new(scop)
        .among(&pieces)
        .unwrap()
        .into_iter()
        .map(|each| (each.kind, each.signs))
        .collect()
}

#[test]
fn a_product_depends_only_on_its_own_sum() {
    let signs = vec![Sign::Zero, Sign::Zero, Sign::Positive];
    with_scop(PRODUCT, |scop| {
        assert_eq!(directions(scop), [(Kind::Accumulation, signs.clone()), (Kind::Output, signs)])
    });
}

#[test]
fn a_sweep_has_a_direction_for_each_neighbour() {
    let flows = [[Sign::Zero, Sign::Positive], [Sign::Positive, Sign::Negative]]
        .map(|signs| (Kind::Flow, signs.to_vec()));
    with_scop(SWEEP, |scop| assert_eq!(directions(scop), flows));
}

#[test]
fn an_array_that_is_only_read_may_have_any_subscripts() {
    let text =
        SWEEP.replace("array u", "array t[8]\narray u").replace("u[i0 - 1][i1 + 1]", "t[i0*i1*i1]");
    with_scop(&text, |scop| {
        assert_eq!(directions(scop), [(Kind::Flow, vec![Sign::Zero, Sign::Positive])])
    });
}

#[test]
fn more_fields_cost_isl_nothing() {
    let work = |fields: usize| {
        let stores = (0..fields)
            .map(|m| format!("u[i0][i1][{m}] = fsub(u[i0][i1][{m}], u[i0 - 1][i1][{m}])"))
            .join("\n");
        let text = format!(
            "array u[1600*p0][1600][8]\nS0 in L0 L1 {{ [i0, i1] : 0 < i0 < p0 and 0 <= i1 < p0 }}\n{stores}"
        );
        with_scop(&text, |scop| {
            assert_eq!(directions(scop), [(Kind::Flow, vec![Sign::Positive, Sign::Zero])]);
            scop.polyhedra.context.end_quota()
        })
    };
    assert_eq!(work(200), work(2));
}

#[test]
fn directions_are_those_that_enumeration_finds() {
    let mut count = 0;
    for (seed, mut random) in (0..200).map(|seed| (seed, Rng::with_seed(seed))) {
        with_scop(&random::scop(&mut random), |scop| {
            let (schedule, conflicts) = (
                transform::split_bodies(&random::schedule(&mut random, scop)),
                brute_force::conflicts(scop),
            );
            let leaves = schedule.leaves();
            // They are asked for only of legal schedules without tiles.
            if leaves.iter().flat_map(|leaf| leaf.bands()).any(|band| band.tile > 1)
                || !brute_force::is_legal(&conflicts, &schedule)
            {
                return;
            }
            let pieces = Piece::all(scop, &schedule).unwrap();
            let expected = conflicts.iter().filter_map(|[a, b]| {
                let [from, to] = [a, b].map(|each| each.leaf(&leaves).unwrap());
                let shared = common_depth(&pieces[from].loops, &pieces[to].loops);
                let sign = |dim: usize| {
                    (b.value(&pieces[to].functions()[dim])
                        - a.value(&pieces[from].functions()[dim]))
                    .signum()
                };
                (shared > 0).then(|| (from, to, Vec::from_iter((0..shared).map(sign))))
            });
            let found = Dependences::new(scop).among(&pieces).unwrap().into_iter().map(|each| {
                (
                    each.source.0,
                    each.sink.0,
                    Vec::from_iter(each.signs.iter().map(|&sign| sign as i128 - 1)),
                )
            });
            let found = BTreeSet::from_iter(found);
            assert_eq!(found, BTreeSet::from_iter(expected), "seed {seed}");
            count += found.len();
        });
    }
    assert!(count > 300, "only {count} were compared");
}

#[test]
fn an_array_is_private_if_each_read_has_its_writer_in_the_same_iteration() {
    let temporary = ArrayId(1);
    let is_private = |text: &str, depth| {
        with_scop(text, |scop| dataflow::is_private(scop, temporary, depth).unwrap())
    };
    assert_eq!(with_scop(SCRATCH_ROW, |scop| dataflow::invariant_depth(scop, temporary)), Some(1));
    assert!(is_private(SCRATCH_ROW, 1));
    assert!(!is_private(&SCRATCH_ROW.replace("t[i1 - 1]", "t[i1 + 1]"), 1));
    assert!(is_private(PIPELINE, 0));
    assert!(!is_private(&PIPELINE.replace("t[i0 - 1]", "t[i0 - 2]"), 0));
}

#[test]
fn the_last_values_are_those_of_an_iteration_that_fills_all() {
    let last =
        |text: &str| with_scop(text, |scop| dataflow::last_values(scop, ArrayId(1), 1).unwrap());
    assert_eq!(
        last(SCRATCH_ROW).unwrap().iteration.iter().map(Expr::to_string).collect_vec(),
        ["p0 - 1"]
    );
    assert!(last(&SCRATCH_ROW.replace("0 <= i1 < p0", "i0 <= i1 < p0")).is_none());
}
