// Annotations of functions and of instructions.

#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace ferrite;

extern "C" void ferrite_function_annotations(Function *F, TextSink Sink) {
  GlobalVariable *All = F->getParent()->getNamedGlobal("llvm.global.annotations");
  if (!All || !All->hasInitializer())
    return;
  SmallVector<User *> Pending(F->users());
  while (!Pending.empty()) {
    User *Entry = Pending.pop_back_val();
    StringRef Name;
    // On a GPU, the entry may hold the function's address in another address space.
    if (isa<ConstantExpr>(Entry))
      append_range(Pending, Entry->users());
    else if (isa<ConstantStruct>(Entry) && Entry->getNumOperands() > 1 &&
             is_contained(Entry->users(), All->getInitializer()) &&
             getConstantStringInfo(Entry->getOperand(1), Name))
      Sink(Name);
  }
}

extern "C" bool ferrite_has_annotation(const Instruction *I, Text Name) {
  const MDNode *All = I->getMetadata(LLVMContext::MD_annotation);
  return All &&
         any_of(All->operands(), [&](const MDOperand &Each) { return Each.equalsStr(Name.ref()); });
}

extern "C" void ferrite_annotate(Instruction *I, Text Name) {
  I->addAnnotationMetadata(Name.ref());
}
