//! The cycles of one operation, as a scalar and in lanes.

use super::Prices;
use crate::exceptions::{Raises, raises};
use crate::llvm::{Instruction, Opcode, Value};
use crate::loops::vectorizer::analysis::{Pattern, Sum};
use crate::loops::vectorizer::tuning::*;
use crate::loops::vectorizer::vector_forms::{self, VectorForm};

impl Prices<'_> {
    /// Its throughput and its latency.
    pub(super) fn scalar(&self, operation: Instruction) -> (f64, f64) {
        use Opcode::*;
        let is_named = |name: &str| operation.calls_intrinsic(name);
        if let Some(&number) = self.plan.accesses.numbers.get(&operation) {
            let access = &self.plan.accesses.all[number];
            let walk = if self.walks[number] { COLUMN_WALK } else { 0.0 };
            return if access.is_write { (STORE + walk, 0.0) } else { (LOAD + walk, 5.0) };
        }
        match operation.opcode() {
            Phi | Freeze | BitCast | Trunc | PtrToInt | IntToPtr => (0.0, 0.0),
            Call if is_named("llvm.arithmetic.fence") => (0.0, 0.0),
            FDiv => (DIVISION, 13.0),
            Call if is_named("llvm.sqrt") => (ROOT, 20.0),
            SDiv | UDiv | SRem | URem if operation.operand(1).is_constant() => (1.0, 6.0),
            SDiv | UDiv | SRem | URem => (6.0, 12.0),
            FRem | Call => match vector_forms::of(operation, self.target) {
                VectorForm::Saturating => (2.0, 9.0),
                VectorForm::Root => (ROOT, 20.0),
                VectorForm::LaneByLane if self.bytes(operation.ty()) <= 4 => {
                    (SINGLE_CALL, SINGLE_CALL_LATENCY)
                }
                VectorForm::LaneByLane => (CALL, CALL_LATENCY),
                VectorForm::Whole if operation.is_multiply_add() => (0.5, 4.0),
                VectorForm::Whole if operation.ty().is_floating_point() => (0.5, 2.0),
                VectorForm::Whole => (0.5, 2.0),
            },
            FAdd | FSub | FMul => (FLOAT, 3.0),
            FCmp | FpToSi | FpToUi | SiToFp | UiToFp | FpExt | FpTrunc => (0.7, 4.0),
            Mul => (0.7, 3.0),
            _ => (ISSUE, 1.0),
        }
    }

    pub(super) fn vector(&self, operation: Instruction, lanes: u32) -> (f64, f64) {
        use Opcode::*;
        let (plan, count) = (self.plan, f64::from(lanes));
        let at = plan.flow.position(operation.block());
        let is_masked =
            self.is_first || !plan.has_all_lanes(at) || !plan.tests_of(operation).is_empty();
        if let Some(&number) = plan.accesses.numbers.get(&operation) {
            let latency = match plan.patterns[number] {
                _ if operation.opcode() != Load => 0.0,
                Pattern::Scattered => {
                    GATHER_LATENCY + if is_masked { MASKED_GATHER_LATENCY } else { 0.0 }
                }
                _ => 8.0,
            };
            return (self.access(number, lanes, is_masked), latency);
        }
        let ((issue, latency), form) =
            (self.scalar(operation), vector_forms::of(operation, self.target));
        let types = operation.operands().into_iter().chain([operation.value()]).map(Value::ty);
        let registers = types.map(|ty| self.registers(ty, lanes)).fold(1.0, f64::max);
        let divider =
            registers * (f64::from(self.machine.vector_bytes) / self.divider_bytes()).max(1.0);
        let is_long =
            operation.ty().integer_bits() == Some(64) && !self.target.has_x86_feature("avx512dq");
        let fills =
            if is_masked && raises(operation) != Raises::Never { FILL * registers } else { 0.0 };
        let own = match operation.opcode() {
            _ if form == VectorForm::LaneByLane => {
                let active = self.active_share(at);
                let time = count * active * (issue + LANE_CALL) + CALL_SPILLS;
                return (time, time + latency - issue);
            }
            SDiv | UDiv | SRem | URem if !operation.operand(1).is_constant() || is_long => {
                count * (issue + 1.5)
            }
            SDiv | UDiv | SRem | URem => 3.0 * registers,
            FDiv => issue * divider,
            Call if issue == ROOT => issue * divider,
            Call if form == VectorForm::Saturating => {
                if is_long {
                    2.0 * count
                } else {
                    2.0 * registers
                }
            }
            Mul if is_long => 2.5 * registers,
            FpToSi | FpToUi | SiToFp | UiToFp
                if !self.target.has_x86_feature("avx512dq") && self.is_scalarized(operation) =>
            {
                2.0 * count
            }
            Phi if plan.divergence.is_join[at] => {
                self.blend() * registers * (operation.operands().len() as f64 - 1.0).max(1.0)
            }
            Phi | Freeze | BitCast | PtrToInt | IntToPtr => 0.0,
            Call if issue == 0.0 => 0.0,
            Select => self.blend() * registers,
            // It must be made quiet.
            FCmp if !self.target.has_x86_feature("avx") => 2.0 * registers,
            Mul | ICmp | Call if self.lacks_sse4() && !operation.ty().is_floating_point() => {
                1.2 * registers
            }
            Trunc | SExt | ZExt | FpExt | FpTrunc => 0.8 * registers,
            _ => issue.clamp(0.33, 0.5) * registers,
        };
        (own + fills, latency + if fills > 0.0 { 0.5 } else { 0.0 })
    }

    /// To list the terms of an addition, if it is one of an ordered sum, and to add them later.
    pub(super) fn listed_term(&self, addition: Instruction, lanes: u32) -> Option<f64> {
        let has = |(_, sum): &(usize, &Sum)| sum.additions.iter().any(|&(own, _)| own == addition);
        let factors = self.plan.sums().find(has)?.1.factors() as f64;
        let each = (self.scalar(addition).1 / self.plan.sums().count() as f64)
            .max(factors * LISTED + FLOAT);
        Some(
            f64::from(lanes) * each
                + factors * (STORE + self.blend()) * self.registers(addition.ty(), lanes),
        )
    }

    fn divider_bytes(&self) -> f64 {
        let processor = self.plan.iteration.analyses.function.setting("target-cpu");
        if processor.is_some_and(|own| WIDE_DIVIDERS.contains(&&*own)) { 64.0 } else { 32.0 }
    }

    fn lacks_sse4(&self) -> bool {
        self.target.architecture() == "x86_64" && !self.target.has_x86_feature("sse4.2")
    }

    /// For one register.
    pub(super) fn blend(&self) -> f64 {
        if self.lacks_sse4() { 1.2 } else { 0.5 }
    }

    /// x86-64 converts only signed 32-bit integers in vectors.
    fn is_scalarized(&self, conversion: Instruction) -> bool {
        let bits = conversion.ty().integer_bits().or(conversion.operand(0).ty().integer_bits());
        self.target.architecture() == "x86_64"
            && (bits > Some(32) || conversion.opcode() == Opcode::FpToUi && bits == Some(32))
    }
}
