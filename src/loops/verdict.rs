//! Decides what becomes of a SCoP, and plans its versions: search, check, lower, guard.

use super::dependences::Dependences;
use super::detect::{Region, is_capture};
use super::frontend::{Model, Task};
use super::guards::{Guards, Selection};
use super::ir::code::Program;
use super::ir::text::{Listing, ScheduleText};
use super::ir::{Extension, Leaf, Machine, Mapping, Ranges, Schedule};
use super::rejection::{Reason, Rejection, Result, TOO_MUCH_CODE};
use super::search::versions::{self, Entry, Version, Versions};
use super::search::{Change, Choice, MIN_WORK, Nests, Setting, TIE, diagnosis};
use super::{check, emit, limits, lower};
use crate::access_summaries;
use crate::llvm::{Loop, Module};
use crate::options::{Feature, Options};

/// The new versions of a SCoP.
pub struct Plan {
    pub choices: Vec<Choice>,
    pub versions: Vec<emit::Version>,
    pub selection: Selection,
    pub guards: Guards,
    pub tests: Option<Program>,
}

/// The machines that a SCoP is scheduled for.
pub struct Machines {
    /// The build's own target.
    own: Machine,
    /// The one that most programs will find, and the rest.
    main: Machine,
    others: Vec<Machine>,
}

/// What to do with a SCoP.
pub enum Verdict {
    Capture(Box<Plan>),
    /// These of its nests are not worth another look. Any others gain.
    Dismiss(Vec<(Loop, Reason)>),
}

/// The register kernels that an attempt may build. They are most of the new code.
#[derive(Clone, Copy)]
pub enum Kernels {
    Any,
    Small,
    None,
}

impl Kernels {
    pub fn restrict(
        self,
        own: Machine,
        extensions: &[Extension],
        options: &Options,
    ) -> (Machines, Options) {
        let mut all = Vec::from_iter(extensions.iter().map(|&each| own.with(each)).chain([own]));
        if let Self::Small = self {
            let few = |each: &mut Machine| {
                each.vector_registers = each.vector_registers.min(limits::FEW_REGISTERS)
            };
            all.iter_mut().for_each(few);
        }
        let main = all.remove(if extensions.first() == Some(&Extension::Avx2) {
            0
        } else {
            all.len() - 1
        });
        let options = match self {
            Self::None => options.without(Feature::Kernels),
            _ => options.clone(),
        };
        (Machines { own, main, others: all }, options)
    }
}

impl Machines {
    /// For AVX-512 alone, unless that is the main one already. Only there are stores under a mask cheap.
    pub fn with_masks(&self) -> Option<Self> {
        let main = *self.others.iter().find(|own| own.extension == Some(Extension::Avx512))?;
        Some(Self { own: self.own, main, others: Vec::new() })
    }
}

pub fn can_share(module: Module, machine: Machine) -> bool {
    machine.has_scratch && emit::can_share(module)
}

