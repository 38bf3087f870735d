// Optimization remarks, warnings, and the names that they use.

#include "shim.h"
#include "versions.h"

#include "llvm-c/Core.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace ferrite;

namespace ferrite {
enum class RemarkKind : unsigned { Passed, Missed, Analysis };

struct Place {
  const BasicBlock *Block;
  const DILocation *Location;
};

struct RemarkArgument {
  Text Key;
  Text Value;
  const DILocation *Location;
};
} // namespace ferrite

namespace {

/// Whether this thread has said the same of that place in the module's source. Inlining and cloning
/// copy code, and each copy is looked at.
bool isRepeated(Text Name, Place At, ArrayRef<RemarkArgument> Message) {
  thread_local std::pair<const Module *, std::string> Subject;
  thread_local DenseSet<hash_code> Said;
  const Module *M = At.Block->getModule();
  if (Subject.first != M || Subject.second != M->getModuleIdentifier()) {
    Subject = {M, M->getModuleIdentifier()};
    Said.clear();
  }
  const DILocation *Source = At.Location;
  if (!Source || Source->getLine() == 0)
    return false;
  hash_code Hash =
      hash_combine(Name.ref(), Source->getFilename(), Source->getLine(), Source->getColumn());
  for (const RemarkArgument &Given : Message)
    Hash = hash_combine(Hash, Given.Value.ref());
  return !Said.insert(Hash).second;
}

template <typename Remark>
void emit(const char *Pass, Text Name, Place At, ArrayRef<RemarkArgument> Message) {
  // An emitter of its own needs no cached analysis, so it works while the function changes.
  OptimizationRemarkEmitter Emitter(At.Block->getParent());
  Remark R(Pass, Name.ref(), DebugLoc(At.Location), At.Block);
  for (const RemarkArgument &Given : Message) {
    ore::NV Argument(Given.Key.ref(), Given.Value.ref());
    Argument.Loc = DebugLoc(Given.Location);
    R << Argument;
  }
  Emitter.emit(R);
}

} // namespace

extern "C" bool ferrite_remarks_wanted(Function *F, const char *Pass) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(*F, Pass);
}

extern "C" void ferrite_remark(RemarkKind Kind, const char *Pass, Text Name, Place At,
                               const RemarkArgument *Arguments, size_t Count) {
  ArrayRef Message(Arguments, Count);
  if (isRepeated(Name, At, Message))
    return;
  switch (Kind) {
  case RemarkKind::Passed:
    return emit<OptimizationRemark>(Pass, Name, At, Message);
  case RemarkKind::Missed:
    return emit<OptimizationRemarkMissed>(Pass, Name, At, Message);
  case RemarkKind::Analysis:
    return emit<OptimizationRemarkAnalysis>(Pass, Name, At, Message);
  }
}

extern "C" void ferrite_warn(LLVMContext *Context, Text Message) {
  versions::warn(*Context, Message.ref());
}

/// A symbol as the source spells it. The caller disposes of the message.
extern "C" char *ferrite_demangle(Text Symbol) {
  return LLVMCreateMessage(demangle(Symbol.ref()).c_str());
}
