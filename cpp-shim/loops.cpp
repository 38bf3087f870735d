// LoopInfo.

#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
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

extern "C" bool ferrite_loop_flag(Analyses Of, BasicBlock *Header, Text Name) {
  return getBooleanLoopAttribute(loopOf(Of, Header), Name.ref());
}

extern "C" bool ferrite_loop_is_parallel(Analyses Of, BasicBlock *Header) {
  return loopOf(Of, Header)->isAnnotatedParallel();
}

extern "C" void ferrite_loop_properties(Analyses Of, BasicBlock *Header, TextSink Sink) {
  MDNode *All = loopOf(Of, Header)->getLoopID();
  for (const MDOperand &Entry : All ? All->operands() : ArrayRef<MDOperand>())
    if (auto *Property = dyn_cast_or_null<MDNode>(Entry); Property && Property->getNumOperands())
      if (auto *Name = dyn_cast_or_null<MDString>(Property->getOperand(0)))
        Sink(Name->getString());
}

extern "C" void ferrite_set_loop_property(Analyses Of, BasicBlock *Header, Text Name,
                                          unsigned Value) {
  addStringMetadataToLoop(loopOf(Of, Header), Name.ref().str().c_str(), Value);
}

extern "C" void ferrite_form_lcssa(Analyses Of, BasicBlock *Header) {
  formLCSSARecursively(*loopOf(Of, Header), Of.get<DominatorTreeAnalysis>(),
                       &Of.get<LoopAnalysis>(), nullptr);
}

/// Moves a value's computation before a loop, if that is safe. The loop gets a preheader.
extern "C" bool ferrite_make_invariant(Analyses Of, BasicBlock *Header, Value *V) {
  Loop *L = loopOf(Of, Header);
  bool HasChanged = false;
  return (L->getLoopPreheader() ||
          InsertPreheaderForLoop(L, &Of.get<DominatorTreeAnalysis>(), &Of.get<LoopAnalysis>(),
                                 nullptr, false)) &&
         L->makeLoopInvariant(V, HasChanged);
}

/// Makes a copy of a loop, which runs where all the tests fail. It knows that they do.
extern "C" void ferrite_unswitch(Analyses Of, BasicBlock *Header, Value *const *Tests,
                                 size_t Count) {
  auto &Dominators = Of.get<DominatorTreeAnalysis>();
  auto &Loops = Of.get<LoopAnalysis>();
  Loop *L = loopOf(Of, Header);
  formLCSSARecursively(*L, Dominators, &Loops, nullptr);
  BasicBlock *Before = L->getLoopPreheader();
  BasicBlock *Entry = SplitBlock(Before, Before->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  cloneLoopWithPreheader(Entry, Before, L, Copies, ".unswitched", &Loops, &Dominators, Blocks);
  for (Value *Test : ArrayRef(Tests, Count))
    Copies[Test] = ConstantInt::getFalse(Test->getContext());
  remapInstructionsInBlocks(Blocks, Copies);
  SmallVector<Loop::Edge> Exits;
  L->getExitEdges(Exits);
  for (auto [From, To] : Exits)
    for (PHINode &Phi : To->phis()) {
      Value *Own = Phi.getIncomingValueForBlock(From);
      Value *Copy = Copies.lookup(Own);
      Phi.addIncoming(Copy ? Copy : Own, cast<BasicBlock>(Copies[From]));
    }
  Instruction *Jump = Before->getTerminator();
  IRBuilder<> Builder(Jump);
  Builder.CreateCondBr(Builder.CreateFreeze(Builder.CreateOr(ArrayRef(Tests, Count))), Entry,
                       cast<BasicBlock>(Copies[Entry]));
  Jump->eraseFromParent();
}

/// Where the loop starts and ends in the source. Either may be null.
extern "C" void ferrite_loop_range(Analyses Of, BasicBlock *Header, const DILocation **Ends) {
  Loop::LocRange Range = loopOf(Of, Header)->getLocRange();
  Ends[0] = Range.getStart().get();
  Ends[1] = Range.getEnd().get();
  // flang gives a loop no range. LLVM then guesses, and may find a line of the body or of a callee.
  const BasicBlock *Latch = loopOf(Of, Header)->getLoopLatch();
  const DILocation *Back = Latch ? Latch->getTerminator()->getDebugLoc().get() : nullptr;
  if (Ends[0] != Ends[1] || !Back || !Back->getLine())
    return;
  if (!Ends[0] || !Ends[0]->getLine() || Ends[0]->getInlinedAt() != Back->getInlinedAt() ||
      Back->getLine() < Ends[0]->getLine())
    Ends[0] = Ends[1] = Back;
}

/// Says that no load or store from the header to the function's end depends on one of another
/// iteration. Those of stack slots are left out, so the promise holds only once they are gone.
extern "C" void ferrite_mark_parallel(Instruction *Latch, BasicBlock *Header) {
  LLVMContext &Context = Latch->getContext();
  MDNode *Group = MDNode::getDistinct(Context, {});
  for (BasicBlock &Block : make_range(Header->getIterator(), Header->getParent()->end()))
    for (Instruction &I : Block)
      if (Value *Pointer = getLoadStorePointerOperand(&I); Pointer && !isa<AllocaInst>(Pointer))
        I.setMetadata(LLVMContext::MD_access_group, Group);
  MDNode *Parallel =
      MDNode::get(Context, {MDString::get(Context, "llvm.loop.parallel_accesses"), Group});
  Latch->setMetadata(LLVMContext::MD_loop,
                     makePostTransformationMetadata(Context, nullptr, {}, {Parallel}));
}
