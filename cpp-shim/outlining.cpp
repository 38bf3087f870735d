// Copies of loops and functions, and what LLVM's own passes make of them.

#include "host.h"
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <cstdint>

using namespace llvm;
using namespace ferrite;

/// Appends copies of some blocks to a function. Values and blocks from outside them are still the
/// originals. The copies have no debug records, and their loops no metadata.
extern "C" void ferrite_clone_blocks(Function *Into, BasicBlock **Blocks, size_t Count) {
  ValueToValueMapTy Copies;
  for (BasicBlock *&Block : MutableArrayRef(Blocks, Count)) {
    BasicBlock *Copy = versions::cloneBlock(Block, Copies, Into);
    Copies[Block] = Copy;
    Block = Copy;
  }
  for (BasicBlock *Block : ArrayRef(Blocks, Count))
    for (Instruction &I : *Block) {
      I.dropDbgRecords();
      I.setMetadata(LLVMContext::MD_loop, nullptr);
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      RemapInstruction(&I, Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
}

/// A copy of a function, at the end of its module.
extern "C" Function *ferrite_clone_function(Function *F) {
  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(F, Copies);
  Copy->setComdat(nullptr);
  Copy->setLinkage(GlobalValue::ExternalLinkage);
  return Copy;
}

/// Runs something without the remarks of LLVM's passes. None of those is hot enough.
extern "C" void ferrite_without_remarks(Module *M, void *State, void (*Work)(void *)) {
  LLVMContext &Context = M->getContext();
  uint64_t Threshold = Context.getDiagnosticsHotnessThreshold();
  Context.setDiagnosticsHotnessThreshold(UINT64_MAX);
  Work(State);
  Context.setDiagnosticsHotnessThreshold(Threshold);
}

/// Whether the host's pipeline vectorizes loops, which `-fno-vectorize` turns off.
extern "C" bool ferrite_host_vectorizes() { return Running->In->Tuning.LoopVectorization; }

extern "C" bool ferrite_may_be_captured(const Value *Pointer) {
  return versions::mayBeCaptured(Pointer);
}

/// How many of an integer's lowest bits are known to be zero.
extern "C" unsigned ferrite_trailing_zeros(const Module *M, const Value *V) {
  return computeKnownBits(V, M->getDataLayout()).countMinTrailingZeros();
}

extern "C" void ferrite_drop_poison_flags(Instruction *I) { I->dropPoisonGeneratingFlags(); }

extern "C" bool ferrite_has_no_unsigned_wrap(const Instruction *I) {
  return I->hasNoUnsignedWrap();
}

/// Says that loads and stores of different classes never alias.
extern "C" void ferrite_keep_apart(Instruction *const *Accesses, const size_t *Classes,
                                   size_t Count, size_t ClassCount, bool KeepsOwn) {
  LLVMContext &Context = Accesses[0]->getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  SmallVector<Metadata *> Scopes(ClassCount);
  std::generate(Scopes.begin(), Scopes.end(),
                [&] { return Builder.createAnonymousAliasScope(Domain); });
  for (auto [Access, Class] : zip(ArrayRef(Accesses, Count), ArrayRef(Classes, Count))) {
    SmallVector<Metadata *> Others(Scopes);
    Others.erase(Others.begin() + Class);
    auto Set = [&, Own = Access](unsigned Kind, MDNode *New) {
      Own->setMetadata(Kind, MDNode::concatenate(KeepsOwn ? Own->getMetadata(Kind) : nullptr, New));
    };
    Set(LLVMContext::MD_alias_scope, MDNode::get(Context, Scopes[Class]));
    Set(LLVMContext::MD_noalias, MDNode::get(Context, Others));
  }
}
