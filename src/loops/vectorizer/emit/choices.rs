//! Comparisons and selections. A varying boolean is a mask.

use super::group::Group;
use super::masks::Mask;
use crate::llvm::{Arithmetic, Instruction, Value};
use crate::loops::emit::shuffles::concatenate;
use crate::loops::vectorizer::vector_forms::extremum_test;

/// The immediates of AVX's quiet comparisons.
const QUIET: [(&str, i64); 14] = [
    ("oeq", 0x00),
    ("olt", 0x11),
    ("ole", 0x12),
    ("uno", 0x03),
    ("une", 0x04),
    ("uge", 0x15),
    ("ugt", 0x16),
    ("ord", 0x07),
    ("ueq", 0x08),
    ("ult", 0x19),
    ("ule", 0x1a),
    ("one", 0x0c),
    ("oge", 0x1d),
    ("ogt", 0x1e),
];

impl Group<'_> {
    /// It raises nothing on a quiet NaN. `generic` is the same with `fcmp`, which a later pass makes
    /// quiet. With AVX, the back end would pack the result of that and unpack it again.
    pub fn compare(
        &self,
        predicate: &str,
        operands: &[Value],
        generic: impl FnOnce() -> Value,
    ) -> Value {
        let (builder, module, ty) = (self.builder, self.builder.module, operands[0].ty());
        let (job, bytes) = (self.frame.job, module.size_of(ty.scalar()));
        let has_avx = job.target.has_x86_feature("avx") && job.choice.mask_bits > 1;
        let Some(&(_, code)) = QUIET.iter().find(|(name, _)| has_avx && *name == predicate) else {
            return self.mask_of(generic());
        };
        let lanes = i64::from(self.lanes).min(i64::from(job.machine.vector_bytes.min(32)) / bytes);
        let name = match (bytes, lanes * bytes) {
            (4, 16) => "llvm.x86.sse.cmp.ps",
            (4, _) => "llvm.x86.avx.cmp.ps.256",
            (_, 16) => "llvm.x86.sse2.cmp.pd",
            _ => "llvm.x86.avx.cmp.pd.256",
        };
        let part = |first: i64| {
            let [a, b] = [0, 1].map(|at| {
                builder.shuffle(operands[at], operands[at], &Vec::from_iter(first..first + lanes))
            });
            self.as_integer(builder.intrinsic(
                name,
                a.ty(),
                &[a, b, module.integer_type(8).constant(code)],
            ))
        };
        let parts = Vec::from_iter((0..i64::from(self.lanes)).step_by(lanes as usize).map(part));
        builder.resize(concatenate(builder, &parts), self.mask_type())
    }

    pub fn select(&self, select: Instruction, mask: Mask) -> Value {
        let (builder, sources) = (self.builder, select.operands());
        // LLVM makes one instruction of the two, which raises `invalid` for any NaN.
        if let Some(test) = extremum_test(select) {
            let own = |each: Value| {
                if each.is_constant() {
                    self.wide(each)
                } else {
                    self.or_zero(self.wide(each), mask)
                }
            };
            let [a, b] = [1, 2].map(|at| own(sources[at]));
            let compared = if test.operand(0) == sources[1] { [a, b] } else { [b, a] };
            let holds =
                builder.copy(test, builder.module.integer_type(1).vector(self.lanes), &compared);
            return builder.copy(select, a.ty(), &[holds, a, b]);
        }
        let (test, [a, b]) = (self.get(sources[0]), [1, 2].map(|at| self.wide(sources[at])));
        if !self.is_wide(sources[0]) {
            return self.by_field([a, b], |[a, b]| builder.select(test, a, b));
        } else if select.ty().integer_bits() != Some(1) {
            return self.blend(Some(test), a, b);
        }
        let and = |x, y| builder.arithmetic(Arithmetic::And, x, builder.freeze(y));
        match [1, 2].map(|at| sources[at].as_integer()) {
            [_, Some(0)] => and(test, a),
            [Some(-1), _] => builder.arithmetic(Arithmetic::Or, test, builder.freeze(b)),
            _ => builder.arithmetic(Arithmetic::Or, and(test, a), and(builder.not(test), b)),
        }
    }
}
