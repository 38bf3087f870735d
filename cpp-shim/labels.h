// Labels on floating-point instructions, and their way through the passes of a rehearsal.

#ifndef FERRITE_LABELS_H
#define FERRITE_LABELS_H

#include "copies.h"
#include "shim.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

#include <map>
#include <set>
#include <vector>

namespace ferrite {
using namespace llvm;

/// Takes a label, and the name of a machine instruction that was selected for it. A copy that has
/// become a constant is an `ADD`, a `MUL` or a `MADD`. A product that was still there before
/// selection is also an `fmul`, or a `term` if a sum takes it, or `sole` if that sum can fuse no
/// other.
struct SelectionSink {
  void *State;
  void (*Take)(void *State, unsigned Label, Text Opcode);
};

constexpr StringRef LabelPrefix = "ferrite:";

inline unsigned numberIn(const Metadata *Name) {
  const auto *String = dyn_cast<MDString>(Name);
  StringRef Rest = String ? String->getString() : "";
  unsigned Number = 0;
  return Rest.consume_front(LabelPrefix) && !Rest.getAsInteger(10, Number) ? Number : 0;
}

inline MDString *nameFor(LLVMContext &Context, unsigned Number) {
  return MDString::get(Context, (LabelPrefix + Twine(Number)).str());
}

/// Zero if it has none. A label is an annotation, since InstCombine and LICM keep those.
inline unsigned labelOf(const Instruction *I) {
  const MDNode *Names = I->getMetadata(LLVMContext::MD_annotation);
  return Names ? numberIn(Names->getOperand(0)) : 0;
}

inline void setLabel(Instruction *I, unsigned Label) {
  LLVMContext &Context = I->getContext();
  I->setMetadata(LLVMContext::MD_annotation,
                 Label ? MDNode::get(Context, nameFor(Context, Label)) : nullptr);
}

/// Follows labels through the passes. In the copy, a label is the number of a set of the
/// original's labels, since a vector instruction may stand for several.
///
/// No kind of metadata survives every pass, so the number is kept as an annotation and as a debug
/// line. Across the SLP vectorizer it is an alias scope too, as it unites those of all lanes.
class Tracker {
  using Labels = std::set<unsigned>;
  LLVMContext &Context;
  DIBuilder Builder;
  DISubprogram *Scope = newScope(Builder);
  Copies Watched{Builder, Scope};
  std::vector<Labels> Sets{{}};
  std::map<Labels, unsigned> Numbers{{{}, 0}};
  Labels ZeroAtFirst;

  struct Instance {
    WeakVH Own;
    /// Itself, or what has taken its uses.
    WeakTrackingVH Heir;
    unsigned Number;
  };

  struct Kind {
    Labels AtFirst;
    /// As the last pass on each function has left them.
    std::map<const Function *, std::vector<Instance>> Instances;
  } Sums, Products;
  /// Before the SLP vectorizer, each with its sort and its number.
  std::vector<std::tuple<WeakVH, unsigned, unsigned>> Scalars;

  Kind *kindOf(const Value &V) {
    const auto *I = dyn_cast<Instruction>(&V);
    if (const auto *Call = dyn_cast<IntrinsicInst>(&V))
      return Call->getIntrinsicID() == Intrinsic::fmuladd ? &Sums : nullptr;
    if (I && (I->getOpcode() == Instruction::FAdd || I->getOpcode() == Instruction::FSub))
      return &Sums;
    return I && I->getOpcode() == Instruction::FMul ? &Products : nullptr;
  }

  static unsigned sortOf(const Instruction &I) {
    return I.getOpcode() == Instruction::FSub ? unsigned{Instruction::FAdd} : I.getOpcode();
  }

  static bool meet(const Labels &Few, const Labels &Many) {
    return any_of(Few, [&](unsigned Label) { return Many.count(Label); });
  }

  static auto tracked(const Function &F) {
    return make_filter_range(instructions(const_cast<Function &>(F)), [](Instruction &I) {
      return I.getType()->isFPOrFPVectorTy() && !I.mayReadOrWriteMemory();
    });
  }

  static unsigned numberOf(const Instruction &I) {
    unsigned Own = labelOf(&I);
    return Own || !I.getDebugLoc() ? Own : I.getDebugLoc().getLine();
  }

  void mark(Instruction &I, unsigned Number) {
    if (Number != labelOf(&I))
      setLabel(&I, Number);
    if (Number && (!I.getDebugLoc() || I.getDebugLoc().getLine() != Number))
      I.setDebugLoc(DILocation::get(Context, Number, 0, Scope));
  }

