// The memory attribute of functions, whose encoding the C API does not give.

#include "shim.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace ferrite {
enum class Memory : unsigned { Arguments, Allocator, Errno, All };
} // namespace ferrite

using ferrite::Memory;

/// Says that the function touches no memory, until `ferrite_allow_memory` adds some.
extern "C" void ferrite_forbid_memory(Function *F) { F->setDoesNotAccessMemory(); }

extern "C" void ferrite_allow_memory(Function *F, Memory Which) {
  MemoryEffects Added = MemoryEffects::unknown();
  if (Which == Memory::Arguments)
    Added = MemoryEffects::argMemOnly();
  else if (Which == Memory::Allocator)
    Added = MemoryEffects::inaccessibleMemOnly() | MemoryEffects::errnoMemOnly();
  else if (Which == Memory::Errno)
    Added = MemoryEffects::errnoMemOnly();
  MemoryEffects All = F->getMemoryEffects() | Added;
  if (All != F->getMemoryEffects())
    F->setMemoryEffects(All);
}
