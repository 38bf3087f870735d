//! Types.

use llvm_sys::LLVMTypeKind as Kind;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMTypeRef;

use super::Value;
use super::recent::{ferrite_array_type, ferrite_type_kind};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    fn kind(self) -> Kind {
        // SAFETY: the handle is valid.
        unsafe { ferrite_type_kind(self) }
    }

    pub fn integer_bits(self) -> Option<u32> {
        // SAFETY: the type is an integer.
        (self.kind() == Kind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// Whether this is `float` or `double`.
    pub fn is_float_or_double(self) -> bool {
        matches!(self.kind(), Kind::LLVMFloatTypeKind | Kind::LLVMDoubleTypeKind)
    }

    pub fn is_floating_point(self) -> bool {
        use Kind::*;
        self.is_float_or_double()
            || matches!(self.kind(), LLVMHalfTypeKind | LLVMBFloatTypeKind | LLVMFP128TypeKind)
            || matches!(self.kind(), LLVMX86_FP80TypeKind | LLVMPPC_FP128TypeKind)
    }

    pub fn address_space(self) -> Option<u32> {
        // SAFETY: the type is a pointer.
        (self.kind() == Kind::LLVMPointerTypeKind)
            .then(|| unsafe { LLVMGetPointerAddressSpace(self.0) })
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), Kind::LLVMStructTypeKind | Kind::LLVMArrayTypeKind)
    }

    /// The type of a field that a struct or an array has.
    pub fn field(self, index: u32) -> Self {
        self.poison().constant_field(index).expect("the type has this field").ty()
    }

    /// Those of a struct.
    pub fn fields(self) -> Option<Vec<Self>> {
        // SAFETY: the type is a struct, and each index is below its field count.
        (self.kind() == Kind::LLVMStructTypeKind).then(|| unsafe {
            let indices = 0..LLVMCountStructElementTypes(self.0);
            indices.map(|index| Self(LLVMStructGetTypeAtIndex(self.0, index))).collect()
        })
    }

    /// Whether a vector may have elements of this type.
    pub fn is_element(self) -> bool {
        self.integer_bits().or(self.address_space()).is_some() || self.is_float_or_double()
    }

    /// This element, with as many lanes as another type has.
    pub fn shaped_like(self, other: Self) -> Self {
        other.lanes().map_or(self, |lanes| self.vector(lanes))
    }

    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    /// Whether values of this type have a fixed size, and can be stored and passed around.
    pub fn is_plain_data(self) -> bool {
        match self.kind() {
            Kind::LLVMScalableVectorTypeKind
            | Kind::LLVMTargetExtTypeKind
            | Kind::LLVMX86_AMXTypeKind => false,
            // SAFETY: the type is an array.
            Kind::LLVMArrayTypeKind => Self(unsafe { LLVMGetElementType(self.0) }).is_plain_data(),
            // SAFETY: the type is a struct, and each index is below its field count.
            Kind::LLVMStructTypeKind => unsafe {
                (0..LLVMCountStructElementTypes(self.0))
                    .all(|field| Self(LLVMStructGetTypeAtIndex(self.0, field)).is_plain_data())
            },
            // SAFETY: the handle is valid.
            _ => unsafe { LLVMTypeIsSized(self.0) != 0 },
        }
    }

    /// The number of lanes of a vector.
    pub fn lanes(self) -> Option<u32> {
        // SAFETY: the type is a vector.
        (self.kind() == Kind::LLVMVectorTypeKind).then(|| unsafe { LLVMGetVectorSize(self.0) })
    }

    /// Of a fixed length or not.
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), Kind::LLVMVectorTypeKind | Kind::LLVMScalableVectorTypeKind)
    }

    pub fn vector(self, lanes: u32) -> Self {
        assert!(lanes > 0 && self.is_element());
        // SAFETY: just checked.
        Self(unsafe { LLVMVectorType(self.0, lanes) })
    }

    pub fn array(self, length: usize) -> Self {
        assert!(self.is_plain_data());
        // SAFETY: just checked.
        unsafe { ferrite_array_type(self, length as u64) }
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(self) -> Self {
        // SAFETY: the type is a vector.
        self.lanes().map_or(self, |_| Self(unsafe { LLVMGetElementType(self.0) }))
    }

    pub fn zero(self) -> Value {
        // SAFETY: the handle is valid.
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn poison(self) -> Value {
        // SAFETY: the handle is valid.
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub fn float(self, value: f64) -> Value {
        assert!(self.is_floating_point());
        // SAFETY: just checked.
        Value(unsafe { LLVMConstReal(self.0, value) })
    }

    /// An integer constant, truncated to this type.
    pub fn constant(self, value: i64) -> Value {
        let bits = self.integer_bits().expect("an integer type");
        let unused = 64 - bits.min(64);
        // SAFETY: the type is an integer, and the value now fits it.
        Value(unsafe { LLVMConstInt(self.0, (value << unused >> unused) as u64, 1) })
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        // SAFETY: LLVM hands over the string.
        f.write_str(&unsafe { super::take_message(LLVMPrintTypeToString(self.0)) })
    }
}
