use fastrand::Rng;

use super::{Change, Nests, Setting};
use crate::loops::check;
use crate::loops::dependences::Dependences;
use crate::loops::ir::text::ScheduleText;
use crate::loops::ir::{Machine, Ranges, Scop};
use crate::loops::lower::lower;
use crate::loops::testing::examples::*;
use crate::loops::testing::{random, with_scop};
use crate::options::{Feature, Options};

/// The changes and the schedule, which must pass both checks.
fn chosen_for(scop: &Scop, options: &Options) -> (Vec<Change>, String) {
    let dependences = Dependences::new(scop);
    let setting = Setting::new(&dependences, Machine::EXAMPLE, options);
    let nests = Nests::schedule(&setting, Machine::EXAMPLE).unwrap();
    let choice = nests.choice(scop, &nests.nominal());
    let text = ScheduleText(scop, &choice.schedule).to_string();
    let checked = check::schedule(&dependences.conflicts, &choice.schedule).and_then(|()| {
        let program = lower(&mut Ranges::new(scop), Machine::EXAMPLE, &choice.schedule, true)?;
        check::code(scop, 2, &choice.schedule, &program)
    });
    checked.unwrap_or_else(|why| panic!("{}\n{scop}{text}", why.reason));
    (choice.changed.into_iter().flat_map(|nest| nest.changes).collect(), text)
}

fn changes(scop: &str, options: &Options) -> Vec<Change> {
    with_scop(scop, |scop| chosen_for(scop, options).0)
}

fn with_threads() -> Options {
    Options { threads: true, ..Options::default() }
}

#[test]
fn a_product_gets_a_kernel_unless_that_is_off() {
    assert_eq!(
        changes(PRODUCT, &Options::default()),
        [Change::Kernel { rows: 6, columns: 8, packed: 2 }]
    );
    assert!(
        changes(PRODUCT, &Options::default().without(Feature::Kernels))
            .contains(&Change::Interchanged)
    );
}

#[test]
fn a_good_nest_stays_as_it_is() {
    assert_eq!(changes(SHARED_ROOT, &Options::default()), []);
}

#[test]
fn a_sum_down_columns_gets_its_scalar_expanded() {
    assert!(changes(COLUMN_SUMS, &Options::default()).contains(&Change::ScalarsExpanded));
}

#[test]
fn only_a_dead_temporary_is_contracted() {
    assert_eq!(changes(PIPELINE, &Options::default()), [Change::Fused, Change::Contracted]);
    assert!(
        !changes(&PIPELINE.replace(" dead", ""), &Options::default()).contains(&Change::Contracted)
    );
}

#[test]
fn a_costly_shared_value_is_not_computed_twice() {
    // The two stores would each like another order.
    let (_, schedule) = with_scop(&SHARED_ROOT.replace("c[i0][i1]", "c[i1][i0]"), |scop| {
        chosen_for(scop, &Options::default())
    });
    let leaves: Vec<&str> = schedule.lines().filter(|line| line.contains("S0")).collect();
    assert_eq!(leaves.iter().filter(|leaf| !leaf.contains("reloads")).count(), 1, "{schedule}");
}

#[test]
fn time_tiles_must_pay_like_any_other_change() {
    assert_eq!(changes(JACOBI, &Options::default()), [Change::TiledInTime]);
    assert_eq!(
        changes(
            &JACOBI.replace(
                "= b[i1][i2]",
                "= sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(sqrt(b[i1][i2]))))))))"
            ),
            &Options::default()
        ),
        []
    );
}

#[test]
fn threads_compose_with_time_tiles_skews_and_blocks() {
    for (scop, change) in
        [(JACOBI, Change::TiledInTime), (SWEEP, Change::Skewed), (ELIMINATION, Change::Blocked)]
    {
        let all = changes(scop, &with_threads());
        assert!(all.contains(&change) && all.contains(&Change::Shared), "{all:?}");
    }
}

#[test]
fn whatever_it_chooses_for_a_random_scop_is_right() {
    let options = Options { force: true, ..with_threads() };
    let is_changed = |mut random: Rng| !changes(&random::scop(&mut random), &options).is_empty();
    let count = (0..100).map(Rng::with_seed).map(is_changed).filter(|&is| is).count();
    assert!(count > 30, "only {count} were changed");
}
