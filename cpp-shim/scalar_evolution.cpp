// ScalarEvolution.

#include "shim.h"

#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/KnownBits.h"

#include <cstdint>

using namespace llvm;
using namespace ferrite;

/// The signed range of an integer of at most 64 bits.
extern "C" void ferrite_signed_range(Analyses Of, Value *V, int64_t *Min, int64_t *Max) {
  ScalarEvolution &Evolution = Of.get<ScalarEvolutionAnalysis>();
  ConstantRange Range = Evolution.getSignedRange(Evolution.getSCEV(V));
  *Min = Range.getSignedMin().getSExtValue();
  *Max = Range.getSignedMax().getSExtValue();
}

namespace ferrite {

enum class EvolutionKind : unsigned {
  Unknown,
  Leaf,
  SameValue,
  Truncate,
  ZeroExtend,
  SignExtend,
  Sum,
  Product,
  UnsignedQuotient,
  Recurrence,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax
};

struct EvolutionParts {
  EvolutionKind Kind;
  unsigned Bits;
  const SCEV *const *Operands;
  size_t Count;
  /// The value of a leaf, or the header of a recurrence's loop.
  void *Subject;
};

} // namespace ferrite

namespace {

EvolutionKind kindOf(const SCEV *S) {
  switch (S->getSCEVType()) {
  case scConstant:
  case scUnknown:
    return EvolutionKind::Leaf;
  case scPtrToInt:
    return EvolutionKind::SameValue;
  case scTruncate:
    return EvolutionKind::Truncate;
  case scZeroExtend:
    return EvolutionKind::ZeroExtend;
  case scSignExtend:
    return EvolutionKind::SignExtend;
  case scAddExpr:
    return EvolutionKind::Sum;
  case scMulExpr:
    return EvolutionKind::Product;
  case scUDivExpr:
    return EvolutionKind::UnsignedQuotient;
  case scAddRecExpr:
    return EvolutionKind::Recurrence;
  case scSMinExpr:
    return EvolutionKind::SignedMin;
  case scSMaxExpr:
    return EvolutionKind::SignedMax;
  case scUMinExpr:
  case scSequentialUMinExpr:
    return EvolutionKind::UnsignedMin;
  case scUMaxExpr:
    return EvolutionKind::UnsignedMax;
  default:
    return EvolutionKind::Unknown;
  }
}

} // namespace

extern "C" const SCEV *ferrite_evolution_of(Analyses Of, Value *V) {
  return Of.get<ScalarEvolutionAnalysis>().getSCEV(V);
}

/// A bound on how often a loop's back edge is taken: as a formula, or as a constant.
extern "C" const SCEV *ferrite_max_backedge_taken_count(Analyses Of, const BasicBlock *Header,
                                                        bool Constant) {
  return Of.get<ScalarEvolutionAnalysis>().getBackedgeTakenCount(
      Of.get<LoopAnalysis>().getLoopFor(Header),
      Constant ? ScalarEvolution::ConstantMaximum : ScalarEvolution::SymbolicMaximum);
}

extern "C" void ferrite_evolution_parts(Analyses Of, const SCEV *S, EvolutionParts *Parts) {
  *Parts = {kindOf(S), 0, nullptr, 0, nullptr};
  if (Parts->Kind == EvolutionKind::Unknown)
    return;
  Parts->Bits = Of.get<ScalarEvolutionAnalysis>().getTypeSizeInBits(S->getType());
  Parts->Operands = S->operands().data();
  Parts->Count = S->operands().size();
  if (const auto *Number = dyn_cast<SCEVConstant>(S))
    Parts->Subject = static_cast<Value *>(Number->getValue());
  else if (const auto *Opaque = dyn_cast<SCEVUnknown>(S))
    Parts->Subject = Opaque->getValue();
  else if (const auto *Recurrence = dyn_cast<SCEVAddRecExpr>(S))
    Parts->Subject = Recurrence->getLoop()->getHeader();
}

/// The signed range of such an integer, given the branches that lead to an instruction. Without
/// one, it looks only at the last few operations.
extern "C" void ferrite_signed_range_at(Analyses Of, Value *V, Instruction *At, int64_t *Min,
                                        int64_t *Max) {
  ConstantRange Range =
      At ? Of.get<LazyValueAnalysis>().getConstantRange(V, At, /*UndefAllowed=*/false)
         : computeConstantRange(V, /*ForSigned=*/true)
               .intersectWith(ConstantRange::fromKnownBits(
                                  computeKnownBits(V, Of.F->getDataLayout()), /*IsSigned=*/true),
                              ConstantRange::Signed);
  *Min = Range.getSignedMin().getSExtValue();
  *Max = Range.getSignedMax().getSExtValue();
}

/// The signed range of the bytes from one pointer to another. False if they are unrelated.
extern "C" bool ferrite_distance_range(Analyses Of, Value *From, Value *To, int64_t *Min,
                                       int64_t *Max) {
  ScalarEvolution &Evolution = Of.get<ScalarEvolutionAnalysis>();
  const SCEV *Distance = Evolution.getMinusSCEV(Evolution.getSCEV(To), Evolution.getSCEV(From));
  if (isa<SCEVCouldNotCompute>(Distance) || Evolution.getTypeSizeInBits(Distance->getType()) > 64)
    return false;
  ConstantRange Range = Evolution.getSignedRange(Distance);
  *Min = Range.getSignedMin().getSExtValue();
  *Max = Range.getSignedMax().getSExtValue();
  return true;
}
