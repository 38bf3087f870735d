use fastrand::Rng;

use super::lower;
use crate::loops::check;
use crate::loops::dependences::Conflicts;
use crate::loops::ir::text::{Listing, ScheduleText, parse_schedule};
use crate::loops::ir::{Machine, Ranges};
use crate::loops::testing::examples::*;
use crate::loops::testing::{dedented, random, with_scop};

/// The code of a legal schedule, which must pass the symbolic check.
fn listing(scop: &str, schedule: &str) -> String {
    with_scop(scop, |scop| {
        let schedule = parse_schedule(scop, schedule);
        check::schedule(&Conflicts::new(scop), &schedule).unwrap();
        let program = lower(&mut Ranges::new(scop), Machine::EXAMPLE, &schedule, true).unwrap();
        assert!(check::code(scop, 1, &schedule, &program).unwrap() > 0);
        dedented(&Listing { scop, program: &program }.to_string())
    })
}

#[track_caller]
fn assert_has(listing: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(listing.contains(part), "`{part}` is not in\n{listing}"));
}

#[test]
fn a_skewed_band_gets_exact_bounds() {
    let code = listing(SWEEP, "for i0\n for 2*i0 + i1\n  S0");
    assert_has(
        &code,
        &["for (c1 = 2*c0 + 1; c1 <= p0 + 2*c0 - 2; c1 += 1)", "u[8*p0*c0 - 16*c0 + 8*c1] ="],
    );
}

#[test]
fn a_contracted_array_has_a_buffer_of_a_few_rows() {
    let fused = "
        contract t private 0 subscript 0 to 3
          for {S0: i0, S1: i0 + 1}
            for i1
              S0
            for i1
              S1";
    let code = listing(PIPELINE, fused);
    assert_has(&code, &["t' = scratch(64*floor(24*c2000 + 63, 64))", "floor(c0, 3)"]);
    assert!(!code.contains("t["), "{code}");
}

#[test]
fn an_expanded_row_gets_its_last_values_back() {
    let expanded = "
        expand t private 1 over i0 / 4
          for i0 / 4
            for i0
              for i1
                S0
            for i0
              for i1
                S1";
    assert_has(&listing(SCRATCH_ROW, expanded), &["t[8*c0] = t'["]);
}

#[test]
fn a_kernel_packs_its_operands_and_masks_its_edges() {
    let kernel = "
        for i0 / 8
          for i2 / 4
            pack 0
              for i1 / 16
                pack 1
                  for i0 / 2
                    for i1 / 8
                      promote
                        for i2
                          for i0: unrolled
                            for i1: vector 4
                              S0";
    assert_has(
        &listing(PRODUCT, kernel),
        &["pack 8 lanes", "= filler; // pad", "in 2x8 registers, masked"],
    );
}

#[test]
fn full_strips_run_in_lanes_and_the_rest_does_not() {
    let code = listing(SHARED_ROOT, "for i0\n for i1 / 8\n  for i1: vector 8\n   S0");
    assert_has(&code, &["// S0 in 8 lanes of c2\n", "// S0\n"]);
}

#[test]
fn threads_share_the_tiles_of_a_diagonal() {
    let wavefront = "
        for floor(i0, 4) + floor(2*i0 + i1, 8)
          for 2*i0 + i1 / 8: threads
            for i0 / 4
              for i0
                for 2*i0 + i1
                  S0";
    assert_has(&listing(SWEEP, wavefront), &["threads (c1000..c1001 of"]);
}

#[test]
fn random_legal_schedules_compute_what_the_source_does() {
    let mut runs = 0;
    for (seed, mut random) in (0..250).map(|seed| (seed, Rng::with_seed(seed))) {
        with_scop(&random::scop(&mut random), |scop| {
            let schedule = random::schedule(&mut random, scop);
            if check::is_legal(&Conflicts::new(scop), &schedule).unwrap() {
                let program =
                    lower(&mut Ranges::new(scop), Machine::EXAMPLE, &schedule, true).unwrap();
                runs += check::code(scop, 0, &schedule, &program).unwrap_or_else(|why| {
                    panic!("seed {seed}: {}\n{scop}{}", why.reason, ScheduleText(scop, &schedule))
                });
            }
        });
    }
    assert!(runs > 80, "only {runs} ran");
}
