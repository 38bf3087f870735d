// Properties of instructions, and copies of them.

#include "shim.h"
#include "versions.h"

#include "llvm-c/Core.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

#include <cstdint>

using namespace llvm;
using namespace ferrite;

extern "C" bool ferrite_is_speculatable(const Instruction *I) {
  return isSafeToSpeculativelyExecute(I);
}

/// Whether a fast-math flag lets two copies of the instruction give different results.
extern "C" bool ferrite_is_inexact(const Instruction *I) {
  if (!isa<FPMathOperator>(I))
    return false;
  FastMathFlags Flags = I->getFastMathFlags();
  return Flags.allowReassoc() || Flags.allowReciprocal() || Flags.approxFunc() ||
         Flags.noSignedZeros() || Flags.noNaNs() || Flags.noInfs();
}

/// Whether the instruction always returns a value that depends on its operands alone.
extern "C" bool ferrite_is_pure(const Instruction *I) {
  if (const auto *Call = dyn_cast<CallBase>(I))
    if (Call->isConvergent() || Call->cannotDuplicate() || Call->hasOperandBundles() ||
        Call->isMustTailCall())
      return false;
  return !I->mayHaveSideEffects() && !I->mayReadFromMemory();
}

/// Splits a GEP's offset into a constant and scaled indices. Returns the width of its arithmetic,
/// or zero if it has no fixed form.
extern "C" unsigned ferrite_gep_offset(const Module *M, const Value *V, int64_t *Constant,
                                       void *State,
                                       void (*Index)(void *State, Value *, int64_t Scale)) {
  const auto *GEP = cast<GEPOperator>(V);
  const DataLayout &Layout = M->getDataLayout();
  unsigned Bits = Layout.getIndexTypeSizeInBits(GEP->getType());
  versions::ScaledIndices Indices;
  APInt Offset(Bits, 0);
  if (Bits > 64 || !GEP->collectOffset(Layout, Bits, Indices, Offset))
    return 0;
  *Constant = Offset.getSExtValue();
  for (auto &[Variable, Scale] : Indices)
    Index(State, Variable, Scale.getSExtValue());
  return Bits;
}

/// Whether the call is to an intrinsic that works lane by lane on vectors.
extern "C" bool ferrite_is_lanewise_intrinsic(const Instruction *I) {
  const auto *Call = dyn_cast<IntrinsicInst>(I);
  return Call && isTriviallyVectorizable(Call->getIntrinsicID());
}

/// The scalar in a lane of a constant, a splat or the like. Null if it would have to be extracted.
extern "C" Value *ferrite_known_lane(Value *Vector, unsigned Lane) {
  return findScalarElement(Vector, Lane);
}

/// Whether an operand stays scalar when the instruction is widened.
extern "C" bool ferrite_operand_stays_scalar(const Instruction *I, unsigned Index) {
  const auto *Call = dyn_cast<IntrinsicInst>(I);
  return Call && versions::isScalarOperand(Call->getIntrinsicID(), Index);
}

/// Inserts a copy of an instruction with new operands, or new arguments for a call. The copy keeps
/// the flags and has no metadata. A result type other than the original's widens it.
extern "C" Value *ferrite_copy_instruction(IRBuilder<> *Builder, const Instruction *Original,
                                           Type *Result, Value *const *Operands, size_t Count) {
  ArrayRef<Value *> Given(Operands, Count);
  if (isa<IntrinsicInst>(Original) && Result != Original->getType()) {
    CallInst *Wide =
        Builder->CreateIntrinsic(Result, cast<IntrinsicInst>(Original)->getIntrinsicID(), Given);
    Wide->copyIRFlags(Original);
    return Wide;
  }
  Instruction *Copy = Original->clone();
  Copy->dropUnknownNonDebugMetadata();
  Copy->setDebugLoc({});
  // It ties a store to the debug records of the original's function.
  Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  Copy->mutateType(Result);
  // A tail call promises to leave its caller's stack alone, and the copy has another caller.
  if (auto *Call = dyn_cast<CallInst>(Copy))
    Call->setTailCall(false);
  for (auto [Index, Operand] : enumerate(Given))
    Copy->setOperand(Index, Operand);
  return Builder->Insert(Copy);
}

/// Makes a copy safe to run where its original would not.
extern "C" void ferrite_drop_undefined_behaviour(Instruction *I) {
  I->dropUBImplyingAttrsAndMetadata();
}

/// Inserts a call of an intrinsic, whose overload follows from the types.
extern "C" Value *ferrite_call_intrinsic(IRBuilder<> *Builder, Text Name, Type *Result,
                                         Value *const *Arguments, size_t Count) {
  Intrinsic::ID Which = versions::intrinsicNamed(Name.ref());
  SmallVector<Value *> All(ArrayRef(Arguments, Count));
  versions::completeArguments(*Builder, Which, All);
  return Builder->CreateIntrinsic(Result, Which, All);
}