  void mark(Instruction &I, const Labels &All) {
    auto [Entry, IsNew] = Numbers.try_emplace(All, Sets.size());
    if (IsNew)
      Sets.push_back(All);
    mark(I, Entry->second);
  }

  void add(Labels &All, unsigned Number) const {
    All.insert(Sets[Number].begin(), Sets[Number].end());
  }

  static const Instruction *productOfZero(const Value *Term) {
    using namespace PatternMatch;
    const Value *Scalar = Term->getType()->isVectorTy() ? getSplatValue(Term) : nullptr;
    Term = Scalar ? Scalar : Term;
    return match(Term, m_c_FMul(m_Value(), m_AnyZeroFP())) ? cast<Instruction>(Term) : nullptr;
  }

  static bool hasProduct(const Instruction &Sum) {
    using namespace PatternMatch;
    auto Product = m_FMul(m_Value(), m_Value());
    return any_of(Sum.operands(), [&](const Value *Term) {
      return match(Term, m_CombineOr(Product, m_FNeg(Product)));
    });
  }

  /// For a sum of no terms, LLVM makes a copy of `x * sum + y * z` with a zero in it. That has one
  /// value however it is fused, and says nothing of the others.
  void forgetEmptySums(const Function &F) {
    auto HasBecomeZero = [&](const Value *Term) {
      const Instruction *Product = productOfZero(Term);
      return Product && !meet(Sets[numberOf(*Product)], ZeroAtFirst);
    };
    SmallVector<Instruction *> Forgotten;
    for (Instruction &I : tracked(F))
      if (kindOf(I) == &Sums && isa<BinaryOperator>(I) && any_of(I.operands(), HasBecomeZero)) {
        Forgotten.push_back(&I);
        for (Value *Term : I.operands())
          if (kindOf(*Term) == &Products)
            Forgotten.push_back(cast<Instruction>(Term));
      } else if (HasBecomeZero(&I)) {
        Forgotten.push_back(&I);
      }
    for (Instruction *I : Forgotten)
      forget(*I);
  }

  /// Gives labels to the operations of a kind whose lanes make up a value.
  void bequeath(Value *Heir, const Labels &Given, Kind *Of, unsigned Depth = 4) {
    auto *I = dyn_cast_or_null<Instruction>(Heir);
    if (I && kindOf(*I) == Of) {
      Labels All = Given;
      add(All, numberOf(*I));
      mark(*I, All);
    } else if (I && Depth && isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(I)) {
      for (Value *Operand : I->operands())
        bequeath(Operand, Given, Of, Depth - 1);
    }
  }

  void watch(Instruction &I) {
    bool MayFuse = kindOf(I) == &Products || (kindOf(I) && (isa<CallInst>(I) || hasProduct(I)));
    if (MayFuse && numberOf(I))
      Watched.watch(I);
  }

  void reviewCopies(const Function &F) {
    Watched.review(F, [&](unsigned Number, Value &Heir) {
      if (Kind *Of = kindOf(Heir); Of && meet(Sets[Number], Of->AtFirst))
        bequeath(&Heir, Labels(Sets[Number]), Of);
    });
  }

  static DISubprogram *newScope(DIBuilder &Builder) {
    DIFile *File = Builder.createFile("", "");
    return Builder.createFunction(File, "", "", File, 0, nullptr, 0);
  }

  /// Selection makes one instruction of equal products in a block, with the line of either.
  void mergeEqualProducts(BasicBlock &Block) {
    std::map<std::pair<const Value *, const Value *>, SmallVector<Instruction *>> Equal;
    for (Instruction &I : Block)
      if (kindOf(I) == &Products)
        Equal[std::minmax({I.getOperand(0), I.getOperand(1)})].push_back(&I);
    for (const auto &Same : make_second_range(Equal)) {
      Labels All;
      for (const Instruction *I : Same)
        add(All, numberOf(*I));
      for (Instruction *I : Same)
        mark(*I, All);
    }
  }

  static void forget(Instruction &I) {
    setLabel(&I, 0);
    I.setDebugLoc({});
  }

public:
  explicit Tracker(Module &M) : Context(M.getContext()), Builder(M) {
    StripDebugInfo(M);
    for (Function &F : M)
      for (Instruction &I : instructions(F))
        if (unsigned Label = labelOf(&I)) {
          mark(I, Labels{Label});
          if (Kind *Own = kindOf(I))
            Own->AtFirst.insert(Label);
          if (productOfZero(&I))
            ZeroAtFirst.insert(Label);
          watch(I);
        }
  }

