// Compiles a copy of a module as the host would without the plugin, up to instruction selection,
// and reports what became of each labelled floating-point instruction.

#include "host.h"
#include "labels.h"
#include "shim.h"
#include "versions.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Target/TargetLoweringObjectFile.h"

using namespace llvm;
using namespace ferrite;

extern "C" unsigned ferrite_label(const Instruction *I) { return labelOf(I); }

extern "C" void ferrite_set_label(Instruction *I, unsigned Label) { setLabel(I, Label); }

namespace {

class Observer final : public MachineFunctionPass {
  const Tracker &Labels;
  SelectionSink Sink;

public:
  static inline char ID = 0;

  Observer(const Tracker &Labels, SelectionSink Sink)
      : MachineFunctionPass(ID), Labels(Labels), Sink(Sink) {}

  bool runOnMachineFunction(MachineFunction &F) override {
    const TargetInstrInfo &Opcodes = *F.getSubtarget().getInstrInfo();
    for (const MachineBasicBlock &Block : F)
      for (const MachineInstr &I : Block)
        if (I.getDesc().mayRaiseFPException())
          for (unsigned Label : Labels.labelsAt(I.getDebugLoc()))
            Sink.Take(Sink.State, Label, Text::of(Opcodes.getName(I.getOpcode())));
    return false;
  }
};

/// Whether the linker generates the code, with target options of its own.
bool isLinkedLater() {
  return is_contained({ThinOrFullLTOPhase::ThinLTOPreLink, ThinOrFullLTOPhase::FullLTOPreLink},
                      Running->In->Phase);
}

struct Silence final : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
  bool isAnalysisRemarkEnabled(StringRef) const override { return false; }
  bool isMissedOptRemarkEnabled(StringRef) const override { return false; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return false; }
};

/// The passes from a position on. A link step is taken to have no other module.
ModulePassManager remainingPasses(PassBuilder &Builder, const Position &From) {
  OptimizationLevel Level = From.In->Level;
  ThinOrFullLTOPhase Phase = From.In->Phase;
  if (From.At == Point::FullLink)
    return Builder.buildLTODefaultPipeline(Level, nullptr);
  ModulePassManager Passes;
  if (From.At != Point::OptimizerEarly) {
    Passes.addPass(Builder.buildInlinerPipeline(Level, Phase));
    cantFail(Builder.parsePassPipeline(Passes, "deadargelim,coro-cleanup,globalopt,globaldce"));
  }
  if (Phase == ThinOrFullLTOPhase::ThinLTOPreLink)
    Passes.addPass(Builder.buildThinLTODefaultPipeline(Level, nullptr));
  else
    Passes.addPass(Builder.buildModuleOptimizationPipeline(Level, Phase));
  if (Phase == ThinOrFullLTOPhase::FullLTOPreLink)
    Passes.addPass(Builder.buildLTODefaultPipeline(Level, nullptr));
  return Passes;
}

void optimizeCopy(Module &Copy, Analyses Of, TargetMachine &Machine, bool Vectorizes,
                  Tracker &Labels) {
  PassInstrumentationCallbacks Callbacks;
  constexpr StringRef SLP = "SLPVectorizerPass";
  Callbacks.registerBeforeNonSkippedPassCallback([&](StringRef Pass, const Any &Unit) {
    if (Pass == SLP)
      Labels.beforeSLP(*any_cast<const Function *>(Unit));
    else if (Pass == "LoopInstSimplifyPass")
      Labels.beforeLoopInstSimplify(*any_cast<const Loop *>(Unit));
  });
  Callbacks.registerAfterPassCallback([&](StringRef Pass, const Any &Unit, const auto &Kept) {
    const auto *F = any_cast<const Function *>(&Unit);
    if (Pass == SLP)
      Labels.afterSLP(**F);
    if (F && !Kept.areAllPreserved())
      Labels.afterPass(**F, Pass == SLP);
  });
  PipelineTuningOptions Tuning = Running->In->Tuning;
  Tuning.LoopVectorization &= Vectorizes;
  Tuning.SLPVectorization &= Vectorizes;
  PassBuilder Builder(&Machine, Tuning, std::nullopt, &Callbacks);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  // The inliner's walk goes on from where the host's is.
  for (auto [Own, Other] : zip(*Of.F->getParent(), Copy))
    if (Of.Manager->getCachedResult<ShouldNotRunFunctionPassesAnalysis>(Own))
      Functions.getResult<ShouldNotRunFunctionPassesAnalysis>(Other);
  remainingPasses(Builder, *Running).run(Copy, Modules);
}

bool isTerm(const Value &Product) {
  return any_of(Product.users(), [](const User *Each) {
    unsigned Opcode = cast<Instruction>(Each)->getOpcode();
    return Opcode == Instruction::FAdd || Opcode == Instruction::FSub ||
           (Opcode == Instruction::FNeg && isTerm(*Each));
  });
}

