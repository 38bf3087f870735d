// LoopInfo.

#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace ferrite;

namespace {

Loop *loopOf(Analyses Of, BasicBlock *Block) { return Of.get<LoopAnalysis>().getLoopFor(Block); }

} // namespace

/// The header of the innermost loop that contains the block, or null.
extern "C" BasicBlock *ferrite_loop_header(Analyses Of, BasicBlock *Block) {
  Loop *L = loopOf(Of, Block);
  return L ? L->getHeader() : nullptr;
}

/// The header of the loop around this header's loop, or null.
extern "C" BasicBlock *ferrite_parent_loop_header(Analyses Of, BasicBlock *Header) {
  Loop *Parent = loopOf(Of, Header)->getParentLoop();
  return Parent ? Parent->getHeader() : nullptr;
}

extern "C" bool ferrite_loop_has_property(Analyses Of, BasicBlock *Header, Text Name) {
  return findOptionMDForLoop(loopOf(Of, Header), Name.ref());
}

extern "C" void ferrite_set_loop_property(Analyses Of, BasicBlock *Header, const char *Name) {
  addStringMetadataToLoop(loopOf(Of, Header), Name, 1);
}

/// Where the loop starts and ends in the source. Either may be null.
extern "C" void ferrite_loop_range(Analyses Of, BasicBlock *Header, const DILocation **Ends) {
  Loop::LocRange Range = loopOf(Of, Header)->getLocRange();
  Ends[0] = Range.getStart().get();
  Ends[1] = Range.getEnd().get();
}
