// ScalarEvolution.

#include "shim.h"

#include "llvm/Analysis/ScalarEvolution.h"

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
