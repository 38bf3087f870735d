// Constant memory.

#include "shim.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

#include <cstdint>

using namespace llvm;

/// What a load gives, at some bytes past a constant pointer. Null if the memory is not constant.
extern "C" Value *ferrite_fold_load(const Module *M, Value *Pointer, int64_t Offset, Type *Loaded) {
  auto *Known = dyn_cast<Constant>(Pointer);
  const DataLayout &Layout = M->getDataLayout();
  APInt Bytes = APInt(64, Offset).sextOrTrunc(Layout.getIndexTypeSizeInBits(Pointer->getType()));
  return Known ? ConstantFoldLoadFromConstPtr(Known, Loaded, Bytes, Layout) : nullptr;
}

/// What a load gives, at some bytes into a stored constant. Null if that is no constant.
extern "C" Value *ferrite_fold_part(const Module *M, Value *Stored, int64_t Offset, Type *Loaded) {
  return ConstantFoldLoadFromConst(cast<Constant>(Stored), Loaded,
                                   APInt(64, Offset, /*isSigned=*/true), M->getDataLayout());
}

/// What an instruction gives for these operands, or arguments. Null if LLVM cannot tell for sure.
extern "C" Value *ferrite_fold_instruction(Instruction *I, Value *const *Operands, size_t Count,
                                           bool RoundsProducts) {
  SmallVector<Constant *> Known;
  for (Value *Operand : ArrayRef(Operands, Count))
    Known.push_back(cast<Constant>(Operand));
  const DataLayout &Layout = I->getDataLayout();
  const auto *Call = dyn_cast<CallBase>(I);
  if (Call && Call->getIntrinsicID() == Intrinsic::fmuladd && RoundsProducts) {
    Constant *Product =
        ConstantFoldFPInstOperands(Instruction::FMul, Known[0], Known[1], Layout, I, false);
    return Product
               ? ConstantFoldFPInstOperands(Instruction::FAdd, Product, Known[2], Layout, I, false)
               : nullptr;
  }
  if (Call) {
    if (!Call->getCalledFunction() || Call->hasOperandBundles())
      return nullptr;
    Known.push_back(Call->getCalledFunction());
  }
  return ConstantFoldInstOperands(I, Known, Layout, nullptr, /*AllowNonDeterministic=*/false);
}

/// Where a branch or a switch goes for a constant. Null unless that is a number.
extern "C" BasicBlock *ferrite_successor_for(Instruction *Branch, const Value *Tested) {
  const auto *Number = dyn_cast<ConstantInt>(Tested);
  if (!Number)
    return nullptr;
  if (auto *Switch = dyn_cast<SwitchInst>(Branch))
    return Switch->findCaseValue(Number)->getCaseSuccessor();
  return Branch->getSuccessor(Number->isZero());
}

/// Whether any global's initializer may hold this address.
extern "C" bool ferrite_is_known_when_linking(const Value *Address) {
  const auto *Global = dyn_cast<GlobalValue>(Address->stripInBoundsConstantOffsets());
  return Global && !Global->isThreadLocal() && !Global->hasDLLImportStorageClass() &&
         !(Global->hasLocalLinkage() && Global->hasComdat());
}

/// Whether a type's values use every bit that a store of them writes.
extern "C" bool ferrite_fills_its_bytes(const Module *M, Type *Stored) {
  return M->getDataLayout().typeSizeEqualsStoreSize(Stored->getScalarType());
}

extern "C" bool ferrite_is_partly_undefined(const Constant *Known) {
  return isa<UndefValue>(Known) || Known->containsUndefOrPoisonElement();
}
