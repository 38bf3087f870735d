// MemorySSA.

#include "shim.h"

#include "llvm/Analysis/MemorySSA.h"

using namespace llvm;
using namespace ferrite;

/// The nearest write or memory phi before an instruction. Null if it touches no memory.
extern "C" MemoryAccess *ferrite_memory_before(Analyses Of, const Instruction *I) {
  MemoryUseOrDef *Access = Of.get<MemorySSAAnalysis>().getMSSA().getMemoryAccess(I);
  return Access ? Access->getDefiningAccess() : nullptr;
}

/// The instruction of a write. Null for a phi, and for the memory on entry.
extern "C" Instruction *ferrite_memory_writer(const MemoryAccess *Access) {
  const auto *Write = dyn_cast<MemoryDef>(Access);
  return Write ? Write->getMemoryInst() : nullptr;
}

/// One of the states that a phi merges. Null past the last, and for anything else.
extern "C" MemoryAccess *ferrite_memory_merged(const MemoryAccess *Access, unsigned Index) {
  const auto *Phi = dyn_cast<MemoryPhi>(Access);
  return Phi && Index < Phi->getNumIncomingValues() ? Phi->getIncomingValue(Index) : nullptr;
}
