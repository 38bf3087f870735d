// Edits of the control-flow graph.

#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace ferrite;

/// Routes the edges from some predecessors through a new block, which merges their phi operands.
extern "C" BasicBlock *ferrite_split_predecessors(Analyses Of, BasicBlock *Block,
                                                  BasicBlock *const *Predecessors, size_t Count,
                                                  const char *Suffix) {
  return SplitBlockPredecessors(Block, ArrayRef(Predecessors, Count), Suffix,
                                &Of.get<DominatorTreeAnalysis>(), &Of.get<LoopAnalysis>());
}

/// Gives an instruction a second definition, at the end of another block, and repairs its uses.
extern "C" void ferrite_add_definition(Instruction *Original, BasicBlock *Block, Value *Other) {
  SSAUpdater Updater;
  Updater.Initialize(Original->getType(), Original->getName());
  Updater.AddAvailableValue(Original->getParent(), Original);
  Updater.AddAvailableValue(Block, Other);
  for (Use *U : to_vector(make_pointer_range(Original->uses()))) {
    auto *User = cast<Instruction>(U->getUser());
    if (isa<PHINode>(User) || User->getParent() != Original->getParent())
      Updater.RewriteUse(*U);
  }
  Updater.UpdateDebugValues(Original);
}

/// Moves an instruction, and all after it, into a new block that the old one jumps to.
extern "C" BasicBlock *ferrite_split_before(Instruction *First) {
  return First->getParent()->splitBasicBlock(First);
}

/// C's routine needs no C++ library. But under `-static-libgcc` it comes with a second unwinder,
/// which aborts on an exception from that library.
static StringRef personalityFor(const Module &M) {
  auto IsOfCxxLibrary = [](const Function &F) {
    auto Begins = [&](StringRef Prefix) { return F.getName().starts_with(Prefix); };
    return F.isDeclaration() && (Begins("_Zn") || Begins("_ZSt") || Begins("_ZNSo"));
  };
  return any_of(M, IsOfCxxLibrary) ? "__gxx_personality_v0" : "__gcc_personality_v0";
}

/// Has the exceptions of some calls pass through a new block, and returns the `resume` that ends
/// it.
extern "C" Instruction *ferrite_add_cleanup(Function *F, CallInst *const *Calls, size_t Count) {
  IRBuilder<> Builder(BasicBlock::Create(F->getContext(), "ferrite.cleanup", F));
  if (!F->hasPersonalityFn()) {
    FunctionCallee Routine = F->getParent()->getOrInsertFunction(
        personalityFor(*F->getParent()),
        FunctionType::get(Builder.getInt32Ty(), /*isVarArg=*/true));
    F->setPersonalityFn(cast<Constant>(Routine.getCallee()));
  }
  Type *Exception = StructType::get(Builder.getPtrTy(), Builder.getInt32Ty());
  for (Instruction &I : instructions(F))
    if (isa<LandingPadInst>(I))
      Exception = I.getType();
  LandingPadInst *Pad = Builder.CreateLandingPad(Exception, 0);
  Pad->setCleanup(true);
  Instruction *Resume = Builder.CreateResume(Pad);
  for (CallInst *Call : ArrayRef(Calls, Count))
    changeToInvokeAndSplitBasicBlock(Call, Pad->getParent());
  return Resume;
}

/// Makes a call of an `invoke`, and drops its edge to the landing pad.
extern "C" void ferrite_change_to_call(InvokeInst *Invoke) { changeToCall(Invoke); }

/// Makes branches on constants unconditional, and deletes what is then unreachable.
extern "C" void ferrite_fold_branches(Function *F) { removeUnreachableBlocks(*F); }
