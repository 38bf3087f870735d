// Types that cross between the shim and Rust. Their twins are in src/llvm.
//
// The shim only translates what LLVM's C API lacks. It decides nothing.

#ifndef FERRITE_SHIM_H
#define FERRITE_SHIM_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/PassManager.h"

#include <cstddef>

namespace ferrite {

/// A borrowed string.
struct Text {
  const char *Data;
  size_t Size;

  static Text of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};

/// Takes any number of strings.
struct TextSink {
  void *State;
  void (*Take)(void *State, Text);

  void operator()(llvm::StringRef S) const { Take(State, Text::of(S)); }
};

/// A function, with the manager that caches its analyses.
struct Analyses {
  llvm::Function *F;
  llvm::FunctionAnalysisManager *Manager;

  template <typename Analysis> typename Analysis::Result &get() const {
    return Manager->getResult<Analysis>(*F);
  }
};

} // namespace ferrite

#endif
