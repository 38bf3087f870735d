// Linking bitcode into a module.

#include "shim.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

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
  return !Linker::linkModules(*M, std::move(*Parsed));
}
