// Linking bitcode into a module, and symbols for the linker.

#include "shim.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace ferrite;

/// Adds the bitcode's functions, under the module's own target and flags. False on an error.
extern "C" bool ferrite_link_bitcode(Module *M, Text Bitcode) {
  auto Parsed = expectedToOptional(parseBitcodeFile({Bitcode.ref(), "ferrite"}, M->getContext()));
  if (!Parsed)
    return false;
  Module &Added = **Parsed;
  while (!Added.named_metadata_empty())
    Added.eraseNamedMetadata(&*Added.named_metadata_begin());
  Added.setTargetTriple(M->getTargetTriple());
  Added.setDataLayout(M->getDataLayout());
  // Link-time optimization may have made an earlier copy of a shared variable local, or dropped it.
  // Its comdat would still shut out this one.
  for (GlobalVariable &Own : Added.globals()) {
    const GlobalValue *Earlier = M->getNamedValue(Own.getName());
    if (Own.hasComdat() && M->getComdatSymbolTable().contains(Own.getName()) &&
        (!Earlier || Earlier->hasLocalLinkage())) {
      Own.setComdat(nullptr);
      Own.setLinkage(GlobalValue::InternalLinkage);
    }
  }
  return !Linker::linkModules(*M, std::move(*Parsed));
}

/// Adds a local symbol that no pass removes.
extern "C" void ferrite_add_marker(Module *M, Text Name) {
  Constant *Byte = ConstantInt::get(Type::getInt8Ty(M->getContext()), 0);
  appendToCompilerUsed(*M, new GlobalVariable(*M, Byte->getType(), /*isConstant=*/true,
                                              GlobalValue::InternalLinkage, Byte, Name.ref()));
}

extern "C" void ferrite_place_far(GlobalVariable *G) { G->setCodeModel(CodeModel::Large); }

extern "C" void ferrite_allow_other_object(Function *F) { F->setDSOLocal(F->isImplicitDSOLocal()); }
