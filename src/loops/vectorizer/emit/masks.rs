//! Masks, and operands that raise no exception in the lanes that a mask leaves out.
//!
//! Without mask registers, a mask is a vector of integers as wide as most of the data, with all bits set
//! or none. A fence hides where it came from. LLVM would otherwise narrow it between blocks, and see that
//! the lanes which it leaves out are never used.

use rustc_hash::FxHashSet;

use super::group::Group;
use crate::exceptions::{Raises, is_comparison, is_float, propagates_nan, raises};
use crate::llvm::{Arithmetic, Instruction, Opcode, Type, Value};

/// `None` has all lanes.
pub type Mask = Option<Value>;

impl Group<'_> {
    pub fn mask_type(&self) -> Type {
        self.builder.module.integer_type(self.frame.job.choice.mask_bits).vector(self.lanes)
    }

    fn hidden(&self, integers: Value) -> Value {
        let (builder, module) = (self.builder, self.builder.module);
        let bytes = module.size_of(integers.ty().scalar()).max(4);
        let floats =
            module.float_type(bytes).vector((module.size_of(integers.ty()) / bytes) as u32);
        let fenced = builder.intrinsic(
            "llvm.arithmetic.fence",
            floats,
            &[builder.reinterpret(integers, floats)],
        );
        builder.reinterpret(fenced, integers.ty())
    }

    pub fn mask_of(&self, tests: Value) -> Value {
        let mask = self.builder.resize(tests, self.mask_type());
        // A constant is hidden too, as the first group's is in a loop of known length.
        if mask == tests { mask } else { self.hidden(mask) }
    }

    pub fn first_lanes(&self, count: Value) -> Value {
        let (builder, ty) = (self.builder, self.builder.module.integer_type(32));
        let numbers = self.steps(ty.constant(1), ty.constant(1));
        self.mask_of(builder.at_most(numbers, self.splat(builder.resize(count, ty))))
    }

    /// A wide value as LLVM's own operations take it.
    pub fn plain(&self, wide: Value, ty: Type) -> Value {
        if ty.integer_bits() == Some(1) { self.bits(wide) } else { wide }
    }

    /// The opposite.
    pub fn masked(&self, plain: Value) -> Value {
        if plain.ty().scalar().integer_bits() == Some(1) { self.mask_of(plain) } else { plain }
    }

    /// As a vector of booleans.
    pub fn bits(&self, mask: Value) -> Value {
        match self.frame.job.choice.mask_bits {
            1 => mask,
            _ => self.builder.not(self.builder.at_most(mask.ty().zero(), mask)),
        }
    }

    /// As an integer, with a bit for each lane.
    pub fn lane_bits(&self, mask: Value) -> Value {
        let (builder, bits) = (self.builder, self.bits(mask));
        builder.zero_extend(builder.pack(bits), self.frame.word())
    }

    pub fn any(&self, mask: Value) -> Value {
        self.builder.any(self.bits(mask))
    }

    pub fn all(&self, mask: Value) -> Value {
        self.builder.not(self.any(self.builder.not(mask)))
    }

    /// The lanes of a mask in which a test holds. That may be a scalar.
    pub fn narrowed(&self, mask: Mask, test: Value) -> Value {
        let (builder, nobody) = (self.builder, self.mask_type().zero());
        match (mask, test.ty().lanes()) {
            (_, None) => builder.select(test, mask.unwrap_or(builder.not(nobody)), nobody),
            (None, Some(_)) => self.mask_of(test),
            (Some(mask), Some(_)) => builder.arithmetic(Arithmetic::And, mask, self.mask_of(test)),
        }
    }

    pub fn blend(&self, mask: Mask, new: Value, old: Value) -> Value {
        mask.map_or(new, |mask| {
            self.by_field([new, old], |[new, old]| self.builder.select(self.bits(mask), new, old))
        })
    }

    /// Keeps a vector's bits in the lanes of a mask. The others get ones, which is a quiet NaN, or zeros.
    fn filled(&self, vector: Value, mask: Value, with_ones: bool) -> Value {
        let (builder, bits) = (self.builder, self.as_integer(vector));
        let mut kept = builder.resize(mask, bits.ty());
        if self.frame.job.choice.mask_bits == 1 {
            kept = self.hidden(kept);
        }
        let filled = match with_ones {
            true => builder.arithmetic(Arithmetic::Or, bits, builder.not(kept)),
            false => builder.arithmetic(Arithmetic::And, bits, kept),
        };
        builder.reinterpret(filled, vector.ty())
    }

    /// Has `emit` do an operation on wide operands, so that it raises nothing outside a mask.
    ///
    /// Arithmetic on a quiet NaN is silent, and gives one. So only what comes from elsewhere needs a
    /// fill. Minima and conversions get zeros.
    pub fn silently(
        &mut self,
        operation: Instruction,
        mask: Mask,
        mut operands: Vec<Value>,
        emit: impl FnOnce(&Self, &[Value]) -> Value,
    ) -> Value {
        let is_quiet = operation.opcode() == Opcode::FCmp;
        let kind = if is_quiet { Raises::UnlessNan } else { raises(operation) };
        let Some(mask) = mask.filter(|_| kind != Raises::Never) else {
            let result = emit(self, &operands);
            if let Some(mask) = mask.filter(|&mask| {
                propagates_nan(operation) && self.silent.contains(&(operands[0], mask))
            }) {
                self.silent.insert((result, mask));
            }
            return result;
        };
        let sources = operation.operands();
        let is_nan = |group: &Self, operand: Value| group.silent.contains(&(operand, mask));
        for (operand, &source) in operands.iter_mut().zip(&sources) {
            let is_raw = is_float(source.ty())
                && self.plan.divergence.varies(source)
                && !is_nan(self, *operand)
                && may_signal(source, &mut FxHashSet::default());
            if kind == Raises::UnlessOne && !source.is_constant() || is_raw {
                *operand = self.filled(*operand, mask, kind == Raises::UnlessNan);
                self.silent.extend((kind == Raises::UnlessNan).then_some((*operand, mask)));
            }
        }
        if is_quiet {
            return emit(self, &operands);
        }
        // Arm raises `invalid` for `0 * inf + NaN`.
        let is_any_enough =
            !operation.is_multiply_add() || self.frame.job.machine.has_silent_addend;
        let factors = if is_any_enough { operands.len() } else { 2 };
        if kind == Raises::UnlessNan && !operands[..factors].iter().any(|&each| is_nan(self, each))
        {
            let varying =
                sources[..factors].iter().position(|&each| self.plan.divergence.varies(each));
            let chosen = &mut operands[varying.unwrap_or(0)];
            *chosen = self.filled(*chosen, mask, true);
        }
        let result = emit(self, &operands);
        self.silent.extend((kind == Raises::UnlessNan).then_some((result, mask)));
        result
    }

    pub fn or_zero(&self, vector: Value, mask: Mask) -> Value {
        mask.map_or(vector, |mask| self.filled(vector, mask, false))
    }
}

/// Whether a number may be a signalling NaN. Arithmetic gives none.
fn may_signal(value: Value, seen: &mut FxHashSet<Value>) -> bool {
    let Some(operation) = value.as_instruction() else { return !value.is_constant() };
    let operands = match operation.opcode() {
        _ if !seen.insert(value) => return false,
        _ if seen.len() > 32 => return true,
        Opcode::Select => operation.operands().split_off(1),
        Opcode::Phi | Opcode::FNeg => operation.operands(),
        _ if operation.calls_intrinsic("llvm.fabs") => operation.operands(),
        _ => return raises(operation) == Raises::Never || is_comparison(operation),
    };
    operands.into_iter().any(|each| may_signal(each, seen))
}
