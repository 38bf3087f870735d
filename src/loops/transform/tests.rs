use super::*;
use crate::loops::ir::expr::Expr;
use crate::loops::ir::{Index, LoopKind, Schedule, Scop};
use crate::loops::testing::examples::*;
use crate::loops::testing::{assert_schedule, with_scop};

#[track_caller]
fn gives(scop: &str, change: impl FnOnce(&Scop, &Schedule) -> Schedule, expected: &str) {
    with_scop(scop, |scop| assert_schedule(scop, &change(scop, &Schedule::of(scop)), expected));
}

fn index(schedule: &Schedule, position: usize) -> &Index {
    &schedule.outer_bands().0[position].index
}

#[test]
fn permute_puts_the_named_bands_first() {
    let expected = "
        for i2
          for i0
            for i1
              S0";
    gives(PRODUCT, |_, source| permute(source, &[2]), expected);
}

#[test]
fn tile_adds_bands_and_untile_takes_one_away() {
    let expected = "
        for i0
          for i2 / 8
            for i1
              for i2
                S0";
    gives(PRODUCT, |_, source| untile(&tile(source, 1, &[(1, 32), (2, 8)]), 1), expected);
}

#[test]
fn block_adds_a_band_of_its_own() {
    let expected = "
        for floor(i1, 32)
          for i0
            for i1: parallel
              S0";
    let change = |_: &Scop, source: &Schedule| {
        mark(&block(source, 0, index(source, 1), 32), 2, LoopKind::Parallel)
    };
    gives(SWEEP, change, expected);
}

#[test]
fn skew_tile_and_wavefront_compose() {
    let expected = "
        for floor(i0, 4) + floor(2*i0 + i1, 8)
          for 2*i0 + i1 / 8: threads
            for i0 / 4
              for i0
                for 2*i0 + i1
                  S0";
    let change = |_: &Scop, source: &Schedule| {
        let skewed = skew(source, index(source, 1), index(source, 0), 2);
        wavefront(&tile(&skewed, 0, &[(0, 4), (1, 8)]), 0)
    };
    gives(SWEEP, change, expected);
}

#[test]
fn a_tile_follows_its_index() {
    let expected = "
        for -i1 / 8
          for i0
            for -i1
              S0";
    let change = |_: &Scop, source: &Schedule| {
        reindex(&tile(source, 0, &[(1, 8)]), index(source, 1), &index(source, 1).map(|_, own| -own))
    };
    gives(SWEEP, change, expected);
}

#[test]
fn fuse_works_at_any_depth_and_keeps_a_shift() {
    let expected = "
        for {S0: i0, S1: i0 + 1}
          for i1
            S0
            S1";
    let change = |_: &Scop, source: &Schedule| {
        let rows = fuse(&source.parts()[0], &shift(&source.parts()[1], 1));
        within(&rows, 1, |body| fuse(&body.parts()[0], &body.parts()[1]))
    };
    gives(PIPELINE, change, expected);
}

#[test]
fn distribute_copies_the_loops_for_each_group() {
    let expected = "
        for i0
          S0
        for i0
          for i1
            S1
          S2";
    gives(
        COLUMN_SUMS,
        |_, source| Schedule::sequence(distribute(source, |slice| slice.statement.0.min(1))),
        expected,
    );
}

#[test]
fn sink_makes_what_follows_a_loop_its_last_step() {
    let expected = "
        for i0
          S0
          for {S1: i1, S2: i0}
            S1
            S2";
    gives(
        COLUMN_SUMS,
        |_, source| sink(source, source.slices()[1], 1, &Expr::counter(0)),
        expected,
    );
}

#[test]
fn split_index_set_gives_each_case_a_filter() {
    let expected = "
        for i0
          for i1
            S0 if i0 - i1 >= 0
            S0 if -i0 + i1 - 1 >= 0";
    let is_below = Expr::counter(1).at_most(Expr::counter(0));
    gives(
        SWEEP,
        |_, source| split_index_set(source, |_| Some(vec![is_below.clone(), is_below.negated()])),
        expected,
    );
}

#[test]
fn a_split_body_recomputes_or_reloads_what_its_stores_share() {
    with_scop(SHARED_ROOT, |scop| {
        let source = Schedule::of(scop);
        let nodes = |schedule: &Schedule| {
            Vec::from_iter(schedule.slices().iter().map(|slice| slice.body(scop).nodes.len()))
        };
        assert_eq!(nodes(&source), [6]);
        assert_eq!(nodes(&split_bodies(&source)), [4, 4]);
        assert_eq!(nodes(&spill(scop, &source)), [2, 3, 3]);
        assert!(join_bodies(&split_bodies(&source)) == source);
    });
}
