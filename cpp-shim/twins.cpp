// Twins: copies of functions that take one more pointer, and the symbols that lead to them.

#include "shim.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace ferrite;

namespace {

FunctionType *withPointer(FunctionType *Own) {
  auto Parameters = to_vector(Own->params());
  Parameters.push_back(PointerType::getUnqual(Own->getContext()));
  return FunctionType::get(Own->getReturnType(), Parameters, /*isVarArg=*/false);
}

/// Drops all that the attributes say of memory and of side effects.
AttributeList withoutEffects(AttributeList List, FunctionType *Own) {
  AttributeMask OfFunction;
  for (StringRef Name : {"memory", "nocallback", "nofree", "nosync", "speculatable", "willreturn"})
    OfFunction.addAttribute(Attribute::getAttrKindFromName(Name));
  AttributeMask OfParameter;
  for (StringRef Name : {"captures", "dead_on_return", "dead_on_unwind", "initializes", "noalias",
                         "nocapture", "nofree", "readnone", "readonly", "writeonly"})
    if (Attribute::isExistingAttribute(Name))
      OfParameter.addAttribute(Attribute::getAttrKindFromName(Name));
  List = List.removeFnAttributes(Own->getContext(), OfFunction);
  for (unsigned Index = 0; Index < Own->getNumParams(); Index++)
    List = List.removeParamAttributes(Own->getContext(), Index, OfParameter);
  return List;
}

} // namespace

extern "C" bool ferrite_has_exact_body(const Function *F) { return F->hasExactDefinition(); }

extern "C" bool ferrite_binds_locally(const Function *F) { return F->isDSOLocal(); }

/// Whether a copy of the body behaves as the body does.
extern "C" bool ferrite_may_have_twin(const Function *F) {
  auto IsUnique = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.getParent()->hasAddressTaken() ||
           (Call && (Call->isInlineAsm() || Call->cannotDuplicate() || Call->isMustTailCall()));
  };
  return !F->isVarArg() && !F->isPresplitCoroutine() && !F->callsFunctionThatReturnsTwice() &&
         !F->hasPrefixData() && !F->hasPrologueData() && none_of(instructions(F), IsUnique);
}

extern "C" Function *ferrite_declare_twin(Function *F, Text Name) {
  return Function::Create(withPointer(F->getFunctionType()), GlobalValue::ExternalLinkage,
                          Name.ref(), F->getParent());
}

/// Gives the twin a copy of the body, or else a call of the function. It loses any earlier body.
extern "C" void ferrite_define_twin(Function *Twin, Function *F, bool CopiesBody) {
  Twin->deleteBody();
  Twin->copyAttributesFrom(F);
  if (CopiesBody) {
    ValueToValueMapTy Copies;
    for (auto [Own, Other] : zip(F->args(), Twin->args()))
      Copies[&Own] = &Other;
    SmallVector<ReturnInst *> Returns;
    CloneFunctionInto(Twin, F, Copies, CloneFunctionChangeType::LocalChangesOnly, Returns);
  } else {
    Twin->setPersonalityFn(nullptr);
    IRBuilder<> Builder(BasicBlock::Create(F->getContext(), "", Twin));
    SmallVector<Value *> Arguments(make_pointer_range(drop_end(Twin->args())));
    CallInst *Call = Builder.CreateCall(F, Arguments);
    Call->setCallingConv(F->getCallingConv());
    Call->setAttributes(F->getAttributes().removeFnAttributes(F->getContext()));
    Call->getType()->isVoidTy() ? Builder.CreateRetVoid() : Builder.CreateRet(Call);
  }
  Twin->setAttributes(withoutEffects(Twin->getAttributes(), F->getFunctionType()));
  Twin->setLinkage(GlobalValue::InternalLinkage);
}

