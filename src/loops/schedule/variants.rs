//! Other statements that do the same as a nest's own, and may have a better schedule.

use super::nests::Scheduler;
use super::{cells, diagonals, search, sinking, skewing, splitting, stages, temporaries};
use crate::loops::limits;
use crate::loops::model::{Access, Array, Scop, Statement, StatementId, Storage};
use crate::loops::rejection::{Reason, Result};
use crate::loops::verify::verify;
use crate::options::Feature;

#[derive(Clone)]
pub struct Variant<'c> {
    pub statements: Vec<Statement<'c>>,
    pub arrays: Vec<Array>,
    /// For the remark, where the schedule alone does not show it.
    pub changes: Vec<&'static str>,
}

impl<'c> Variant<'c> {
    /// What the SCoP holds now.
    pub fn current(scop: &Scop<'c>) -> Self {
        Self { statements: scop.statements.clone(), arrays: scop.arrays.clone(), changes: vec![] }
    }

    pub fn with(&self, statements: Vec<Statement<'c>>, change: Option<&'static str>) -> Self {
        let changes = self.changes.iter().copied().chain(change).collect();
        Self { statements, arrays: self.arrays.clone(), changes }
    }

    /// What the SCoP holds after one more change.
    fn taken_from(&self, scop: &Scop<'c>, change: &'static str) -> Self {
        Self { changes: [&self.changes[..], &[change]].concat(), ..Self::current(scop) }
    }

    pub fn install(&self, scop: &mut Scop<'c>) {
        scop.statements.clone_from(&self.statements);
        scop.arrays.clone_from(&self.arrays);
    }

    /// Installs it, and checks that its loops, as they stand, keep the source's dependences.
    pub fn is_legal(&self, scop: &mut Scop<'c>) -> Result<bool> {
        self.install(scop);
        let all: Vec<StatementId> = scop.statement_ids().collect();
        let loops = |id: StatementId| &scop.statement(id).loops[..];
        match verify(scop, &search::source_order(&loops, &all, &Default::default())) {
            Err(why) if matches!(why.reason, Reason::IllegalSchedule(_)) => Ok(false),
            verdict => verdict.map(|_| true),
        }
    }
}

/// The nest with its sums in their elements, where they are only copied there. That spares a kernel
/// their expansion. The SCoP is left with that.
pub fn simplified<'c>(own: Variant<'c>, scop: &mut Scop<'c>) -> Result<Variant<'c>> {
    own.install(scop);
    if own.statements.iter().any(|each| each.depth() > 2) {
        cells::house(scop, cells::Which::Copied)?;
    }
    Ok(Variant::current(scop))
}

/// The SCoP is left with any of them.
pub fn of<'c>(
    own: &Variant<'c>,
    scop: &mut Scop<'c>,
    &Scheduler { module, machine, options }: &Scheduler,
) -> Result<Vec<Variant<'c>>> {
    let may_stage = options.allows(Feature::Tiling) && options.allows(Feature::Fission);
    let mut variants = Vec::new();
    own.install(scop);
    if options.allows(Feature::Fission) {
        variants.extend(splitting::split(scop)?.map(|all| own.with(all, Some("index set split"))));
    }
    if machine.has_scratch
        && options.allows(Feature::Expansion)
        && temporaries::expand(scop, module)?
    {
        variants.push(own.taken_from(scop, "temporary array expanded"));
        own.install(scop);
    }
    if options.allows(Feature::Interchange) {
        variants.extend(skewing::skew(scop)?.map(|all| own.with(all, Some("skewed"))));
    }
    cells::house(scop, cells::Which::All)?;
    let mut bases = vec![Variant::current(scop)];
    if options.allows(Feature::Interchange) {
        bases.extend(by_rows(&bases[0], scop)?);
        variants.extend(bases[1..].iter().cloned());
    }
    for base in bases {
        base.install(scop);
        if options.allows(Feature::Interchange) {
            variants.extend(sinking::sink(scop)?.map(|all| base.with(all, None)));
        }
        if may_stage {
            variants.extend(in_stages(&base, scop)?);
        }
    }
    Ok(variants)
}

fn by_rows<'c>(own: &Variant<'c>, scop: &mut Scop<'c>) -> Result<Option<Variant<'c>>> {
    // A scalar that lives through a diagonal has no place in a row.
    let lives_long = |access: &Access| {
        matches!(scop.array(access.array).storage, Storage::Scalar { private: 1, .. })
    };
    if scop.statements.iter().flat_map(Statement::accesses).any(lives_long) {
        return Ok(None);
    }
    for statements in diagonals::straighten(scop) {
        let candidate = own.with(statements, Some("diagonals turned into rows"));
        if candidate.is_legal(scop)? {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

fn in_stages<'c>(base: &Variant<'c>, scop: &mut Scop<'c>) -> Result<Option<Variant<'c>>> {
    if !stages::stage(scop)? || scop.statements.len() > limits::STATEMENTS {
        return Ok(None);
    }
    let candidate = base.taken_from(scop, "blocked in stages");
    Ok(candidate.is_legal(scop)?.then_some(candidate))
}
