use fastrand::Rng;

use crate::loops::dependences::Conflicts;
use crate::loops::ir::code::{Code, Coverage, Loop, Phase};
use crate::loops::ir::text::{ScheduleText, parse_schedule};
use crate::loops::ir::{Machine, Ranges};
use crate::loops::lower::lower;
use crate::loops::testing::examples::*;
use crate::loops::testing::{brute_force, random, with_scop};

const KERNEL: &str = "
    for i0 / 2
      for i1 / 8
        promote
          for i2
            for i0: unrolled
              for i1: vector 4
                S0";

const FUSED: &str = "
    contract t private 0 subscript 0 to 3
      for {S0: i0, S1: i0 + 1}
        for i1
          S0
        for i1
          S1";

const EXPANDED: &str = "
    for i0 / 64
      expand sum private 1 over i0 / 64
        for i0
          S0
        for i1
          for i0
            S1
        for i0
          S2";

/// The objection, or "legal".
fn verdict(scop: &str, schedule: &str) -> String {
    with_scop(scop, |scop| {
        match super::schedule(&Conflicts::new(scop), &parse_schedule(scop, schedule)) {
            Ok(()) => "legal".into(),
            Err(why) => why.reason.to_string().replace("its new schedule is illegal: ", ""),
        }
    })
}

