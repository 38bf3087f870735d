// The dominator tree.

#include "shim.h"

#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace ferrite;

/// Null for the entry block, and for an unreachable one.
extern "C" BasicBlock *ferrite_immediate_dominator(Analyses Of, const BasicBlock *Block) {
  DomTreeNode *Node = Of.get<DominatorTreeAnalysis>().getNode(Block);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

/// Whether one instruction has run, and has given its value, on every path to another.
extern "C" bool ferrite_dominates(Analyses Of, const Instruction *First, const Instruction *Then) {
  return Of.get<DominatorTreeAnalysis>().dominates(First, Then);
}
