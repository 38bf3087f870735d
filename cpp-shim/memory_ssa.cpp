// MemorySSA.

#include "shim.h"

#include "llvm/Analysis/MemorySSA.h"

using namespace llvm;
using namespace ferrite;

/// The block of the nearest write or memory phi that may define what the load reads. Null if the
/// memory is as it was on entry to the function.
extern "C" BasicBlock *ferrite_clobbering_block(Analyses Of, const Instruction *Load) {
  MemorySSA &Memory = Of.get<MemorySSAAnalysis>().getMSSA();
  MemoryAccess *Clobber = Memory.getWalker()->getClobberingMemoryAccess(Load);
  return Memory.isLiveOnEntryDef(Clobber) ? nullptr : Clobber->getBlock();
}
