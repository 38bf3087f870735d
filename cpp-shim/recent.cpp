// The parts of LLVM's C API that an older host lacks, or has in another form.
//
// Only the shim's references are weak. If Rust called these itself, such a host could not load the
// plugin, and so could not be told what is wrong. Nor may the shim call them: inkwell names them
// too, and one strong reference makes a symbol strong.

#include "shim.h"
#include "versions.h"

#include "llvm/IR/Module.h"

using namespace llvm;
using namespace ferrite;

extern "C" {

LLVMTypeKind ferrite_type_kind(LLVMTypeRef Type) { return versions::typeKind(Type); }
Type *ferrite_array_type(Type *Element, uint64_t Length) { return ArrayType::get(Element, Length); }
Type *ferrite_pointer_type(LLVMContext *Context) { return PointerType::get(*Context, 0); }

Value *ferrite_constant_bytes(LLVMContext *Context, Text Bytes) {
  return ConstantDataArray::getString(*Context, Bytes.ref(), /*AddNull=*/false);
}

Value *ferrite_constant_field(const Constant *Aggregate, unsigned Index) {
  return Aggregate->getAggregateElement(Index);
}

GlobalValue *ferrite_global_named(Module *M, Text Name) { return M->getNamedValue(Name.ref()); }

/// The constant of a successor other than the default.
Value *ferrite_case_value(SwitchInst *Switch, unsigned Successor) {
  return SwitchInst::CaseIt::fromSuccessorIndex(Switch, Successor)->getCaseValue();
}

/// The bits are those of the C API.
unsigned ferrite_gep_flags(const GEPOperator *GEP) { return GEP->getNoWrapFlags().getRaw(); }
bool ferrite_has_no_signed_wrap(const Instruction *I) { return I->hasNoSignedWrap(); }
bool ferrite_is_disjoint(const PossiblyDisjointInst *Or) { return Or->isDisjoint(); }
bool ferrite_is_non_negative(const Instruction *Extension) { return Extension->hasNonNeg(); }

bool ferrite_allows_reassociation(const Instruction *I) {
  return isa<FPMathOperator>(I) && I->hasAllowReassoc();
}
}
