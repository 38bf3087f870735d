// Telling that two functions are the same, and having the linker keep one.

#include "shim.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SHA256.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace ferrite;

namespace {

/// Declares in another module the globals that a copy refers to.
struct Declarer final : ValueMaterializer {
  Module &Into;
  bool HasLocal = false;

  explicit Declarer(Module &Into) : Into(Into) {}

  Value *materialize(Value *V) override {
    auto *Global = dyn_cast<GlobalValue>(V);
    if (!Global)
      return nullptr;
    HasLocal |= Global->hasLocalLinkage();
    std::string Name = Global->hasName() ? Global->getName().str() : utohexstr(uintptr_t(Global));
    if (auto *Type = dyn_cast<FunctionType>(Global->getValueType()))
      return Function::Create(Type, GlobalValue::ExternalLinkage, Name, Into);
    return new GlobalVariable(Into, Global->getValueType(), false, GlobalValue::ExternalLinkage,
                              nullptr, Name, nullptr, Global->getThreadLocalMode(),
                              Global->getAddressSpace());
  }
};

} // namespace

/// A hash of all of a function but its names and its debug information. Returns whether it refers
/// to nothing that is local to its module.
extern "C" bool ferrite_fingerprint(Function *F, TextSink Sink) {
  Module Alone("", F->getContext());
  Alone.setDataLayout(F->getDataLayout());
  Function *Copy = Function::Create(F->getFunctionType(), GlobalValue::ExternalLinkage, "", Alone);
  ValueToValueMapTy Copies;
  for (auto [Own, Other] : zip(F->args(), Copy->args()))
    Copies[&Own] = &Other;
  // The unit stays as it is, and is not copied with all that it lists.
  if (DISubprogram *Description = F->getSubprogram())
    Copies.MD()[Description].reset(Description);
  SmallVector<ReturnInst *> Returns;
  Declarer Globals(Alone);
  CloneFunctionInto(Copy, F, Copies, CloneFunctionChangeType::ClonedModule, Returns, "", nullptr,
                    nullptr, &Globals);
  stripDebugInfo(*Copy);
  for (BasicBlock &Block : *Copy)
    Block.setName("");
  for (Instruction &I : instructions(Copy))
    I.setName("");
  std::string Printed;
  raw_string_ostream(Printed) << Alone;
  Sink(toHex(SHA256::hash(arrayRefFromStringRef(Printed)), /*LowerCase=*/true));
  return !Globals.HasLocal;
}

/// Whether other objects may have a copy of a function, and its own is not the only one.
extern "C" bool ferrite_has_copies(const Function *F) {
  return F->hasLinkOnceODRLinkage() || F->hasWeakODRLinkage() || F->hasAvailableExternallyLinkage();
}

extern "C" void ferrite_link_once(Function *F) {
  F->setLinkage(GlobalValue::LinkOnceODRLinkage);
  F->setVisibility(GlobalValue::HiddenVisibility);
  F->setComdat(F->getParent()->getOrInsertComdat(F->getName()));
}