/// Makes the call only where `Test` fails. Elsewhere, `Twin` is called with one more argument.
/// Returns that call.
extern "C" CallBase *ferrite_divert_call(CallBase *Call, Value *Test, Value *Twin, Value *Added) {
  CallBase &Copy = versionCallSite(*Call, Added, /*BranchWeights=*/nullptr);
  auto *Branch = cast<BranchInst>(Copy.getParent()->getSinglePredecessor()->getTerminator());
  auto *Unused = cast<Instruction>(Branch->getCondition());
  Branch->setCondition(Test);
  Unused->eraseFromParent();

  IRBuilder<> Builder(&Copy);
  SmallVector<Value *> Arguments(Copy.args());
  Arguments.push_back(Added);
  FunctionCallee Callee(withPointer(Copy.getFunctionType()), Twin);
  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Copy))
    New = Builder.CreateInvoke(Callee, Invoke->getNormalDest(), Invoke->getUnwindDest(), Arguments);
  else
    New = Builder.CreateCall(Callee, Arguments);
  New->setCallingConv(Copy.getCallingConv());
  New->setAttributes(withoutEffects(Copy.getAttributes(), Copy.getFunctionType()));
  if (Call->doesNotThrow())
    New->setDoesNotThrow();
  Copy.replaceAllUsesWith(New);
  Copy.eraseFromParent();
  return New;
}

/// The address of this file's definition, whatever the function's name comes to stand for.
extern "C" Value *ferrite_own_address(Function *F) {
  return GlobalAlias::create(GlobalValue::PrivateLinkage, "ferrite.own", F);
}

/// Defines a weak constant that is as visible as a function.
extern "C" void ferrite_define_beside(Function *F, Text Name, Constant *Contents) {
  auto *Symbol = new GlobalVariable(*F->getParent(), Contents->getType(), /*isConstant=*/true,
                                    GlobalValue::WeakAnyLinkage, Contents, Name.ref());
  Symbol->setVisibility(F->getVisibility());
}

/// A constant of another file, whose address is null if no file defines it.
extern "C" Value *ferrite_weak_reference(Module *M, Text Name, bool IsHidden) {
  if (GlobalValue *Known = M->getNamedValue(Name.ref()))
    return Known;
  // With no size, it may have the same address as another.
  Type *Empty = ArrayType::get(Type::getInt8Ty(M->getContext()), 0);
  auto *Symbol = new GlobalVariable(*M, Empty, /*isConstant=*/true,
                                    GlobalValue::ExternalWeakLinkage, nullptr, Name.ref());
  if (IsHidden)
    Symbol->setVisibility(GlobalValue::HiddenVisibility);
  return Symbol;
}

extern "C" void ferrite_add_to_section(Module *M, Text Section, Constant *Contents) {
  // As a constant, it would give the section other flags in code that is not position-independent.
  auto *Added = new GlobalVariable(*M, Contents->getType(), /*isConstant=*/false,
                                   GlobalValue::PrivateLinkage, Contents, "ferrite.entry");
  Added->setSection(Section.ref());
  Added->setAlignment(Align(sizeof(void *)));
  GlobalValue::SanitizerMetadata NoPadding;
  NoPadding.NoAddress = NoPadding.NoHWAddress = true;
  Added->setSanitizerMetadata(NoPadding);
  appendToUsed(*M, Added);
}

/// Describes how a call passes its arguments, as far as its twin must agree. A call with variable
/// arguments or operand bundles has no description.
extern "C" void ferrite_describe_signature(const Value *CallOrFunction, TextSink Sink) {
  const auto *Call = dyn_cast<CallBase>(CallOrFunction);
  const auto *F = dyn_cast<Function>(CallOrFunction);
  FunctionType *Own = Call ? Call->getFunctionType() : F->getFunctionType();
  if (Own->isVarArg() || (Call && Call->hasOperandBundles()))
    return;
  std::string Description;
  raw_string_ostream(Description) << *Own << (Call ? Call->getCallingConv() : F->getCallingConv());
  Sink(Description);
}
