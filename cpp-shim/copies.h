// What becomes of the copies that the passes of a rehearsal make of an instruction.
//
// A copy that folds leaves no instruction, and may not outlive the pass that makes it. A debug
// record is copied with it, follows it into what replaces it, and sways no pass.

#ifndef FERRITE_COPIES_H
#define FERRITE_COPIES_H

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

#include <set>

namespace ferrite {
using namespace llvm;

/// An instruction is known by the line that it has when it is first watched.
class Copies {
  /// Operands from an instruction to the farthest constant that may fold it.
  static constexpr unsigned FoldingDepth = 32;

  DIBuilder &Builder;
  DISubprogram *Scope;

  /// That of a call has a name.
  DILocalVariable *variableFor(const Value &Watched, unsigned Line) {
    StringRef Name = isa<CallInst>(Watched) ? "call" : "";
    return Builder.createAutoVariable(Scope, Name, Scope->getFile(), Line, nullptr);
  }

  static bool isNumber(const Value *Own) { return isa<Constant>(Own) && !isa<UndefValue>(Own); }

  static Value *simplified(Value *Own, const Loop &In, DenseMap<Value *, Value *> &Known,
                           unsigned Depth = FoldingDepth) {
    auto *I = dyn_cast<Instruction>(Own);
    if (!I || !Depth || !In.contains(I))
      return Own;
    if (auto [Entry, IsNew] = Known.try_emplace(I, I); !IsNew)
      return Entry->second;
    SmallVector<Value *> Operands;
    for (Value *Operand : I->operands())
      Operands.push_back(simplified(Operand, In, Known, Depth - 1));
    Value *Result = simplifyInstructionWithOperands(I, Operands, I->getDataLayout());
    return Known[I] = Result ? Result : I;
  }

public:
  /// The lines of which some copy has become a constant, each with whether that was still a call.
  std::set<std::pair<unsigned, bool>> Folded;

  Copies(DIBuilder &Builder, DISubprogram *Scope) : Builder(Builder), Scope(Scope) {}

  void watch(Instruction &I) {
    if (I.isUsedByMetadata())
      return;
    DILocation *Place = I.getDebugLoc().get();
    auto *Record = new DbgVariableRecord(ValueAsMetadata::get(&I), variableFor(I, Place->getLine()),
                                         Builder.createExpression(), Place);
    I.getParent()->insertDbgRecordAfter(Record, &I);
  }

  /// Notes those that have folded. `Take` gets the line of each other, with what stands for it now.
  void review(const Function &F, function_ref<void(unsigned, Value &)> Take) {
    for (const Instruction &I : instructions(F))
      for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange())) {
        bool WasCall = !Record.getVariable()->getName().empty();
        unsigned Line = Record.getVariable()->getLine();
        for (Value *Own : Record.location_ops())
          if (isNumber(Own) ||
              (isa<PHINode, SelectInst>(Own) && any_of(cast<User>(Own)->operands(), isNumber)))
            Folded.emplace(Line, WasCall);
          else if (WasCall && isa<BinaryOperator>(Own))
            Record.setVariable(variableFor(*Own, Line));
          else
            Take(Line, *Own);
      }
  }

  /// Notes those that LoopInstSimplify will fold, since it leaves their records behind.
  void foresee(const Loop &Own, function_ref<unsigned(const Instruction &)> LineOf) {
    DenseMap<Value *, Value *> Known;
    for (BasicBlock *Block : Own.blocks())
      for (Instruction &I : *Block)
        if (I.isUsedByMetadata() && isNumber(simplified(&I, Own, Known)))
          Folded.emplace(LineOf(I), isa<CallInst>(I));
  }
};

} // namespace ferrite

#endif