/// The length of a `memset`, `memcpy` or `memmove` that is not volatile. Null for anything else.
extern "C" Value *ferrite_block_length(const Instruction *I) {
  const auto *Call = dyn_cast<MemIntrinsic>(I);
  return Call && !Call->isVolatile() ? Call->getLength() : nullptr;
}

/// A value as an instruction shows it. The caller disposes of the message.
extern "C" char *ferrite_print_operand(const Value *V) {
  std::string Printed;
  raw_string_ostream Stream(Printed);
  V->printAsOperand(Stream);
  return LLVMCreateMessage(Printed.c_str());
}

/// The size of a stack slot that exists once in each run of its function, or zero.
extern "C" uint64_t ferrite_slot_bytes(const Instruction *I) {
  const auto *Slot = dyn_cast<AllocaInst>(I);
  if (!Slot || !Slot->isStaticAlloca() || Slot->isSwiftError())
    return 0;
  std::optional<TypeSize> Size = Slot->getAllocationSize(I->getDataLayout());
  return Size && Size->isFixed() ? Size->getFixedValue() : 0;
}

extern "C" const Value *ferrite_underlying_object(const Value *Pointer) {
  return getUnderlyingObject(Pointer, /*MaxLookup=*/32);
}

extern "C" unsigned ferrite_operand_number(const Use *U) { return U->getOperandNo(); }

extern "C" bool ferrite_is_lane_undefined(Value *Vector, unsigned Lane) {
  return isa_and_nonnull<UndefValue>(findScalarElement(Vector, Lane));
}

extern "C" const MDNode *ferrite_type_tag(const Instruction *I) {
  return I->getMetadata(LLVMContext::MD_tbaa);
}

/// The name of the TBAA type that an instruction accesses, or nothing.
extern "C" Text ferrite_type_name(const Instruction *I) {
  const MDNode *Tag = ferrite_type_tag(I);
  const auto *Accessed = Tag ? dyn_cast<MDNode>(Tag->getOperand(1)) : nullptr;
  const auto *Name = Accessed ? dyn_cast<MDString>(Accessed->getOperand(0)) : nullptr;
  return Text::of(Name ? Name->getString() : "");
}

/// Changes a pointer operand, perhaps to one of another address space.
extern "C" void ferrite_set_pointer(Instruction *I, unsigned Index, Value *Pointer) {
  I->setOperand(Index, Pointer);
  if (auto *Copy = dyn_cast<MemTransferInst>(I))
    Copy->setCalledFunction(
        versions::declare(I->getModule(), Copy->getIntrinsicID(),
                          {Copy->getRawDest()->getType(), Copy->getRawSource()->getType(),
                           Copy->getLength()->getType()}));
}

/// A new slot of bytes beside another, with its name, alignment and address space.
extern "C" Value *ferrite_sibling_slot(AllocaInst *Slot, uint64_t Bytes) {
  Type *Contents = ArrayType::get(Type::getInt8Ty(Slot->getContext()), Bytes);
  return new AllocaInst(Contents, Slot->getAddressSpace(), nullptr, Slot->getAlign(),
                        Slot->getName(), Slot->getIterator());
}

/// Puts before a `memset`, `memcpy` or `memmove` a call that does some of its bytes.
extern "C" Instruction *ferrite_block_part(MemIntrinsic *Whole, uint64_t Skipped, uint64_t Bytes) {
  IRBuilder<> Builder(Whole);
  auto Moved = [&](Value *Pointer) {
    return Builder.CreatePtrAdd(Pointer, Builder.getInt64(Skipped));
  };
  auto Aligned = [&](MaybeAlign Known) { return commonAlignment(Known.valueOrOne(), Skipped); };
  Value *To = Moved(Whole->getRawDest());
  Value *Length = ConstantInt::get(Whole->getLength()->getType(), Bytes);
  if (auto *Copy = dyn_cast<MemTransferInst>(Whole))
    return Builder.CreateMemTransferInst(Copy->getIntrinsicID(), To, Aligned(Copy->getDestAlign()),
                                         Moved(Copy->getRawSource()),
                                         Aligned(Copy->getSourceAlign()), Length);
  Value *Byte = cast<MemSetInst>(Whole)->getValue();
  if (Whole->getIntrinsicID() == Intrinsic::memset_inline)
    return Builder.CreateMemSetInline(To, Aligned(Whole->getDestAlign()), Byte, Length);
  return Builder.CreateMemSet(To, Byte, Length, Aligned(Whole->getDestAlign()));
}

/// Without the types of an overload.
extern "C" const char *ferrite_intrinsic_name(Intrinsic::ID Id, size_t *Length) {
  StringRef Name = Intrinsic::getBaseName(Id);
  *Length = Name.size();
  return Name.data();
}
