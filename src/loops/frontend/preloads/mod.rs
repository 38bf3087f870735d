//! Decides when each invariant load may run before the SCoP, and what must be checked for it.
//!
//! ```text
//! for (i = 0; i < n; i++)       becomes    p = n > 0 ? s->data : null;
//!   s->data[i] = 0;                        if (&s->data is apart from p[0..n)) for (...) p[i] = 0;
//! ```
//!
//! The original follows the model until an assumption fails, or a store changes a preloaded value.
//! So a load is safe if the model runs it, and neither can happen before it first does. A load that
//! is not made leaves a zero, which no instance of the model uses.

mod hazards;

use std::collections::{BTreeSet, HashMap};

use super::assumptions::Risks;
use super::domains::{BlockDomain, BlockDomains};
use super::evolution::{Evolution, Row, Uniform};
use super::interiors::Interiors;
use super::invariants::Hoisting;
use super::memory::Memory;
use super::obligation::Given;
use super::{Access, ArrayId, ByteSpan, Parameter, Storage, is_small};
use crate::exceptions::{Raises, raises};
use crate::isl::{Dim, Set};
use crate::llvm::{Analyses, Instruction, Opcode, Value};
use crate::loops::detect::{Region, temporaries};
use crate::loops::ir::expr::{Condition, Expr, Interval, ParameterId};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::limits;
use crate::loops::rejection::Rejection;

/// A class of loads from one address, one computation that may trap or raise an exception, or a temporary's block.
pub struct Preload {
    pub name: String,
    pub members: Vec<Instruction>,
    /// What a load reads.
    pub span: Option<ByteSpan>,
    /// Whether the model runs a member.
    pub runs: Condition,
    /// Whether the original is then sure to, if the `hazards` pass too.
    pub is_safe: Condition,
    pub hazards: Vec<Hazard>,
    /// The arrays whose writes must miss its own bytes.
    pub overwritten_by: Vec<ArrayId>,
    /// The earlier preloads that it relies on, directly or not.
    needs: BTreeSet<usize>,
}

/// A write that may come before a preload, and may change an earlier one that it relies on.
pub struct Hazard {
    pub runs: Condition,
    /// Whether its address does not wrap.
    pub is_exact: Condition,
    /// Its bytes, and those that it must miss.
    pub spans: [ByteSpan; 2],
}

impl Preload {
    pub fn always_loads(&self) -> bool {
        self.runs == true.into()
            && self.is_safe == true.into()
            && self.hazards.is_empty()
            && !self.allocates()
    }

    /// LLVM would take such an operation out of a branch. So it runs in any case, on harmless
    /// operands where the source's does not.
    pub fn is_masked(&self) -> bool {
        self.members[0].is_speculatable() && raises(self.members[0]) != Raises::Never
    }

    pub fn allocates(&self) -> bool {
        temporaries::is_allocation(self.members[0])
    }
}

pub enum Setback {
    /// These instructions are not invariant after all.
    Doubts(Vec<Instruction>),
    Rejected(Rejection),
}

type Result<T> = std::result::Result<T, Setback>;

impl<T: Into<Rejection>> From<T> for Setback {
    fn from(why: T) -> Self {
        Self::Rejected(why.into())
    }
}

pub struct Planner<'a, 'c> {
    pub analyses: Analyses,
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    pub domains: &'a BlockDomains<'c>,
    pub memory: &'a Memory,
    pub risks: &'a Risks<'c>,
}

/// The preloads so far, and those that are being planned.
#[derive(Default)]
struct Planned {
    classes: HashMap<Value, Vec<Instruction>>,
    /// Loads from a table that stand for all its entries.
    samples: HashMap<Value, (Value, Row)>,
    done: Vec<Preload>,
    open: Vec<Value>,
    needs: HashMap<Value, BTreeSet<usize>>,
}