#[test]
fn it_agrees_with_enumeration_on_random_transformations() {
    let mut verdicts = [0, 0];
    for (seed, mut random) in (0..150).map(|seed| (seed, Rng::with_seed(seed))) {
        with_scop(&random::scop(&mut random), |scop| {
            let (pairs, conflicts) = (brute_force::conflicts(scop), Conflicts::new(scop));
            for schedule in (0..6).map(|_| random::schedule(&mut random, scop)) {
                let is_legal = super::is_legal(&conflicts, &schedule).unwrap();
                assert_eq!(
                    is_legal,
                    brute_force::is_legal(&pairs, &schedule),
                    "seed {seed}\n{scop}{}",
                    ScheduleText(scop, &schedule)
                );
                verdicts[usize::from(is_legal)] += 1;
            }
        });
    }
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

#[test]
fn an_interchange_may_need_a_skew() {
    assert_eq!(verdict(SWEEP, "for i1\n for i0\n  S0"), "S0 overtakes S0 on u");
    assert_eq!(verdict(SWEEP, "for 2*i0 + i1\n for i0: parallel\n  S0"), "legal");
    assert_eq!(verdict(SWEEP, "for i0 + i1\n for i0: parallel\n  S0"), "S0 overtakes S0 on u");
}

#[test]
fn only_integer_sums_may_be_reordered_and_none_may_run_at_once() {
    let integers =
        PRODUCT.replace("fmuladd(a[i0][i2], b[i2][i1],", "add(a[i0][i2],").replace("c[", "n[");
    let [backwards, parallel] =
        ["-i2", "i2: parallel"].map(|band| format!("for i0\n for i1\n  for {band}\n   S0"));
    assert_eq!(verdict(PRODUCT, &backwards), "S0 overtakes S0 on c");
    assert_eq!(verdict(&integers, &backwards), "legal");
    assert_eq!(verdict(&integers, &parallel), "S0 overtakes S0 on n");
}

#[test]
fn each_store_runs_once() {
    let with = |leaves: &str| {
        verdict(SHARED_ROOT, &format!("for i0\n for i1\n  {}", leaves.replace("; ", "\n  ")))
    };
    assert_eq!(with("S0 if i0 - i1 >= 0; S0 if i1 - i0 - 1 >= 0"), "legal");
    assert_eq!(with("S0 if i0 - i1 >= 0; S0 if i1 - i0 >= 0"), "a store of S0 is repeated");
    assert_eq!(with("S0 stores 1"), "a store of S0 is missing");
    assert_eq!(with("S0 stores 1 2 reloads 0"), "a store of S0 is missing");
    assert_eq!(verdict(SHARED_ROOT, "for i0\n S0"), "S0 does not have one loop for each counter");
}

#[test]
fn a_scalar_needs_a_copy_for_each_live_value() {
    assert_eq!(verdict(COLUMN_SUMS, EXPANDED), "legal");
    for wrong in [
        EXPANDED.replace("expand sum private 1 over i0 / 64", "for i0 / 32"),
        EXPANDED.replace("over i0 / 64", "over i0 / 32"),
    ] {
        assert_eq!(verdict(COLUMN_SUMS, &wrong), "two values of sum share its storage");
    }
}

#[test]
fn a_scalar_may_live_only_in_the_element_that_it_ends_in() {
    let mapped = "map sum to y[i0]\n for i0\n  S0\n for i1\n  for i0\n   S1";
    assert_eq!(verdict(COLUMN_SUMS, mapped), "legal");
    let is_read_meanwhile = COLUMN_SUMS.replace("a[i1][i0])", "y[i1])");
    assert_eq!(verdict(&is_read_meanwhile, mapped), "sum does not fit into y[i0]");
}

#[test]
fn a_contracted_array_must_be_dead_and_have_enough_rows() {
    assert_eq!(verdict(PIPELINE, FUSED), "legal");
    assert_eq!(
        verdict(PIPELINE, &FUSED.replace("to 3", "to 2")),
        "two values of t share its storage"
    );
    assert_eq!(verdict(&PIPELINE.replace(" dead", ""), FUSED), "two values of t share its storage");
    assert_eq!(verdict(PIPELINE, &FUSED.replace("i0 + 1", "i0")), "S1 overtakes S0 on t");
}

#[test]
fn a_promoted_write_is_hidden_from_other_reads() {
    assert_eq!(verdict(PRODUCT, KERNEL), "legal");
    assert_eq!(
        verdict(&PRODUCT.replace("a[i0][i2]", "c[i0][i1 - 1]"), KERNEL),
        "S0 overtakes S0 on c"
    );
}

/// What the symbolic run says of lowered code, after a change to each part of it.
fn fault(scop: &str, schedule: &str, change: &impl Fn(Code) -> Code) -> Option<String> {
    fn everywhere(code: Code, change: &impl Fn(Code) -> Code) -> Code {
        change(code.map_parts(|part| everywhere(part, change)))
    }
    with_scop(scop, |scop| {
        let schedule = parse_schedule(scop, schedule);
        let mut program = lower(&mut Ranges::new(scop), Machine::EXAMPLE, &schedule, true).unwrap();
        assert!(super::code(scop, 1, &schedule, &program).unwrap() > 0);
        program.code = everywhere(program.code, change);
        super::code(scop, 1, &schedule, &program).err().map(|why| why.reason.to_string())
    })
}

#[test]
fn the_symbolic_run_sees_a_load_without_its_mask() {
    let unmasked = |code| match code {
        Code::Tile(tile, Phase::Load, _) => Code::Tile(tile, Phase::Load, Coverage::Full),
        other => other,
    };
    let triangle = PRODUCT.replace("i1 < p0", "i1 <= i0");
    assert!(fault(&triangle, KERNEL, &unmasked).unwrap().contains("reads beyond c"));
}

#[test]
fn the_symbolic_run_sees_a_wrong_bound() {
    let shortened = |code| match code {
        Code::For(header, body) if !body.has_loop() => {
            Code::For(Loop { last: header.last - 1, ..header }, body)
        }
        other => other,
    };
    assert!(fault(PIPELINE, FUSED, &shortened).unwrap().contains("leaves another value in b"));
}

#[test]
fn the_symbolic_run_sees_a_wrong_offset_into_a_buffer() {
    let moved = |code| match code {
        Code::Run(mut instance) if instance.statement.0 == 0 => {
            instance.writes[0] = instance.writes[0].map(|offset| offset.clone() - 8);
            Code::Run(instance)
        }
        other => other,
    };
    assert!(fault(COLUMN_SUMS, EXPANDED, &moved).unwrap().contains("leaves its buffer"));
}
