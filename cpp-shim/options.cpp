// The -mllvm options. Rust gives them their meaning, in src/options.rs.

#include "shim.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"

#include <new>
#include <string>

using namespace llvm;
using namespace ferrite;

/// The names that -ferrite-disable takes, separated by ", ".
extern "C" Text ferrite_feature_names();
extern "C" bool ferrite_host_fits();
extern "C" bool ferrite_is_context(Text Constraints);

namespace {

struct FeatureParser final : cl::parser<std::string> {
  using parser::parser;

  static bool parse(cl::Option &Option, StringRef, StringRef Name, std::string &Value) {
    StringRef Known = ferrite_feature_names().ref();
    if (!is_contained(split(Known, ", "), Name))
      return Option.error("'" + Name + "' is not one of: " + Known);
    Value = Name;
    return false;
  }
};

struct ContextParser final : cl::parser<std::string> {
  using parser::parser;

  static bool parse(cl::Option &Option, StringRef, StringRef Constraints, std::string &Value) {
    if (!ferrite_is_context(Text::of(Constraints)))
      return Option.error("'" + Constraints +
                          "' is not a satisfiable set of affine constraints on parameters, "
                          "such as 'n >= 8 and m <= n'");
    Value = Constraints;
    return false;
  }
};

struct Options {
  cl::OptionCategory Category{"Ferrite options"};

  cl::opt<bool> Force{"ferrite-force", cl::cat(Category),
                      cl::desc("Ignore profitability and size thresholds, but never legality")};

  cl::opt<bool> Trace{"ferrite-trace", cl::cat(Category),
                      cl::desc("Make the program say which version of each nest ran, and why")};

  cl::opt<bool> Profile{"ferrite-profile", cl::cat(Category),
                        cl::desc("Make the program print a table of its nests when it ends")};

  cl::opt<bool> Threads{"ferrite-threads", cl::cat(Category),
                        cl::desc("Run parallel loops on LLVM's OpenMP runtime")};

  cl::list<std::string, bool, FeatureParser> Disable{
      "ferrite-disable", cl::cat(Category), cl::CommaSeparated, cl::value_desc("list"),
      cl::desc("Turn passes or transformations off")};

  cl::opt<std::string, false, ContextParser> Context{
      "ferrite-context", cl::cat(Category), cl::value_desc("constraints"),
      cl::desc("What is known of the loop nests' parameters")};

  cl::opt<bool> Dump{"ferrite-dump", cl::cat(Category),
                     cl::desc("Print each new nest as pseudo-C")};

  cl::opt<bool> Stats{"ferrite-stats", cl::cat(Category),
                      cl::desc("Print counts of SCoPs, their contents and rejections")};

  cl::opt<bool> ReadOnlyScalars{"ferrite-read-only-scalars", cl::cat(Category),
                                cl::desc("Model the use of a read-only scalar as an access")};

  cl::opt<bool> UnprofitableScalars{"ferrite-unprofitable-scalars", cl::cat(Category),
                                    cl::desc("Count no gain for statements that write scalars")};

  cl::opt<uint64_t> ConstantsLimit{
      "ferrite-constants-limit", cl::cat(Category), cl::init(20'000'000), cl::value_desc("steps"),
      cl::desc("The work that ferrite-constants may spend on one function")};

  cl::opt<bool> TestPanic{"ferrite-test-panic", cl::ReallyHidden,
                          cl::desc("Fail after each change of a function, to test the recovery")};
};

/// A host of another version has other classes, and LLVM aborts on an option that it knows already.
Options *registerOptions() noexcept {
  bool MayRegister = ferrite_host_fits() && !cl::getRegisteredOptions().count("ferrite-force");
  return MayRegister ? new (std::nothrow) Options : nullptr;
}

// Some hosts parse their options after loading the library, but before calling its entry point.
Options *const Given = registerOptions();

} // namespace

extern "C" bool ferrite_has_options() { return Given; }
extern "C" bool ferrite_option_dump() { return Given->Dump; }
extern "C" bool ferrite_option_force() { return Given->Force; }
extern "C" bool ferrite_option_trace() { return Given->Trace; }
extern "C" bool ferrite_option_profile() { return Given->Profile; }
extern "C" bool ferrite_option_threads() { return Given->Threads; }
extern "C" bool ferrite_option_disables(Text Name) {
  return is_contained(Given->Disable, Name.ref());
}
extern "C" uint64_t ferrite_option_constants_limit() { return Given->ConstantsLimit; }
extern "C" Text ferrite_option_context() { return Text::of(Given->Context); }
extern "C" bool ferrite_option_stats() { return Given->Stats; }
extern "C" bool ferrite_option_read_only_scalars() { return Given->ReadOnlyScalars; }
extern "C" bool ferrite_option_unprofitable_scalars() { return Given->UnprofitableScalars; }
extern "C" bool ferrite_option_test_panic() { return Given->TestPanic; }
