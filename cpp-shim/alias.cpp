// Alias analysis.

#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"

using namespace llvm;
using namespace ferrite;

/// Whether nothing reached from one pointer, at any offset, is reached from the other.
extern "C" bool ferrite_objects_disjoint(Analyses Of, const Value *A, const Value *B) {
  return Of.get<AAManager>().isNoAlias(MemoryLocation::getBeforeOrAfter(A),
                                       MemoryLocation::getBeforeOrAfter(B));
}
