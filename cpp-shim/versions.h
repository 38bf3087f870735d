// All that differs among LLVM 19 to 22, by the version that changed it.
// The rest of Ferrite is written for 22.

#ifndef FERRITE_VERSIONS_H
#define FERRITE_VERSIONS_H

#include "llvm-c/Core.h"
#include "llvm/ADT/Any.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

#if LLVM_VERSION_MAJOR < 20
// The plugin must use the host's tags for the units of IR. Later headers say so themselves.
extern template struct llvm::Any::TypeId<const llvm::Function *>;
extern template struct llvm::Any::TypeId<const llvm::Loop *>;
#endif

namespace ferrite::versions {

using namespace llvm;

#if LLVM_VERSION_MAJOR >= 20

using ScaledIndices = SmallMapVector<Value *, APInt, 4>;
using CodeGenerator = TargetMachine;

inline void warn(LLVMContext &Context, StringRef Message) {
  Context.diagnose(DiagnosticInfoGeneric(Message, DS_Warning));
}

inline LLVMTypeKind typeKind(LLVMTypeRef Type) { return LLVMGetTypeKind(Type); }

inline bool isScalarOperand(Intrinsic::ID Which, unsigned Index) {
  return isVectorIntrinsicWithScalarOpAtArg(Which, Index, nullptr);
}

inline Intrinsic::ID intrinsicNamed(StringRef Name) { return Intrinsic::lookupIntrinsicID(Name); }

inline Function *declare(Module *M, Intrinsic::ID Which, ArrayRef<Type *> Overload) {
  return Intrinsic::getOrInsertDeclaration(M, Which, Overload);
}

#else

using ScaledIndices = MapVector<Value *, APInt>;
using CodeGenerator = LLVMTargetMachine;

inline void warn(LLVMContext &Context, StringRef Message) {
  struct Warning final : DiagnosticInfo {
    StringRef Message;
    explicit Warning(StringRef Message)
        : DiagnosticInfo(DK_FirstPluginKind, DS_Warning), Message(Message) {}
    void print(DiagnosticPrinter &Printer) const override { Printer << Message; }
  };
  Context.diagnose(Warning(Message));
}

/// Rust's enum lacks MMX. AMX stands in: no pass touches either.
inline LLVMTypeKind typeKind(LLVMTypeRef Type) {
  LLVMTypeKind Kind = LLVMGetTypeKind(Type);
  return Kind == LLVMX86_MMXTypeKind ? LLVMX86_AMXTypeKind : Kind;
}

inline bool isScalarOperand(Intrinsic::ID Which, unsigned Index) {
  return isVectorIntrinsicWithScalarOpAtArg(Which, Index);
}

inline Intrinsic::ID intrinsicNamed(StringRef Name) { return Function::lookupIntrinsicID(Name); }

inline Function *declare(Module *M, Intrinsic::ID Which, ArrayRef<Type *> Overload) {
  return Intrinsic::getDeclaration(M, Which, Overload);
}

#endif

#if LLVM_VERSION_MAJOR >= 21

constexpr IRMemLocation Errno = IRMemLocation::ErrnoMem;

inline void addNoCapture(Argument *A) {
  A->addAttr(Attribute::getWithCaptureInfo(A->getContext(), CaptureInfo::none()));
}

inline BasicBlock *cloneBlock(BasicBlock *Block, ValueToValueMapTy &Copies, Function *Into) {
  return CloneBasicBlock(Block, Copies, "", Into, nullptr, /*MapAtoms=*/false);
}

inline bool mayBeCaptured(const Value *Pointer) { return PointerMayBeCaptured(Pointer, true); }

inline const Triple &tripleOf(const TargetMachine &Machine) { return Machine.getTargetTriple(); }

#else

/// `errno` has no location of its own.
constexpr IRMemLocation Errno = IRMemLocation::Other;

inline void addNoCapture(Argument *A) { A->addAttr(Attribute::NoCapture); }

inline BasicBlock *cloneBlock(BasicBlock *Block, ValueToValueMapTy &Copies, Function *Into) {
  Into->IsNewDbgInfoFormat = Block->IsNewDbgInfoFormat;
  return CloneBasicBlock(Block, Copies, "", Into);
}

inline bool mayBeCaptured(const Value *Pointer) {
  return PointerMayBeCaptured(Pointer, true, true);
}

inline StringRef tripleOf(const TargetMachine &Machine) { return Machine.getTargetTriple().str(); }

#endif

#if LLVM_VERSION_MAJOR >= 22

inline void completeArguments(IRBuilder<> &, Intrinsic::ID, SmallVectorImpl<Value *> &) {}

inline void findRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) {
  findDbgUsers(V, Records);
}

#else

/// Adds the arguments that LLVM 22 has dropped: a masked access's alignment, and a slot's size.
inline void completeArguments(IRBuilder<> &Builder, Intrinsic::ID Which,
                              SmallVectorImpl<Value *> &Arguments) {
  if (Which == Intrinsic::masked_load) {
    Arguments.insert(Arguments.begin() + 1, Builder.getInt32(1));
  } else if (Which == Intrinsic::masked_store || Which == Intrinsic::masked_scatter) {
    Arguments.insert(Arguments.begin() + 2, Builder.getInt32(1));
  } else if (Which == Intrinsic::lifetime_start || Which == Intrinsic::lifetime_end) {
    auto *Slot = dyn_cast<AllocaInst>(Arguments[0]);
    auto Size = Slot ? Slot->getAllocationSize(Slot->getDataLayout()) : std::nullopt;
    Arguments.insert(Arguments.begin(),
                     Builder.getInt64(Size && Size->isFixed() ? Size->getFixedValue() : -1));
  }
}

inline void findRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) {
  SmallVector<DbgVariableIntrinsic *> Intrinsics;
  findDbgUsers(Intrinsics, V, &Records);
}

#endif

inline CodeGenerator *copyMachine(const TargetMachine &Of) {
  return static_cast<CodeGenerator *>(Of.getTarget().createTargetMachine(
      tripleOf(Of), Of.getTargetCPU(), Of.getTargetFeatureString(), Of.Options,
      Of.getRelocationModel(), Of.getCodeModel(), Of.getOptLevel()));
}

} // namespace ferrite::versions

#endif
