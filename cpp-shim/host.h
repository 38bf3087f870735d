// What the host's pipeline is made of, for the pass that is running.

#ifndef FERRITE_HOST_H
#define FERRITE_HOST_H

#include "llvm/Passes/PassBuilder.h"

#include <memory>

namespace ferrite {

/// Its twin is in src/llvm/pipeline.rs.
enum class Point : unsigned { Start, AfterInlining, OptimizerEarly, FullLink, Last };

struct Host {
  /// Or null.
  llvm::TargetMachine *Machine;
  llvm::PipelineTuningOptions Tuning;
  llvm::OptimizationLevel Level = llvm::OptimizationLevel::O3;
  llvm::ThinOrFullLTOPhase Phase = llvm::ThinOrFullLTOPhase::None;
};

/// Where a pass stands. One that is named in a pipeline counts as being at its start.
struct Position {
  std::shared_ptr<Host> In;
  Point At;
};

/// That of the pass which this thread is running.
inline thread_local const Position *Running = nullptr;

} // namespace ferrite

#endif