impl<'c> Planner<'_, 'c> {
    /// The preloads behind the parameters and some other invariants, in an order that works.
    pub fn plan(&self, region: &Region, roots: &[Value]) -> Result<Vec<Preload>> {
        let mut progress = Planned::default();
        for member in region.instructions().filter(|&i| self.evolution.invariants.is_preloaded(i)) {
            let class = self.evolution.representative(member.value());
            progress.classes.entry(class).or_default().push(member);
        }
        for reads in self.evolution.rotations().iter().flat_map(|rotation| &rotation.first_reads) {
            if reads[0].opcode() == Opcode::Load {
                progress.classes.insert(reads[0].value(), reads.clone());
            }
        }
        // Most doubts are found here, all at once, and so cost one more attempt and not several.
        let mut doubts = Vec::new();
        for first in region.instructions() {
            let class = progress.classes.get(&first.value());
            if let Some(members) = class
                && self.is_hopeless(members)?
            {
                doubts.extend(members);
            }
        }
        if !doubts.is_empty() {
            return Err(Setback::Doubts(doubts));
        }
        let parameters = self.evolution.parameters();
        for Uniform { table, from, to, .. } in self.evolution.uniforms() {
            if ![from.load, to.load].iter().all(|&load| self.domains.is_unguarded(load)) {
                return Err(Setback::Doubts(vec![from.load, to.load]));
            }
            progress
                .samples
                .extend([&from, &to].map(|row| (row.load.value(), (table, row.clone()))));
            self.needs([table], &mut progress)?;
        }
        self.needs(
            parameters.iter().flat_map(Parameter::sources).chain(roots.iter().copied()),
            &mut progress,
        )?;
        Ok(progress.done)
    }

    /// Whether a class is only loaded under tests on data, or no check could show it to be unchanged.
    fn is_hopeless(&self, members: &[Instruction]) -> Result<bool> {
        let mut is_sure = self.is_harmless(members)
            || members.iter().any(|&member| self.domains.is_unguarded(member));
        for &member in members {
            is_sure = is_sure || self.interior(member)?.is_some();
        }
        if !is_sure {
            return Ok(true);
        }
        let Some(ByteSpan { base, bytes }) = self.span(members[0]) else { return Ok(false) };
        for (writer, write) in self.overwrites(members) {
            let array = &self.memory.arrays[write.value.array.0];
            let Some(written) = write.value.bytes(array.strides()) else {
                match array.storage {
                    Storage::Errno { .. } => continue,
                    _ => return Ok(true),
                }
            };
            let is_fixed = bytes.first.as_constant().is_some() || bytes.first == written.first;
            if array.flat_base() == base
                && (is_fixed || !self.shapes_the_model(members))
                && self.may_hit(writer, write, &written, &bytes)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn interior(&self, member: Instruction) -> Result<Option<Set<'c>>> {
        let Self { polyhedra, evolution, domains, memory, .. } = *self;
        Ok(Interiors { polyhedra, evolution, domains, memory }.of_instruction(member)?)
    }

    fn is_harmless(&self, members: &[Instruction]) -> bool {
        members.iter().any(|member| match self.evolution.invariants.hoisting(member.value()) {
            Some(kind) => {
                kind != Hoisting::Conditional
                    && !self.evolution.invariants.may_raise_falsely(*member)
            }
            // The first load of a swapped value.
            None => {
                member.is_speculatable()
                    && self.evolution.invariants.hoisting(member.operand(0))
                        == Some(Hoisting::Settled)
            }
        })
    }

    /// Whether the value is a pointer, or is in a bound or an affine condition.
    fn shapes_the_model(&self, members: &[Instruction]) -> bool {
        let (value, values) =
            (self.evolution.representative(members[0].value()), self.evolution.parameters());
        let mut used = self.polyhedra.parameters().into_iter().flat_map(|each| each.parameters());
        value.ty().address_space().is_some()
            || used.any(|id| values[id.0] == Parameter::Value(value))
    }

    fn span(&self, member: Instruction) -> Option<ByteSpan> {
        (member.opcode() == Opcode::Load).then(|| {
            let (base, offset) = self.evolution.place_of(member);
            let size = self.evolution.invariants.module().size_of(member.ty());
            ByteSpan { base: Some(base), bytes: Interval::from(offset, size) }
        })
    }

    fn overwrites(&self, members: &[Instruction]) -> Vec<(Instruction, &Given<Access>)> {
        let invariants = self.evolution.invariants;
        let overwrites =
            |writer| members.iter().any(|&m| invariants.overwriters(m).contains(&writer));
        self.memory.writes().filter(|&(writer, _)| overwrites(writer)).collect()
    }

    /// For a write to the same array as the bytes are in.
    fn may_hit(
        &self,
        writer: Instruction,
        write: &Given<Access>,
        written: &Interval,
        bytes: &Interval,
    ) -> Result<bool> {
        let place = self.domains.of(writer);
        let meets = Condition::all([
            written.first.clone().at_most(bytes.last.clone()),
            written.last.clone().at_least(bytes.first.clone()),
        ]);
        let hits = || place.domain.clone().intersect(self.polyhedra.set(&meets, place.loops.len()));
        Ok(!meets.is_affine() || !write.obligations.is_empty() || !hits().is_empty()?)
    }

    /// Plans the preloads behind some values, and returns them all.
    fn needs(
        &self,
        values: impl IntoIterator<Item = Value>,
        progress: &mut Planned,
    ) -> Result<BTreeSet<usize>> {
        let mut all = BTreeSet::new();
        for value in values {
            let Some(instruction) = self.evolution.invariants.definition(value) else { continue };
            let value = self.evolution.representative(value);
            if !progress.needs.contains_key(&value) {
                if progress.open.contains(&value) || progress.open.len() > limits::EXPRESSION_DEPTH
                {
                    return Err(Setback::Doubts(
                        progress.classes.get(&value).cloned().unwrap_or(vec![instruction]),
                    ));
                }
                progress.open.push(value);
                let needs = match progress.classes.get(&value).cloned() {
                    Some(members) => self.preload(members, progress)?,
                    None if let Some((table, row)) = progress.samples.get(&value).cloned() => {
                        self.sample(table, row, progress)?
                    }
                    None if self.evolution.invariants.may_raise_falsely(instruction) => {
                        self.preload(vec![instruction], progress)?
                    }
                    None => self.needs(instruction.operands(), progress)?,
                };
                progress.open.pop();
                progress.needs.insert(value, needs);
            }
            all.extend(&progress.needs[&value]);
        }
        Ok(all)
    }

    fn preload(
        &self,
        members: Vec<Instruction>,
        progress: &mut Planned,
    ) -> Result<BTreeSet<usize>> {
        let (first, span) = (members[0], self.span(members[0]));
        let (runs, is_safe) = match self.is_harmless(&members) {
            true => (true.into(), true.into()),
            false => self.conditions(&members)?,
        };
        if is_safe == false.into() && runs != false.into() {
            return Err(Setback::Doubts(members));
        }
        let mut inputs = span.as_ref().map_or(first.operands(), |span| self.inputs_of(span));
        inputs.extend(self.values(runs.parameters().into_iter().chain(is_safe.parameters())));

        let mut overwritten_by = Vec::new();
        for (writer, write) in self.overwrites(&members) {
            let (array, ByteSpan { base, bytes }) =
                (&self.memory.arrays[write.value.array.0], span.as_ref().expect("a load"));
            let written = write.value.bytes(array.strides()).filter(|_| array.flat_base() == *base);
            let may_hit =
                written.map_or(Ok(true), |written| self.may_hit(writer, write, &written, bytes))?;
            if may_hit && !overwritten_by.contains(&write.value.array) {
                overwritten_by.push(write.value.array);
            }
        }
        let name = first.value().source_path(first).unwrap_or_else(|| first.description());
        let needs = self.needs(inputs, progress)?;
        self.add(
            Preload {
                name,
                members,
                span,
                runs,
                is_safe,
                hazards: Vec::new(),
                overwritten_by,
                needs,
            },
            progress,
        )
    }

    /// Loads a table's entry that the original is sure to load.
    fn sample(
        &self,
        table: Value,
        Row { load, entry, .. }: Row,
        progress: &mut Planned,
    ) -> Result<BTreeSet<usize>> {
        // Later instances may also depend on the samples that follow this one.
        let place = self.domains.of(load);
        let first = place.domain.clone().lexmin();
        let (reached, holds) = self.surely_reached(load, &first, &[load])?;
        let outer = |set: Set<'c>| {
            set.project_out(Dim::Out, entry.depth(), place.loops.len() - entry.depth()).coalesce()
        };
        let (runs, reached) =
            (self.polyhedra.is_inhabited(&place.opening)?, outer(reached.unwrap_or(first)));
        if reached.is_empty()? {
            return Err(Setback::Doubts(vec![load]));
        }
        let is_safe = Condition::all([holds, self.polyhedra.is_inhabited(&reached)?]);
        let span = ByteSpan {
            base: Some(table),
            bytes: Interval::from(self.polyhedra.range(&entry, &reached)?.first, 8),
        };
        let used = self.values(&runs.parameters() | &is_safe.parameters());
        let needs = self.needs(self.inputs_of(&span).into_iter().chain(used), progress)?;
        let name = load.value().source_path(load).unwrap_or_else(|| load.description());
        self.add(
            Preload {
                name,
                members: vec![load],
                span: Some(span),
                runs,
                is_safe,
                hazards: Vec::new(),
                overwritten_by: Vec::new(),
                needs,
            },
            progress,
        )
    }

    fn add(&self, mut preload: Preload, progress: &mut Planned) -> Result<BTreeSet<usize>> {
        if !self.is_harmless(&preload.members) {
            self.add_hazards(&mut preload, progress)?;
        }
        let with_itself = preload.needs.iter().copied().chain([progress.done.len()]).collect();
        progress.done.push(preload);
        Ok(with_itself)
    }

    /// When the model runs a member, and when the original is then sure to.
    fn conditions(&self, members: &[Instruction]) -> Result<(Condition, Condition)> {
        let opening = |member: Instruction| self.domains.of(member).opening.clone().parameters();
        let (mut widest, mut sorted) = (Vec::<Instruction>::new(), members.to_vec());
        sorted.sort_by_key(|&member| !self.domains.is_unguarded(member));
        'members: for member in sorted {
            for &kept in &widest {
                if opening(member).is_subset(&opening(kept))? {
                    continue 'members;
                }
            }
            for index in (0..widest.len()).rev() {
                if self.domains.is_unguarded(member)
                    && opening(widest[index]).is_subset(&opening(member))?
                {
                    widest.remove(index);
                }
            }
            widest.push(member);
        }

        let (mut runs, mut safe, mut is_always_safe) = (Vec::new(), Vec::new(), true);
        let is_alone = widest.len() == 1;
        for member in widest {
            runs.push(self.polyhedra.is_inhabited(&self.domains.of(member).opening)?);
            let reached = match self.domains.is_unguarded(member) {
                true => self.is_reached(member, members)?,
                false => self.is_reached_inside(member, members)?,
            };
            is_always_safe &= reached == true.into();
            safe.push(if is_alone {
                reached
            } else {
                Condition::all([runs[runs.len() - 1].clone(), reached])
            });
        }
        let runs = Condition::any(runs);
        let safe = if is_always_safe { true.into() } else { Condition::any(safe) };
        Ok((runs, safe))
    }

    /// Whether a member that the model runs, or another of its class, comes before any wrong turn.
    fn is_reached(&self, member: Instruction, class: &[Instruction]) -> Result<Condition> {
        let (place, (reached, holds)) = (
            self.domains.of(member),
            self.surely_reached(member, &self.domains.of(member).domain, class)?,
        );
        let Some(reached) = reached else { return Ok(holds) };
        let within: Set = place.domain.clone().parameters().intersect(self.risks.possible.clone());
        if within.is_empty()? {
            return Ok(false.into());
        }
        Ok(Condition::all([holds, self.polyhedra.condition(reached.parameters(), within)?]))
    }

    /// The same for a member under padding tests, which runs if their interior is not empty.
    fn is_reached_inside(&self, member: Instruction, class: &[Instruction]) -> Result<Condition> {
        let Some(interior) = self.interior(member)? else { return Ok(false.into()) };
        let (reached, holds) = self.surely_reached(member, &interior, class)?;
        let sizes = self.polyhedra.parameters_of(&interior)?.into_iter().map(is_small);
        let runs = self.polyhedra.is_inhabited(&reached.unwrap_or(interior))?;
        Ok(Condition::all(sizes.chain([holds, runs])))
    }

    fn surely_reached(
        &self,
        member: Instruction,
        domain: &Set<'c>,
        class: &[Instruction],
    ) -> Result<(Option<Set<'c>>, Condition)> {
        let place = BlockDomain {
            position: self.domains.positions[&member],
            domain: domain.clone(),
            ..self.domains.of(member).clone()
        };
        let is_later = |parameter: &Expr| {
            let sources =
                self.values(parameter.parameters()).into_iter().filter_map(Value::as_instruction);
            sources
                .filter_map(|source| self.domains.positions.get(&source))
                .any(|&position| position >= place.position)
        };
        Ok(self.risks.surely_reached(self.polyhedra, is_later, &place, |branch| {
            self.follows(class, branch)
        })?)
    }

    /// Whether some member has run whenever the instruction does.
    fn follows(&self, class: &[Instruction], instruction: Instruction) -> bool {
        class.iter().any(|&member| self.analyses.dominates(member, instruction))
    }

    fn inputs_of(&self, span: &ByteSpan) -> Vec<Value> {
        span.base.into_iter().chain(self.values(span.parameters())).collect()
    }

    fn values(&self, ids: impl IntoIterator<Item = ParameterId>) -> Vec<Value> {
        let values = self.evolution.parameters();
        ids.into_iter().flat_map(|id| values[id.0].sources()).collect()
    }
}