  void reportFolded(SelectionSink Sink) const {
    for (auto [Number, WasCall] : Watched.Folded)
      for (unsigned Label : Sets[Number]) {
        const char *Apart = Products.AtFirst.count(Label) ? "MUL" : "ADD";
        Sink.Take(Sink.State, Label, Text::of(WasCall ? "MADD" : Apart));
      }
  }

  const Labels &labelsAt(const DebugLoc &Place) const { return Sets[Place ? Place.getLine() : 0]; }

  void beforeLoopInstSimplify(const Loop &Own) {
    Watched.foresee(Own, [&](const Instruction &I) { return kindOf(I) ? numberOf(I) : 0; });
  }

  void beforeSLP(const Function &F) {
    MDNode *Domain = MDNode::get(Context, nameFor(Context, 0));
    for (Instruction &I : tracked(F)) {
      MDNode *Own = MDNode::get(Context, {nameFor(Context, numberOf(I)), Domain});
      I.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(Context, Own));
      if (kindOf(I))
        Scalars.emplace_back(&I, sortOf(I), numberOf(I));
    }
  }

  /// A call gets no metadata from its lanes, nor does an operation with a lane that was made up.
  /// Each stands for all of its sort that are gone.
  void afterSLP(const Function &F) {
    std::map<unsigned, Labels> Gone;
    for (const auto &[Own, Sort, Number] : std::exchange(Scalars, {}))
      if (!Own)
        add(Gone[Sort], Number);
    SmallSetVector<Instruction *, 8> Unknown;
    for (Instruction &I : tracked(F))
      if (const MDNode *Scopes = I.getMetadata(LLVMContext::MD_alias_scope)) {
        Labels All;
        for (const MDOperand &Each : Scopes->operands())
          add(All, numberIn(cast<MDNode>(Each)->getOperand(0)));
        I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
        mark(I, All);
        // Where lanes alternate between two operations, only their blend gets metadata.
        for (Value *Operand : I.operands())
          if (auto *Own = dyn_cast<Instruction>(Operand);
              isa<ShuffleVectorInst>(I) && Unknown.remove(Own))
            bequeath(Own, set_intersection(All, kindOf(*Own)->AtFirst), kindOf(*Own));
      } else if (kindOf(I)) {
        Unknown.insert(&I);
      } else {
        forget(I);
      }
    for (Instruction *I : Unknown)
      mark(*I, Gone[sortOf(*I)]);
  }

  /// A rewritten sum or product may have the label of a shuffle or a choice, or none. It then
  /// stands for any of its kind that the pass has erased. It also stands for those it replaces.
  void afterPass(const Function &F, bool Packs) {
    reviewCopies(F);
    for (Kind *Each : {&Sums, &Products}) {
      Labels Erased;
      const auto Before = std::exchange(Each->Instances[&F], {});
      for (const Instance &Old : Before)
        if (!Old.Own)
          add(Erased, Old.Number);
      for (Instruction &I : tracked(F))
        if (Labels Own = Sets[numberOf(I)]; kindOf(I) == Each && !meet(Own, Each->AtFirst)) {
          Own.insert(Erased.begin(), Erased.end());
          mark(I, Own);
        }
      for (const Instance &Old : Before)
        if (!Packs && Old.Heir != Old.Own)
          bequeath(Old.Heir, Labels(Sets[Old.Number]), Each);
      for (Instruction &I : tracked(F))
        if (kindOf(I) == Each)
          Each->Instances[&F].push_back({&I, &I, numberOf(I)});
    }
    for (Instruction &I : tracked(F)) {
      mark(I, numberOf(I));
      watch(I);
    }
  }

  /// A blend, a negation or a move of lanes may be selected as one with its operands, and then
  /// gives the machine instruction its own line. Returns whether the function has any label.
  bool beforeSelection(Function &F) {
    reviewCopies(F);
    for (Instruction &I : instructions(F))
      I.dropDbgRecords();
    forgetEmptySums(F);
    for (BasicBlock &Block : F)
      mergeEqualProducts(Block);
    bool HasLabel = false;
    for (Instruction &I : tracked(F)) {
      Labels All = Sets[numberOf(I)];
      if (isa<SelectInst, ShuffleVectorInst, InsertElementInst, ExtractElementInst, UnaryOperator>(
              I))
        for (const Value *Operand : I.operands())
          if (isa<BinaryOperator, IntrinsicInst, ShuffleVectorInst>(Operand) &&
              Operand->getType()->isFPOrFPVectorTy())
            add(All, numberOf(*cast<Instruction>(Operand)));
      mark(I, All);
      HasLabel |= !All.empty();
    }
    return HasLabel;
  }
};

} // namespace ferrite

#endif
