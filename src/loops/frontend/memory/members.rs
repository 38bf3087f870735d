//! What each instruction does to memory, before arrays have shapes.

use crate::analysis::calls::{CallSummary, PointerArgument};
use crate::llvm::{Analyses, Instruction, Opcode, Touch, Type, Value};
use crate::loops::detect::is_hint;
use crate::loops::frontend::AccessKind;
use crate::loops::frontend::evolution::{Evolution, Row};
use crate::loops::frontend::obligation::Given;
use crate::loops::ir::expr::Expr;
use crate::loops::limits;
use crate::loops::rejection::{Reason, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Base(Value),
    /// What the pointers in a table reach.
    Rows(Value),
    /// What the pointers reach that a loop passes around, by the first of its phis.
    Swapped(Instruction),
    /// The same for the rows of tables that are passed around.
    SwappedRows(Instruction),
    Errno,
    Elsewhere,
}

/// One access of an instruction.
#[derive(Clone)]
pub struct Member {
    pub instruction: Instruction,
    pub target: Target,
    pub kind: AccessKind,
    /// What a load or a store moves, or else a byte.
    pub ty: Type,
    pub row: Option<Row>,
    /// The offset and the length in bytes, unless it may reach the whole target.
    pub range: Option<Given<(Expr, Expr)>>,
    /// Whether data chooses one element in that range.
    pub is_lookup: bool,
}

pub struct Describer<'a> {
    pub analyses: Analyses,
    pub evolution: &'a Evolution<'a>,
    pub instruction: Instruction,
    /// The loops around its statement. Counters of a subregion's own loops are not known.
    pub depth: usize,
}

impl Describer<'_> {
    pub fn members(&self) -> Result<Vec<Member>> {
        let (instruction, module) = (self.instruction, self.analyses.function.module());
        if let Some((pointer, ty)) = instruction.accessed() {
            let kind = match instruction.opcode() {
                Opcode::Store => AccessKind::MustWrite,
                _ => AccessKind::Read,
            };
            let length = Given::plainly(i128::from(module.size_of(ty)).into());
            return Ok(vec![Member { ty, ..self.through(pointer, kind, Some(length))? }]);
        }
        let may_stall = self.evolution.invariants.stalls.contains(&instruction);
        let mut members =
            Vec::from_iter(may_stall.then(|| self.whole(Target::Elsewhere, AccessKind::MayWrite)));
        if !instruction.is_call() || instruction.is_pure() || is_hint(instruction) {
            return Ok(members);
        }

        let length = instruction.block_length();
        let length = length.and_then(|length| self.evolution.length(length, instruction.block()));
        let summary = CallSummary::of(self.analyses, instruction);
        for PointerArgument { pointer, touch } in summary.accessed_arguments() {
            for kind in kinds(touch).filter(|_| !pointer.is_null()) {
                let is_sure = kind == AccessKind::MayWrite && length.is_some();
                let kind = if is_sure { AccessKind::MustWrite } else { kind };
                members.push(self.through(pointer, kind, length.clone())?);
            }
        }
        let effects = summary.effects;
        let unnamed = [effects.others, effects.hidden].map(|touch| (Target::Elsewhere, touch));
        for (target, touch) in unnamed.into_iter().chain([(Target::Errno, effects.errno)]) {
            members.extend(kinds(touch).map(|kind| self.whole(target, kind)));
        }
        Ok(members)
    }

    fn whole(&self, target: Target, kind: AccessKind) -> Member {
        let ty = self.analyses.function.module().integer_type(8);
        Member {
            instruction: self.instruction,
            target,
            kind,
            ty,
            row: None,
            range: None,
            is_lookup: false,
        }
        .vague()
    }

    fn through(
        &self,
        pointer: Value,
        kind: AccessKind,
        length: Option<Given<Expr>>,
    ) -> Result<Member> {
        let instruction = self.instruction;
        if pointer.ty().address_space() != Some(0) {
            let what = "an access to another address space".into();
            return Err(Reason::UnsupportedInstruction(what).at(instruction));
        }
        let is_usable = |given: &Given<Expr>| {
            given.value.has_affine_parts() && given.is_checkable() && given.depth() <= self.depth
        };
        let address = self.evolution.address(pointer, instruction.block()).ok();
        let root = address
            .clone()
            .or_else(|| self.evolution.base(pointer))
            .ok_or(Reason::VariantBase.at(instruction))?;
        let first_of = |row: &Row| Some(self.evolution.cycle(row.load)?.0[0]);
        let target = match &root.row {
            None => Target::Base(root.base),
            Some(row) if let Some(first) = first_of(row) => Target::Swapped(first),
            Some(row) if let Some(first) = row.table.as_deref().and_then(first_of) => {
                Target::SwappedRows(first)
            }
            Some(_) => Target::Rows(root.base),
        };
        let member = self.whole(target, kind);
        let has_known_row = root.row.as_ref().is_none_or(|row| row.depth() <= self.depth);
        let offset = address
            .map(|address| address.offset)
            .filter(|offset| has_known_row && is_usable(offset));
        if offset.is_none()
            && instruction.opcode() == Opcode::Load
            && let Some(range) = self.table(pointer, root.base, is_usable)
        {
            return Ok(Member { range: Some(range), is_lookup: true, ..member });
        }
        Ok(match offset.zip(length.filter(is_usable)) {
            Some((offset, length)) => Member {
                kind,
                row: root.row,
                range: Some(offset.zip(length, |a, b| (a, b))),
                ..member
            },
            None => member,
        })
    }
}

