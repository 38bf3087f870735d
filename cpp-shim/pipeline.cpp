// The pass manager: extension points, passes by name, and passes whose body is in Rust.

#include "host.h"
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/GlobalsModRef.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

#include <memory>
#include <type_traits>

using namespace llvm;
using namespace ferrite;

namespace ferrite {

/// A pass manager under construction, of one kind or the other.
struct Pipeline {
  ModulePassManager *Modules;
  FunctionPassManager *Functions;
  Position Here;
};

struct Level {
  unsigned Speed;
  unsigned Size;
};

struct Hooks {
  void (*Extend)(Pipeline *, Point, Level);
  bool (*Parse)(Pipeline *, Text Name);
};

struct PassDescription {
  Text Name;
  bool Required;
  const void *State;
  /// Gets a Module or a Function, and says whether it changed.
  bool (*Run)(const void *State, void *Unit, FunctionAnalysisManager *);
};

} // namespace ferrite

namespace {

template <typename Unit>
class RustPass final : public detail::PassConcept<Unit, AnalysisManager<Unit>> {
  PassDescription Pass;
  Position Here;

public:
  RustPass(PassDescription Pass, Position Here) : Pass(Pass), Here(std::move(Here)) {}

  PreservedAnalyses run(Unit &IR, AnalysisManager<Unit> &AM) override {
    FunctionAnalysisManager *Functions = nullptr;
    if constexpr (std::is_same_v<Unit, Module>)
      Functions = &AM.template getResult<FunctionAnalysisManagerModuleProxy>(IR).getManager();
    else
      Functions = &AM;
    SaveAndRestore<const Position *> Current(Running, &Here);
    if (!Pass.Run(Pass.State, &IR, Functions))
      return PreservedAnalyses::all();
    // GlobalsAA survives none(), and would go on answering for the old IR.
    PreservedAnalyses Kept = PreservedAnalyses::none();
    if constexpr (std::is_same_v<Unit, Module>)
      Kept.abandon<GlobalsAA>();
    return Kept;
  }

  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << name(); }
  StringRef name() const override { return Pass.Name.ref(); }
  bool isRequired() const override { return Pass.Required; }
};

/// `addPass` wants one C++ type for each pass name. This appends a pass that is named at run time.
template <typename Unit> struct Appender : PassManager<Unit> {
  static void append(PassManager<Unit> &Manager, PassDescription Pass, const Position &Here) {
    (Manager.*&Appender::Passes).push_back(std::make_unique<RustPass<Unit>>(Pass, Here));
  }
};

struct GlobalsAgain : PassInfoMixin<GlobalsAgain> {
  static PreservedAnalyses run(Module &IR, ModuleAnalysisManager &AM) {
    if (AM.getCachedResult<GlobalsAA>(IR))
      return PreservedAnalyses::all();
    AM.getResult<GlobalsAA>(IR);
    PreservedAnalyses Kept = PreservedAnalyses::all();
    Kept.abandon<AAManager>();
    return Kept;
  }

  static void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) {
    Out << "require<globals-aa>";
  }
};

void extend(Hooks Rust, Pipeline Target, OptimizationLevel Opt) {
  Target.Here.In->Level = Opt;
  Rust.Extend(&Target, Target.Here.At, {Opt.getSpeedupLevel(), Opt.getSizeLevel()});
}

} // namespace

namespace ferrite {

/// `PassBuilder` has no getters. An explicit instantiation may name private members.
Host hostOf(const PassBuilder &Builder);
template <TargetMachine *PassBuilder::*Machine, PipelineTuningOptions PassBuilder::*Tuning>
struct HostReader {
  friend Host hostOf(const PassBuilder &Builder) { return {Builder.*Machine, Builder.*Tuning}; }
};
template struct HostReader<&PassBuilder::TM, &PassBuilder::PTO>;

} // namespace ferrite

