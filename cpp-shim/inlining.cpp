// Inlining.

#include "shim.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace ferrite;

/// Whether LLVM's inliner could inline a direct call, if the size and `noinline` were no object.
extern "C" bool ferrite_may_inline(Analyses Of, CallBase *Call) {
  Function &Callee = *Call->getCalledFunction();
  return !Callee.hasOptNone() && !Callee.isPresplitCoroutine() &&
         Call->getCallingConv() == Callee.getCallingConv() &&
         Of.F->nullPointerIsDefined() == Callee.nullPointerIsDefined() &&
         AttributeFuncs::areInlineCompatible(*Of.F, Callee) &&
         Of.get<TargetIRAnalysis>().areInlineCompatible(Of.F, &Callee) &&
         isInlineViable(Callee).isSuccess();
}

extern "C" bool ferrite_is_no_inline(const CallBase *Call) { return Call->isNoInline(); }

/// False if the call stays.
extern "C" bool ferrite_inline(CallBase *Call, bool MergeAttributes) {
  InlineFunctionInfo Info;
  return InlineFunction(*Call, Info, MergeAttributes).isSuccess();
}