impl Describer<'_> {
    /// The bytes that a load stays within, if its subscripts on data have few values, as a byte has.
    fn table(
        &self,
        mut pointer: Value,
        base: Value,
        is_usable: impl Fn(&Given<Expr>) -> bool,
    ) -> Option<Given<(Expr, Expr)>> {
        let module = self.analyses.function.module();
        let (mut first, mut length) = (0, i128::from(module.size_of(self.instruction.ty())));
        for _ in 0..limits::DEPTH {
            let step = pointer.as_offset(module).filter(|step| step.bits == 64)?;
            first += i128::from(step.constant);
            for (index, scale) in step.indices {
                let is_narrow = index.ty().integer_bits().is_some_and(|bits| bits <= 64);
                let (min, max) = is_narrow.then(|| self.analyses.signed_range(index))?;
                let [a, b] = [min, max].map(|end| i128::from(end) * i128::from(scale));
                (first, length) = (first + a.min(b), length + (a - b).abs());
                (length.max(first.abs()) <= limits::LOOKUP_TABLE).then_some(())?;
            }
            pointer = step.pointer;
            let start = self.evolution.address(pointer, self.instruction.block()).ok();
            if let Some(start) = start.filter(|start| is_usable(&start.offset)) {
                let is_flat = start.base == base && start.row.is_none();
                return is_flat.then(|| start.offset.map(|offset| (offset + first, length.into())));
            }
        }
        None
    }
}

impl Target {
    pub fn has_rows(self) -> bool {
        matches!(self, Self::Rows(_) | Self::Swapped(_) | Self::SwappedRows(_))
    }

    pub fn is_memory(self) -> bool {
        !matches!(self, Self::Errno | Self::Elsewhere)
    }
}

impl Member {
    pub fn writes(&self) -> bool {
        self.kind != AccessKind::Read
    }

    /// Whether it loads a vector only to take its lanes apart, as for a `complex<float>`.
    pub fn is_taken_apart(&self) -> bool {
        let takes_lane = |user: &Instruction| {
            user.opcode() == Opcode::ExtractElement && user.operand(1).as_integer().is_some()
        };
        self.instruction.opcode() == Opcode::Load
            && self.ty.scalar().is_float_or_double()
            && self.ty.lanes().is_some()
            && self.instruction.value().users().iter().all(takes_lane)
    }

    /// The same access, to any element of its target.
    pub fn vague(self) -> Self {
        let kind = if self.writes() { AccessKind::MayWrite } else { AccessKind::Read };
        Self { kind, row: None, range: None, ..self }
    }

    /// For a call that only sets `errno`, and only ever to one code: a number for that code.
    pub fn error_code(&self, analyses: Analyses) -> Option<usize> {
        let is_writing_call = self.instruction.is_call() && self.writes();
        is_writing_call.then(|| CallSummary::of(analyses, self.instruction).single_errno())?
    }
}

fn kinds(touch: Touch) -> impl Iterator<Item = AccessKind> {
    let read = touch.reads().then_some(AccessKind::Read);
    read.into_iter().chain(touch.writes().then_some(AccessKind::MayWrite))
}