extern "C" void ferrite_register(PassBuilder *Builder, Hooks Rust) {
  auto In = std::make_shared<Host>(hostOf(*Builder));
  // LLVM 19 does not tell the phase.
  auto At = [=](Point Where) {
    return [=](ModulePassManager &Manager, OptimizationLevel Opt, auto... Phase) {
      ((In->Phase = Phase), ...);
      extend(Rust, {&Manager, nullptr, {In, Where}}, Opt);
    };
  };
  Builder->registerPipelineStartEPCallback(At(Point::Start));
  // The first peephole point after inlining is the first one built after CGSCCOptimizerLate.
  auto Inlined = std::make_shared<bool>(false);
  Builder->registerCGSCCOptimizerLateEPCallback(
      [=](CGSCCPassManager &, OptimizationLevel) { *Inlined = true; });
  Builder->registerPeepholeEPCallback([=](FunctionPassManager &Manager, OptimizationLevel Opt) {
    if (std::exchange(*Inlined, false))
      extend(Rust, {nullptr, &Manager, {In, Point::AfterInlining}}, Opt);
  });
  Builder->registerOptimizerEarlyEPCallback([=](auto &&...) { *Inlined = false; });
  Builder->registerOptimizerEarlyEPCallback(At(Point::OptimizerEarly));
  // A pass that changed the module has dropped it, and the vectorizers are still to come.
  Builder->registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Manager, OptimizationLevel Opt, auto...) {
        if (Opt.getSpeedupLevel() > 1 && Opt.getSizeLevel() == 0)
          Manager.addPass(GlobalsAgain());
      });
  Builder->registerOptimizerLastEPCallback(At(Point::Last));
  Builder->registerFullLinkTimeOptimizationEarlyEPCallback(At(Point::FullLink));
  Builder->registerFullLinkTimeOptimizationLastEPCallback(At(Point::Last));

  if (PassInstrumentationCallbacks *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->registerShouldRunOptionalPassCallback([](StringRef Pass, const Any &Unit) {
      const auto *F = any_cast<const Function *>(&Unit);
      return Pass != "SLPVectorizerPass" || !F || !(*F)->hasFnAttribute("ferrite-unpacked");
    });

  using Inner = ArrayRef<PassBuilder::PipelineElement>;
  Builder->registerPipelineParsingCallback([=](StringRef Name, ModulePassManager &Manager, Inner) {
    Pipeline Target{&Manager, nullptr, {In, Point::Start}};
    return Rust.Parse(&Target, Text::of(Name));
  });
  Builder->registerPipelineParsingCallback(
      [=](StringRef Name, FunctionPassManager &Manager, Inner) {
        Pipeline Target{nullptr, &Manager, {In, Point::Start}};
        return Rust.Parse(&Target, Text::of(Name));
      });
}

/// Lets -print-after and the like find a pass by its name.
extern "C" void ferrite_announce_pass(PassBuilder *Builder, Text Name) {
  if (PassInstrumentationCallbacks *Callbacks = Builder->getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Name.ref(), Name.ref());
}

extern "C" bool ferrite_add_module_pass(Pipeline *Target, PassDescription Pass) {
  if (Target->Modules)
    Appender<Module>::append(*Target->Modules, Pass, Target->Here);
  return Target->Modules;
}

/// As with LLVM's own, a function pass may follow a module pass. An empty module pipeline refuses
/// it: that is how LLVM asks for the kind of a pipeline's first pass.
extern "C" bool ferrite_add_function_pass(Pipeline *Target, PassDescription Pass) {
  if (Target->Functions) {
    Appender<Function>::append(*Target->Functions, Pass, Target->Here);
    return true;
  }
  if (Target->Modules->isEmpty())
    return false;
  FunctionPassManager Inner;
  Appender<Function>::append(Inner, Pass, Target->Here);
  Target->Modules->addPass(createModuleToFunctionPassAdaptor(std::move(Inner)));
  return true;
}

extern "C" bool ferrite_run_passes(Analyses Of, Text Passes) {
  FunctionPassManager Manager;
  if (errorToBool(PassBuilder().parsePassPipeline(Manager, Passes.ref())))
    return false;
  Manager.run(*Of.F, *Of.Manager);
  return true;
}

extern "C" void ferrite_forget_analyses(Analyses Of) {
  Of.Manager->invalidate(*Of.F, PreservedAnalyses::none());
}

extern "C" void ferrite_erase_function(Analyses Of) {
  Of.Manager->clear(*Of.F, Of.F->getName());
  Of.F->eraseFromParent();
}
