// What attributes say about a call.

#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace ferrite;

/// Whether the vectorizer may call another function in its place, as under `-fveclib`.
extern "C" bool ferrite_has_vector_variant(Analyses Of, const CallBase *Call) {
  const Function *Callee = Call->getCalledFunction();
  return Call->hasFnAttr("vector-function-abi-variant") ||
         (Callee && Of.get<TargetLibraryAnalysis>().isFunctionVectorizable(Callee->getName()));
}

extern "C" bool ferrite_allows_approximation(const Instruction *I) {
  return isa<FPMathOperator>(I) && I->hasApproxFunc();
}

namespace ferrite {

/// LLVM's `ModRefInfo`.
using Touch = unsigned char;

struct CallEffects {
  Touch Arguments;
  Touch Hidden;
  Touch Others;
  Touch Errno;
  bool AlwaysReturns;
  bool MayUnwind;
  bool MaySynchronize;
  bool IsLibrary;
  bool IsPlain;
};

} // namespace ferrite

extern "C" void ferrite_call_effects(Analyses Of, const CallBase *Call, CallEffects *Out) {
  MemoryEffects Memory = Call->getMemoryEffects();
  LibFunc Which = NotLibFunc;
  *Out = {static_cast<Touch>(Memory.getModRef(IRMemLocation::ArgMem)),
          static_cast<Touch>(Memory.getModRef(IRMemLocation::InaccessibleMem)),
          static_cast<Touch>(Memory.getModRef(IRMemLocation::Other)),
          static_cast<Touch>(Memory.getModRef(versions::Errno)),
          Call->doesNotThrow() && Call->willReturn(),
          !Call->doesNotThrow(),
          !Call->hasFnAttr(Attribute::NoSync),
          isa<IntrinsicInst>(Call) || Of.get<TargetLibraryAnalysis>().getLibFunc(*Call, Which),
          !Call->isMustTailCall() && !Call->isInlineAsm() && !Call->isVolatile() &&
              !Call->hasFnAttr(Attribute::ReturnsTwice)};
}

extern "C" unsigned ferrite_argument_alignment(const CallBase *Call, unsigned Index) {
  return std::min<uint64_t>(Call->getParamAlign(Index).valueOrOne().value(), 64);
}

/// What a call does through one argument.
extern "C" Touch ferrite_argument_touch(const CallBase *Call, unsigned Index) {
  if (Call->isByValArgument(Index))
    return static_cast<Touch>(ModRefInfo::Ref);
  ModRefInfo Touches = Call->getMemoryEffects().getModRef(IRMemLocation::ArgMem);
  if (Call->onlyReadsMemory(Index))
    Touches &= ModRefInfo::Ref;
  if (Call->onlyWritesMemory(Index))
    Touches &= ModRefInfo::Mod;
  return static_cast<Touch>(Touches);
}

extern "C" bool ferrite_argument_captured(const CallBase *Call, unsigned Index) {
  return !Call->doesNotCapture(Index);
}

extern "C" bool ferrite_argument_copied(const CallBase *Call, unsigned Index) {
  return Call->isPassPointeeByValueArgument(Index);
}

extern "C" bool ferrite_parameter_captured(const Argument *A) { return !A->hasNoCaptureAttr(); }
extern "C" bool ferrite_parameter_written(const Argument *A) { return !A->onlyReadsMemory(); }

/// The pointer that a call frees, or null.
extern "C" Value *ferrite_freed_pointer(Analyses Of, const CallBase *Call) {
  return getFreedOperand(Call, &Of.get<TargetLibraryAnalysis>());
}

/// Whether the call gives new memory, and leaves old memory alone.
extern "C" bool ferrite_allocates(Analyses Of, const CallBase *Call) {
  return isAllocLikeFn(Call, &Of.get<TargetLibraryAnalysis>());
}

/// Writes the positions of the arguments that `allocsize` names, and returns their number.
extern "C" unsigned ferrite_allocsize_arguments(const CallBase *Call, unsigned Positions[2]) {
  Attribute AllocSize = Call->getFnAttr(Attribute::AllocSize);
  if (!AllocSize.isValid())
    return 0;
  auto [Size, Count] = AllocSize.getAllocSizeArgs();
  Positions[0] = Size;
  Positions[1] = Count.value_or(0);
  return Count ? 2 : 1;
}

extern "C" bool ferrite_returns_unaliased(const CallBase *Call) {
  return Call->hasRetAttr(Attribute::NoAlias);
}

/// Whether every exception of the call comes to a landing pad in its own function.
extern "C" bool ferrite_sees_all_exceptions(const CallBase *Call) {
  const auto *Invoke = dyn_cast<InvokeInst>(Call);
  const LandingPadInst *Pad = Invoke ? Invoke->getLandingPadInst() : nullptr;
  return Pad && (Pad->isCleanup() || any_of(Pad->operand_values(), IsaPred<ConstantPointerNull>));
}

/// Whether a call of the function is sure to run this body, or one from the same source.
extern "C" bool ferrite_has_final_body(const Function *F) {
  return !F->isDeclaration() && !F->isInterposable();
}

extern "C" bool ferrite_returns_twice(const CallBase *Call) {
  return Call->hasFnAttr(Attribute::ReturnsTwice) ||
         Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp;
}

/// Whether another function may make the same call.
extern "C" bool ferrite_is_copyable_call(const CallBase *Call) {
  return !Call->isConvergent() && !Call->cannotDuplicate() && !Call->hasOperandBundles() &&
         !Call->hasInAllocaArgument() &&
         !Call->getAttributes().hasAttrSomewhere(Attribute::SwiftError);
}
