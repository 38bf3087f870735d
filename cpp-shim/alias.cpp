// Alias analysis.

#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace ferrite;

/// Whether nothing reached from one pointer, at any offset, is reached from the other.
extern "C" bool ferrite_objects_disjoint(Analyses Of, const Value *A, const Value *B) {
  return Of.get<AAManager>().isNoAlias(MemoryLocation::getBeforeOrAfter(A),
                                       MemoryLocation::getBeforeOrAfter(B));
}

/// The same, where the two pointers may come from different iterations of a loop.
extern "C" bool ferrite_objects_always_disjoint(Analyses Of, const Value *A, const Value *B) {
  BatchAAResults Batch(Of.get<AAManager>());
  Batch.enableCrossIterationMode();
  return Batch.alias(MemoryLocation::getBeforeOrAfter(A), MemoryLocation::getBeforeOrAfter(B)) ==
         AliasResult::NoAlias;
}

/// Whether the source's types keep two accesses apart. They may be in different functions.
extern "C" bool ferrite_types_disjoint(Analyses Of, const Instruction *A, const Instruction *B) {
  SimpleAAQueryInfo Query(Of.get<AAManager>());
  return Of.get<TypeBasedAA>().alias(MemoryLocation::get(A), MemoryLocation::get(B), Query,
                                     nullptr) == AliasResult::NoAlias;
}

/// What any instance of an instruction may do to what any instance of a load or a store touches, or
/// to anything that a pointer reaches. Scopes are left out: they speak of one iteration only.
extern "C" unsigned char ferrite_touch_of(Analyses Of, const Instruction *I,
                                          const Instruction *Access, const Value *Pointer) {
  auto Unscoped = [](const Instruction *Access) {
    MemoryLocation Where = MemoryLocation::get(Access);
    Where.AATags.Scope = Where.AATags.NoAlias = nullptr;
    return Where;
  };
  BatchAAResults Batch(Of.get<AAManager>());
  Batch.enableCrossIterationMode();
  MemoryLocation Where = Access ? Unscoped(Access) : MemoryLocation::getBeforeOrAfter(Pointer);
  ModRefInfo Touch = isa<StoreInst>(I) ? ModRefInfo::Mod : ModRefInfo::Ref;
  if (isa<CallBase>(I))
    Touch = Batch.getModRefInfo(I, Where);
  else if (Batch.alias(Unscoped(I), Where) == AliasResult::NoAlias)
    Touch = ModRefInfo::NoModRef;
  return static_cast<unsigned char>(Touch & (Batch.getModRefInfoMask(Where) | ModRefInfo::Ref));
}

/// The bytes at a pointer that can be read anywhere in its function.
extern "C" uint64_t ferrite_readable_bytes(const Module *M, const Value *Pointer) {
  bool MayBeNull = false;
  bool MayBeFreed = false;
  uint64_t Bytes =
      Pointer->getPointerDereferenceableBytes(M->getDataLayout(), MayBeNull, MayBeFreed);
  return MayBeNull || MayBeFreed ? 0 : Bytes;
}

/// The constant size of the object that starts at a pointer, or zero.
extern "C" uint64_t ferrite_object_bytes(Analyses Of, const Value *Object) {
  uint64_t Bytes = 0;
  bool IsKnown = isIdentifiedObject(Object) && getObjectSize(Object, Bytes, Of.F->getDataLayout(),
                                                             &Of.get<TargetLibraryAnalysis>());
  return IsKnown ? Bytes : 0;
}