/// Whether the back end may fuse a product with its user.
bool isFusible(const Value &Term) {
  const auto *I = dyn_cast<Instruction>(&Term);
  return I && I->hasOneUse() && I->getParent() == I->user_back()->getParent() &&
         (I->getOpcode() == Instruction::FMul ||
          (I->getOpcode() == Instruction::FNeg && isFusible(*I->getOperand(0))));
}

/// Whether it is the only such product of a sum.
bool isSoleChoice(const Instruction &Term) {
  if (!isFusible(Term))
    return false;
  const Instruction *User = Term.user_back();
  if (User->getOpcode() == Instruction::FNeg)
    return isSoleChoice(*User);
  return isTerm(Term) && !isFusible(*User->getOperand(User->getOperand(0) == &Term));
}

void selectInstructions(Module &Copy, versions::CodeGenerator &Machine, Tracker &Labels,
                        SelectionSink Sink) {
  for (Function &F : Copy) {
    // Only passes of the host's own, or of the linker's, can lower these.
    if (any_of(ArrayRef<StringRef>{"llvm.type.", "llvm.public.type.", "llvm.instrprof."},
               [&](StringRef Prefix) { return F.getName().starts_with(Prefix); }))
      F.setName("unlowered");
    if (!F.isDeclaration() && !Labels.beforeSelection(F))
      F.deleteBody();
    for (const Instruction &I : instructions(F))
      if (I.getOpcode() == Instruction::FMul)
        for (unsigned Label : Labels.labelsAt(I.getDebugLoc()))
          Sink.Take(Sink.State, Label,
                    Text::of(isSoleChoice(I) ? "sole"
                             : isTerm(I)     ? "term"
                                             : "fmul"));
  }
  Labels.reportFolded(Sink);
  legacy::PassManager Passes;
  TargetPassConfig *Config = Machine.createPassConfig(Passes);
  auto *Info = new MachineModuleInfoWrapperPass(&Machine);
  Passes.add(new TargetLibraryInfoWrapperPass(Machine.getTargetTriple()));
  Passes.add(Config);
  Passes.add(Info);
  Machine.getObjFileLowering()->Initialize(Info->getMMI().getContext(), Machine);
  Config->setDisableVerify(true);
  if (Config->addISelPasses())
    return;
  Config->setInitialized();
  // Some targets form their multiply-adds only here.
  Passes.add(Pass::createPass(&MachineCombinerID));
  Passes.add(new Observer(Labels, Sink));
  Passes.add(createFreeMachineFunctionPass());
  Passes.run(Copy);
}

} // namespace

/// As in src/llvm/rehearsal.rs.
enum class Rehearsal : uint8_t { Whole, Unvectorized, SelectionOnly };

/// Reports nothing if the host has no target machine.
extern "C" void ferrite_rehearse(Analyses Of, Rehearsal Kind, SelectionSink Sink) {
  if (!Running->In->Machine)
    return;
  SmallVector<char> Bitcode;
  raw_svector_ostream Stream(Bitcode);
  WriteBitcodeToFile(*Of.F->getParent(), Stream, /*ShouldPreserveUseListOrder=*/true);

  // In a context of its own, the copy gives no diagnostics and counts for no bisection.
  OptPassGate Open;
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Silence>());
  Context.setOptPassGate(Open);
  auto Copy = expectedToOptional(parseBitcodeFile({Stream.str(), "rehearsal"}, Context));
  std::unique_ptr<versions::CodeGenerator> Machine(versions::copyMachine(*Running->In->Machine));
  if (!Copy || !Machine)
    return;
  if (isLinkedLater())
    Machine->Options.AllowFPOpFusion = FPOpFusion::Standard;
  Tracker Labels(**Copy);
  if (Kind != Rehearsal::SelectionOnly)
    optimizeCopy(**Copy, Of, *Machine, Kind == Rehearsal::Whole, Labels);
  selectInstructions(**Copy, *Machine, Labels, Sink);
}

extern "C" bool ferrite_is_linked_later() { return isLinkedLater(); }

extern "C" bool ferrite_is_past_inlining() {
  return Running->At == Point::OptimizerEarly && !isLinkedLater();
}

/// Whether the back end fuses operations that lack the `contract` flag too.
extern "C" bool ferrite_fuses_unflagged() {
  const TargetMachine *Machine = Running->In->Machine;
  return Machine && !isLinkedLater() && Machine->Options.AllowFPOpFusion == FPOpFusion::Fast;
}

extern "C" bool ferrite_allows_contraction(const Instruction *I) {
  return isa<FPMathOperator>(I) && I->hasAllowContract();
}

/// A back end that ignores the flag will need a fence. `afn` means nothing on a sum, and marks it
/// for that.
extern "C" void ferrite_forbid_contraction(Instruction *I) {
  I->setHasAllowContract(false);
  if (ferrite_fuses_unflagged() &&
      is_contained({Instruction::FAdd, Instruction::FSub}, I->getOpcode()))
    I->setHasApproxFunc(true);
}
