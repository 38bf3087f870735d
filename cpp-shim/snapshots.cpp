// A copy of a function, from which it can be put back as it was.

#include "shim.h"
#include "versions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <iterator>
#include <memory>
#include <utility>
#include <vector>

using namespace llvm;
using namespace ferrite;

namespace ferrite {
struct Snapshot {
  /// It is in no module, so no pass sees it.
  std::unique_ptr<Function> Copy;
  /// The blocks whose address is taken, each with its copy.
  std::vector<std::pair<WeakVH, BasicBlock *>> Labels;
  /// What is added to the module later comes after these. The variable may be null.
  Function *LastFunction;
  GlobalVariable *LastVariable;
  /// Or null.
  Constant *Personality;
  /// The place of each use in its value's list. Later passes visit predecessors and users in that
  /// order, and so may round differently in another.
  DenseMap<const Use *, unsigned> Places;
};
} // namespace ferrite

/// Visits the arguments, the blocks and the instructions.
static void forEachLocal(Function &F, function_ref<void(Value &)> Visit) {
  for_each(F.args(), Visit);
  for_each(F, Visit);
  for_each(instructions(F), Visit);
}

extern "C" Snapshot *ferrite_take_snapshot(Function *F) {
  Module &M = *F->getParent();
  std::unique_ptr<Function> Copy(
      Function::Create(F->getFunctionType(), F->getLinkage(), F->getAddressSpace()));
  Copy->setAttributes(F->getAttributes());
  ValueToValueMapTy Copies;
  for (auto [Own, Other] : zip(F->args(), Copy->args()))
    Copies[&Own] = &Other;
  SmallVector<BasicBlock *> Blocks;
  std::vector<std::pair<WeakVH, BasicBlock *>> Labels;
  for (BasicBlock &Block : *F) {
    Blocks.push_back(versions::cloneBlock(&Block, Copies, Copy.get()));
    Copies[&Block] = Blocks.back();
    if (BlockAddress *Address = BlockAddress::lookup(&Block)) {
      Copies[Address] = Address;
      Labels.emplace_back(&Block, Blocks.back());
    }
  }
  ValueMapper Mapper(Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block) {
      Mapper.remapDbgRecordRange(&M, I.getDbgRecordRange());
      Mapper.remapInstruction(I);
    }
  DenseMap<const Use *, unsigned> Places;
  forEachLocal(*F, [&](Value &Local) {
    for (auto [Place, Own] : enumerate(Local.uses()))
      if (auto *Other = dyn_cast_or_null<Instruction>(Copies.lookup(Own.getUser())))
        Places[&Other->getOperandUse(Own.getOperandNo())] = Place;
  });
  return new Snapshot{std::move(Copy),
                      std::move(Labels),
                      &M.getFunctionList().back(),
                      M.global_empty() ? nullptr : &*std::prev(M.global_end()),
                      F->hasPersonalityFn() ? F->getPersonalityFn() : nullptr,
                      std::move(Places)};
}

extern "C" void ferrite_drop_snapshot(Snapshot *Taken) { delete Taken; }

/// Erases the later functions and variables, which only each other may use. The variable may be
/// null.
extern "C" void ferrite_erase_after(Function *LastFunction, GlobalVariable *LastVariable) {
  Module &M = *LastFunction->getParent();
  SmallVector<GlobalObject *> Later;
  for (Function &New : make_range(std::next(LastFunction->getIterator()), M.end())) {
    New.dropAllReferences();
    Later.push_back(&New);
  }
  auto First = LastVariable ? std::next(LastVariable->getIterator()) : M.global_begin();
  for (GlobalVariable &New : make_range(First, M.global_end())) {
    New.dropAllReferences();
    Later.push_back(&New);
  }
  for (GlobalObject *New : Later)
    New->eraseFromParent();
}

/// Also erases the functions and variables that the module has gained.
extern "C" void ferrite_restore_snapshot(Analyses Of, Snapshot *Taken) {
  Function &F = *Of.F;
  Module &M = *F.getParent();
  Of.Manager->invalidate(F, PreservedAnalyses::none());
  auto Changed = to_vector(make_pointer_range(F));
  for (Instruction &I : instructions(F)) {
    I.dropDbgRecords();
    I.dropAllReferences();
  }
  for (BasicBlock *Block : Changed)
    Block->erase(Block->begin(), Block->end());
  F.splice(F.begin(), Taken->Copy.get());
  for (auto [Own, Other] : zip(F.args(), Taken->Copy->args()))
    Other.replaceAllUsesWith(&Own);
  for (auto &[Label, Copy] : Taken->Labels)
    if (Label)
      Label->replaceAllUsesWith(Copy);
  for (BasicBlock *Block : Changed)
    Block->eraseFromParent();
  forEachLocal(F, [&](Value &Local) {
    Local.sortUseList([&](const Use &A, const Use &B) {
      return Taken->Places.lookup(&A) < Taken->Places.lookup(&B);
    });
  });
  F.setAttributes(Taken->Copy->getAttributes());
  F.setPersonalityFn(Taken->Personality);
  for (Function &New : make_range(std::next(Taken->LastFunction->getIterator()), M.end()))
    Of.Manager->clear(New, New.getName());
  ferrite_erase_after(Taken->LastFunction, Taken->LastVariable);
}
