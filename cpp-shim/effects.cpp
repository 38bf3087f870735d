// The attributes for memory and for captures, whose encoding the C API does not give.

#include "shim.h"
#include "versions.h"

#include "llvm/IR/Function.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace ferrite {
enum class Memory : unsigned { Arguments, Errno, Hidden, All };
} // namespace ferrite

using namespace ferrite;

extern "C" void ferrite_forbid_capture(Argument *A) { versions::addNoCapture(A); }

/// Says that the function touches no memory, until `ferrite_allow_memory` adds some.
extern "C" void ferrite_forbid_memory(Function *F) { F->setDoesNotAccessMemory(); }

extern "C" void ferrite_allow_memory(Function *F, Memory Which) {
  MemoryEffects Added = MemoryEffects::unknown();
  if (Which == Memory::Arguments)
    Added = MemoryEffects::argMemOnly();
  else if (Which == Memory::Errno)
    Added = MemoryEffects(versions::Errno, ModRefInfo::ModRef);
  else if (Which == Memory::Hidden)
    Added = MemoryEffects::inaccessibleMemOnly();
  MemoryEffects All = F->getMemoryEffects() | Added;
  if (All != F->getMemoryEffects())
    F->setMemoryEffects(All);
}