pub fn judge(
    module: Module,
    model: &Model,
    nests: &[Loop],
    machines: &Machines,
    options: &Options,
) -> Result<Verdict> {
    let machine = machines.own;
    let scop = &model.scop;
    model.check_feasible()?;
    let reads_tables = !scop.arrays_with_rows().is_empty() || !model.uniforms.is_empty();
    if reads_tables && !(machine.has_scratch && emit::can_check_rows(module)) {
        return Err(Reason::VariantBase.into());
    }
    let options =
        &Options { threads: options.threads && can_share(module, machine), ..options.clone() };
    let dependences = Dependences::new(scop);
    let tests = Schedule::of_tests(scop);
    if let Some((tests, cause)) = tests.as_ref().zip(model.imprecision.clone()) {
        let is_plain = |id| !scop.statement(id).body.has_opaque_accesses();
        let in_turn = Schedule::sequence([tests.clone(), Schedule::of(scop)]);
        if !tests.slices().iter().all(|slice| is_plain(slice.statement))
            || !check::is_legal(&dependences.conflicts, &in_turn)?
        {
            return Err(cause);
        }
    }
    let setting = Setting::new(&dependences, machines.main, options);
    let scalar = Machine { loop_vector_bytes: 0, ..machine };
    let mut scheduled =
        Nests::schedule(&setting, if model.is_obstructed() { scalar } else { machine })?;
    versions::short_rows::reconsider(&setting, &mut scheduled)?;
    let choice = scheduled.choice(scop, &scheduled.nominal());
    tracing::debug!("scheduled\n{}", ScheduleText(scop, &choice.schedule));

    let mut gainers = nests.to_vec();
    gainers.retain(|&source| options.force || !changes_of(model, &choice, source).is_empty());
    // Where the model is vague, a smaller SCoP may see more, and needs fewer checks.
    if let Some(cause) = model.imprecision.as_ref().filter(|_| !options.force)
        && (gainers.len() < nests.len() || choice.changed.iter().all(|nest| nest.keeps_outermost))
    {
        return Err(cause.clone());
    }
    if gainers.len() < nests.len() {
        let why = |own| diagnosis::reason(scop, &scheduled, |id| model.loops[id.0] == own);
        let others = nests.iter().filter(|own| !gainers.contains(own));
        return Ok(Verdict::Dismiss(others.map(|&own| (own, why(own))).collect()));
    }
    let has_many_kernels = |choice: &Choice| {
        let is_kernel = |leaf: &&Leaf| leaf.mappings().any(|each| *each == Mapping::Promoted);
        choice.schedule.leaves().iter().filter(is_kernel).count() > limits::KERNELS * nests.len()
    };
    if has_many_kernels(&choice) {
        return Err(TOO_MUCH_CODE.into());
    }

    let mut ranges = Ranges::new(scop);
    let entry = Entry {
        checks: model.may_overlap.len() + scop.arrays.len(),
        tests_traps: model.may_raise(),
    };
    let Versions { all, selection } =
        versions::choose(&setting, &mut ranges, scheduled, &machines.others, entry)?;
    let is_small = selection.work.as_constant().is_some_and(|work| work < MIN_WORK);
    if !options.force && (is_small || all.is_empty()) {
        let reason = if is_small { Reason::TooSmall } else { Reason::Unprofitable };
        return Ok(Verdict::Dismiss(nests.iter().map(|&own| (own, reason.clone())).collect()));
    }
    let (mut choices, mut versions) = (Vec::new(), Vec::new());
    for Version { choice, machine } in all {
        // The checks are still to come.
        if !versions.is_empty()
            && (has_many_kernels(&choice) || !scop.polyhedra.context.has_most_left())
        {
            break;
        }
        expect_legal(check::schedule(&dependences.conflicts, &choice.schedule))?;
        let program = lower::lower(&mut ranges, machine, &choice.schedule, options.force)?;
        versions.push(emit::Version { machine, program });
        choices.push(choice);
    }
    let scalar = Machine { vector_bytes: 0, ..machine };
    let tests = tests.map(|own| lower::lower(&mut ranges, scalar, &own, false)).transpose()?;
    let programs = Vec::from_iter(versions.iter().map(|version| &version.program).chain(&tests));
    let guards = Guards::of(model, &mut ranges, &programs, access_summaries::are_wanted(module))?;
    if guards.needs_errno(model) && !machine.knows_errno {
        return Err(Reason::Call("a function that sets errno".into()).into());
    }
    let plan = Plan { choices, versions, selection, guards, tests };
    tracing::debug!("lowered\n{}", plan.listing(model, plan.versions.len()));
    Ok(Verdict::Capture(Box::new(plan)))
}

impl Plan {
    /// Whether all innermost loops of its region have new versions that gain about as much. Those were
    /// made from plainer IR.
    pub fn is_outdone(&self, Task { analyses, forest, .. }: Task, region: &Region) -> bool {
        let is_served =
            |own: Loop| !forest.children(Some(own)).is_empty() || emit::is_fallback(analyses, own);
        let rivals = region.instructions().filter(|&each| is_capture(each)).map(emit::gain_of);
        let is_unmodelled = |own: &Change| matches!(own, Change::TiledInTime | Change::Shared);
        rivals.reduce(f64::min).is_some_and(|rival| self.choices[0].gain < TIE * rival)
            && region.loops().into_iter().all(is_served)
            && !self.choices[0].changed.iter().flat_map(|nest| &nest.changes).any(is_unmodelled)
    }

    /// Of the first `count` versions.
    pub fn listing(&self, model: &Model, count: usize) -> String {
        let is_large = Some(self.selection.is_large(count)).filter(|own| *own != true.into());
        let mut text =
            is_large.map_or(String::new(), |own| format!("if (!({own})) goto original;\n"));
        text += &self.guards.to_string();
        if let Some(program) = &self.tests {
            text += "// Unless all these are true, goto original.\n";
            text += &Listing { scop: &model.scop, program }.to_string();
        }
        for (number, emit::Version { machine, program }) in
            self.versions[..count].iter().enumerate()
        {
            if count > 1 {
                text += &format!("// {}\n", emit::version_name(number, *machine));
            }
            text += &Listing { scop: &model.scop, program }.to_string();
        }
        text
    }
}

/// What was done to an outermost loop.
pub fn changes_of<'c>(model: &Model, choice: &'c Choice, source: Loop) -> &'c [Change] {
    let nest = choice
        .changed
        .iter()
        .find(|nest| nest.outermost.iter().any(|id| model.loops[id.0] == source));
    nest.map_or(&[], |nest| &nest.changes)
}

/// An objection of a checker is an internal error.
pub fn expect_legal<T>(verdict: Result<T>) -> Result<T> {
    match verdict {
        Err(Rejection { reason: illegal @ Reason::IllegalSchedule(_), .. }) => panic!("{illegal}"),
        verdict => verdict,
    }
}
