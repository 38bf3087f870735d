use fastrand::Rng;

use super::{ScheduleText, parse_schedule};
use crate::loops::testing::{assert_schedule, dedented, examples, random, with_scop};

#[test]
fn a_scop_prints_as_it_was_read() {
    for text in examples::ALL {
        with_scop(text, |scop| assert_eq!(dedented(&scop.to_string()), dedented(text)));
    }
}

#[test]
fn each_kind_of_node_prints_as_it_was_read() {
    let kernel = "
        for i0 / 6: threads
          for i2 / 256
            pack 0 1
              for i1 / 8
                promote
                  for i2
                    for i0: unrolled
                      for i1: vector 4
                        S0";
    let spilled = "
        for i0
          expand root private 2 over i1 / 64
            for i1: parallel
              S0 stores 0 1 if i0 - i1 >= 0
              S0 stores 2 reloads 0";
    let contracted = "
        contract t private 0 subscript 0 to 3
          for {S0: i0, S1: i0 + 1}
            S0
            S1";
    let mapped = "
        map sum to y[i0]
          for floor(i0, 32)
            S0";
    for (scop, text) in [
        (examples::PRODUCT, kernel),
        (examples::SHARED_ROOT, spilled),
        (examples::PIPELINE, contracted),
        (examples::COLUMN_SUMS, mapped),
    ] {
        with_scop(scop, |scop| assert_schedule(scop, &parse_schedule(scop, text), text));
    }
}

#[test]
fn random_scops_and_schedules_survive_a_round_trip() {
    for mut random in (0..200).map(Rng::with_seed) {
        with_scop(&random::scop(&mut random), |scop| {
            let text = ScheduleText(scop, &random::schedule(&mut random, scop)).to_string();
            with_scop(&scop.to_string(), |copy| {
                assert_eq!(copy.to_string(), scop.to_string());
                assert_schedule(copy, &parse_schedule(copy, &text), &text);
            });
        });
    }
}
