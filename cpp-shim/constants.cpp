// Constant memory.

#include "shim.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Module.h"

#include <cstdint>

using namespace llvm;

/// What a load gives, at some bytes past a constant pointer. Null if the memory is not constant.
extern "C" Value *ferrite_fold_load(const Module *M, Value *Pointer, int64_t Offset, Type *Loaded) {
  auto *Known = dyn_cast<Constant>(Pointer);
  const DataLayout &Layout = M->getDataLayout();
  APInt Bytes(Layout.getIndexTypeSizeInBits(Pointer->getType()), Offset, /*isSigned=*/true,
              /*implicitTrunc=*/true);
  return Known ? ConstantFoldLoadFromConstPtr(Known, Loaded, Bytes, Layout) : nullptr;
}
