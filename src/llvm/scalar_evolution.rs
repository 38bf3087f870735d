//! ScalarEvolution.

use std::ffi::c_void;

use super::{Analyses, Block, Instruction, Loop, Value};

unsafe extern "C" {
    fn ferrite_signed_range(of: Analyses, value: Value, min: &mut i64, max: &mut i64);
    fn ferrite_signed_range_at(
        of: Analyses,
        value: Value,
        at: Instruction,
        min: &mut i64,
        max: &mut i64,
    );
    fn ferrite_distance_range(
        of: Analyses,
        from: Value,
        to: Value,
        min: &mut i64,
        max: &mut i64,
    ) -> bool;
    fn ferrite_evolution_of(of: Analyses, value: Value) -> Evolution;
    fn ferrite_max_backedge_taken_count(of: Analyses, header: Block, constant: bool) -> Evolution;
    fn ferrite_evolution_parts(of: Analyses, evolution: Evolution, parts: *mut RawParts);
}

/// A value as a formula of its loops' iterations. It is valid until its function changes.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Evolution(*const c_void);

/// All arithmetic wraps.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[expect(dead_code, reason = "the shim constructs these")]
pub enum EvolutionKind {
    Unknown,
    Leaf,
    /// A pointer as an integer.
    SameValue,
    Truncate,
    ZeroExtend,
    SignExtend,
    Sum,
    Product,
    UnsignedQuotient,
    /// With two operands: the first, plus the second for each iteration.
    Recurrence,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
}

#[repr(C)]
struct RawParts {
    kind: EvolutionKind,
    bits: u32,
    operands: *const Evolution,
    count: usize,
    subject: *mut c_void,
}

pub struct EvolutionParts {
    pub kind: EvolutionKind,
    pub bits: u32,
    pub operands: Vec<Evolution>,
    pub leaf: Option<Value>,
    pub recurs_in: Option<Loop>,
}

impl Analyses {
    /// As [`Self::signed_range`], from the branches that lead to an instruction. Without one, it
    /// comes cheaply from the value's last few operations.
    pub fn signed_range_at(self, value: Value, at: Option<Instruction>) -> (i64, i64) {
        assert!(value.ty().integer_bits().is_some_and(|bits| bits <= 64));
        let (mut min, mut max, at) = (0, 0, at.unwrap_or(Instruction(std::ptr::null_mut())));
        // SAFETY: just checked, and the instruction may be null.
        unsafe { ferrite_signed_range_at(self, value, at, &mut min, &mut max) };
        (min, max)
    }

    /// The least and the greatest distance in bytes from one pointer to another that is made from it.
    pub fn distance_range(self, from: Value, to: Value) -> Option<(i64, i64)> {
        assert!(from.ty().address_space().is_some());
        let (mut min, mut max) = (0, 0);
        // SAFETY: both are pointers of one type.
        (from.ty() == to.ty()
            && unsafe { ferrite_distance_range(self, from, to, &mut min, &mut max) })
        .then_some((min, max))
    }

    /// Of an integer or a pointer.
    pub fn evolution(self, value: Value) -> Evolution {
        assert!(value.ty().integer_bits().or(value.ty().address_space()).is_some());
        // SAFETY: just checked.
        unsafe { ferrite_evolution_of(self, value) }
    }

    /// The symbolic maximum backedge-taken count, as an unsigned number.
    pub fn max_backedge_taken_count(self, of: Loop) -> Option<Evolution> {
        assert_eq!(self.innermost_loop(of.header()), Some(of));
        // SAFETY: the loop still exists.
        let repeats = unsafe { ferrite_max_backedge_taken_count(self, of.header(), false) };
        (self.parts(repeats).kind != EvolutionKind::Unknown).then_some(repeats)
    }

    /// The same as a constant, if the top bit of its type is clear.
    pub fn constant_max_backedge_taken_count(self, of: Loop) -> Option<i64> {
        assert_eq!(self.innermost_loop(of.header()), Some(of));
        // SAFETY: the loop still exists.
        let repeats = unsafe { ferrite_max_backedge_taken_count(self, of.header(), true) };
        self.parts(repeats).leaf?.as_integer().filter(|&repeats| repeats >= 0)
    }

    pub fn parts(self, evolution: Evolution) -> EvolutionParts {
        let mut raw = std::mem::MaybeUninit::uninit();
        // SAFETY: the shim fills all fields, and the operands come with their count.
        unsafe {
            ferrite_evolution_parts(self, evolution, raw.as_mut_ptr());
            let RawParts { kind, bits, operands, count, subject } = raw.assume_init();
            EvolutionParts {
                kind,
                bits,
                operands: (0..count).map(|index| *operands.add(index)).collect(),
                leaf: (kind == EvolutionKind::Leaf).then_some(Value(subject.cast())),
                recurs_in: (kind == EvolutionKind::Recurrence)
                    .then(|| Loop::at(Block(subject.cast())))
                    .flatten(),
            }
        }
    }
    /// The least and the greatest signed value of an integer of at most 64 bits.
    pub fn signed_range(self, value: Value) -> (i64, i64) {
        assert!(value.ty().integer_bits().is_some_and(|bits| bits <= 64));
        let (mut min, mut max) = (0, 0);
        // SAFETY: just checked.
        unsafe { ferrite_signed_range(self, value, &mut min, &mut max) };
        (min, max)
    }
}
