// What debug information says about variables and their members.

#include "shim.h"
#include "versions.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/GlobalVariable.h"

#include <cstdint>

using namespace llvm;
using namespace ferrite;

namespace ferrite {
/// A variable or a member. The name is empty if there is none.
struct Variable {
  Text Name;
  const DIType *Type;
};
} // namespace ferrite

namespace {

/// Looks through pointers, references, qualifiers and aliases.
const DICompositeType *recordOf(const DIType *Type) {
  while (const auto *Derived = dyn_cast_or_null<DIDerivedType>(Type))
    Type = Derived->getBaseType();
  return dyn_cast_or_null<DICompositeType>(Type);
}

} // namespace

/// A source variable that holds the value, or that lives at it.
extern "C" void ferrite_variable_of(Value *V, Variable *Out) {
  const DIVariable *Found = nullptr;
  if (const auto *Global = dyn_cast<GlobalVariable>(V)) {
    SmallVector<DIGlobalVariableExpression *> All;
    Global->getDebugInfo(All);
    Found = All.empty() ? nullptr : All.front()->getVariable();
  } else if (!isa<Constant>(V)) {
    SmallVector<DbgVariableRecord *> Records;
    versions::findRecords(V, Records);
    // Records come newest first, and the oldest is the declaration.
    Found = Records.empty() ? nullptr : Records.back()->getVariable();
  }
  *Out = Found ? Variable{Text::of(Found->getName()), Found->getType()} : Variable{};
}

/// The member of a record that has the byte at an offset. It may be in a base class.
extern "C" void ferrite_member_at(const DIType *Type, uint64_t Offset, Variable *Out) {
  *Out = {};
  const DICompositeType *Record = recordOf(Type);
  for (const DINode *Element : Record ? Record->getElements() : DINodeArray()) {
    const auto *Member = dyn_cast<DIDerivedType>(Element);
    if (!Member || Member->isStaticMember() || Offset * 8 < Member->getOffsetInBits())
      continue;
    uint64_t Inside = Offset - (Member->getOffsetInBits() / 8);
    if (Member->getTag() == dwarf::DW_TAG_inheritance)
      ferrite_member_at(Member->getBaseType(), Inside, Out);
    else if (Inside * 8 < Member->getSizeInBits())
      *Out = {Text::of(Member->getName()), Member->getBaseType()};
    if (Out->Type)
      return;
  }
}
