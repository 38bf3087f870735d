// Line tables for new functions.

#include "shim.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;
using namespace ferrite;

/// Describes a new function as one that the compiler made of the code at a location.
extern "C" void ferrite_describe_function(Function *F, const DILocation *At, Text Suffix) {
  const DISubprogram *Source = At->getScope()->getSubprogram();
  DIBuilder Builder(*F->getParent(), /*AllowUnresolved=*/false, Source->getUnit());
  DISubprogram *Own = Builder.createFunction(
      At->getFile(), (Source->getName() + Suffix.ref()).str(), "", At->getFile(), At->getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), At->getLine(),
      DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit);
  F->setSubprogram(Own);
  Builder.finalizeSubprogram(Own);
}

/// The call that a location was inlined at, or null.
extern "C" const DILocation *ferrite_inlined_at(const DILocation *At) { return At->getInlinedAt(); }

/// The same file, line and column, in a function that has a description.
extern "C" const DILocation *ferrite_location_in(Function *F, const DILocation *At) {
  DILocalScope *Scope = F->getSubprogram();
  if (Scope->getFile() != At->getFile())
    Scope = DILexicalBlockFile::get(F->getContext(), Scope, At->getFile(), 0);
  return DILocation::get(F->getContext(), At->getLine(), At->getColumn(), Scope);
}

/// The path of a location's file, and the symbol or else the name of its function in the source.
extern "C" void ferrite_source_of(const DILocation *At, Text *File, Text *Function) {
  const DISubprogram *Source = At->getScope()->getSubprogram();
  *File = Text::of(At->getFilename());
  *Function =
      Text::of(Source->getLinkageName().empty() ? Source->getName() : Source->getLinkageName());
}
