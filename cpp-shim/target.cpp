// Target and library information.

#include "host.h"
#include "shim.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace ferrite;

extern "C" unsigned ferrite_preferred_vector_bits(Analyses Of) {
  return Of.get<TargetIRAnalysis>()
      .getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
      .getFixedValue();
}

extern "C" unsigned ferrite_vector_registers(Analyses Of) {
  TargetTransformInfo &Target = Of.get<TargetIRAnalysis>();
  return Target.getNumberOfRegisters(Target.getRegisterClassForType(/*Vector=*/true));
}

/// Takes `+name`. The feature may follow from the processor alone, as it does with flang.
extern "C" bool ferrite_has_feature(const Function *F, Text Feature) {
  const TargetMachine *Machine = Running->In->Machine;
  return Machine && Machine->getSubtargetImpl(*F)->checkFeatures(Feature.ref());
}

/// The same for the build as a whole.
extern "C" bool ferrite_build_has_feature(Text Feature) {
  const TargetMachine *Machine = Running->In->Machine;
  return Machine && Machine->getMCSubtargetInfo()->checkFeatures(Feature.ref());
}

extern "C" bool ferrite_has_library_function(Analyses Of, Text Name) {
  TargetLibraryInfo &Library = Of.get<TargetLibraryAnalysis>();
  LibFunc Which = NotLibFunc;
  return Library.getLibFunc(Name.ref(), Which) && Library.has(Which);
}

extern "C" bool ferrite_is_tiny(const Module *M) { return M->getCodeModel() == CodeModel::Tiny; }

extern "C" bool ferrite_is_for_kernel(const Module *M) {
  return M->getCodeModel() == CodeModel::Kernel;
}

/// Gives the architecture, the system and the environment. One that LLVM does not know stays as it
/// is written.
extern "C" void ferrite_parse_triple(Text Written, TextSink Sink) {
  Triple T(Written.Size ? Triple::normalize(Written.ref()) : "");
  Sink(T.getArch() ? Triple::getArchTypeName(T.getArch()) : T.getArchName());
  Sink(T.getOS() ? Triple::getOSTypeName(T.getOS()) : T.getOSName());
  Sink(T.getEnvironment() ? Triple::getEnvironmentTypeName(T.getEnvironment())
                          : T.getEnvironmentName());
}
