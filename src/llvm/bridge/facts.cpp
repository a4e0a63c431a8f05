#include "bridge.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

/// One function's analyses, each computed when it is first asked for.
struct KerfFacts {
  Function &F;
  FunctionAnalysisManager Analyses;

  explicit KerfFacts(Function &F) : F(F) {
    const Module &M = *F.getParent();
    // Uniformity is the one analysis here that needs a target, and only AMDGPU has a scalar unit to gain from it.
    TargetMachine *Machine = Triple(M.getTargetTriple()).isAMDGCN() ? kerfTargetMachine(M) : nullptr;
    Analyses.registerPass([&] { return Machine ? Machine->getTargetIRAnalysis() : TargetIRAnalysis(); });
    add<PassInstrumentationAnalysis, TargetLibraryAnalysis, AssumptionAnalysis, DominatorTreeAnalysis, LoopAnalysis,
        CycleAnalysis, ScalarEvolutionAnalysis, LazyValueAnalysis, UniformityInfoAnalysis>();
  }

  template <typename... Each> void add() {
    (Analyses.registerPass([] { return Each(); }), ...);
  }

  template <typename Analysis> auto &get() { return Analyses.getResult<Analysis>(F); }
};

/// Signed and inclusive: `RawRange` in facts.rs.
struct KerfRange {
  int64_t Min, Max;
};

namespace {

KnownBits knownBitsAt(KerfFacts *Facts, const Value *V, const Instruction *At) {
  SimplifyQuery Query(Facts->F.getDataLayout(), &Facts->get<DominatorTreeAnalysis>(), &Facts->get<AssumptionAnalysis>(),
                      At);
#if LLVM_VERSION_MAJOR >= 21
  return computeKnownBits(V, Query);
#else
  return computeKnownBits(V, /*Depth=*/0, Query);
#endif
}

/// An empty range means that the point is unreachable or the value poison. Nothing is concluded from that.
KerfRange toSigned(ConstantRange Range) {
  if (Range.isEmptySet())
    Range = ConstantRange::getFull(Range.getBitWidth());
  return {Range.getSignedMin().getSExtValue(), Range.getSignedMax().getSExtValue()};
}

/// Searching the dominating conditions walks up the whole tree, so it is left out where that would be quadratic.
constexpr unsigned MaxConditionDepth = 256;

ConstantRange signedRangeAt(KerfFacts *Facts, const SCEV *S, const Instruction *At) {
  auto &SE = Facts->get<ScalarEvolutionAnalysis>();
  ConstantRange Range = SE.getSignedRange(S);
  auto *Node = Facts->get<DominatorTreeAnalysis>().getNode(At->getParent());
  if (Range.isAllNonNegative() || !Node || Node->getLevel() > MaxConditionDepth ||
      !SE.isKnownPredicateAt(ICmpInst::ICMP_SGE, S, SE.getZero(S->getType()), At))
    return Range;
  unsigned Bits = Range.getBitWidth();
  return Range.intersectWith({APInt::getZero(Bits), APInt::getSignedMinValue(Bits)}, ConstantRange::Signed);
}

/// `Pointer - Base`, or null if ScalarEvolution does not see one behind the other.
const SCEV *distance(ScalarEvolution &SE, Value *Pointer, Value *Base) {
  const SCEV *S = SE.getSCEV(Pointer);
  return SE.getPointerBase(S) == SE.getSCEV(Base) ? SE.removePointerBase(S) : nullptr;
}

/// The constant term of a sum, or of the start of a recurrence.
APInt constantTerm(const SCEV *S, unsigned Bits) {
  while (isa<SCEVAddExpr, SCEVAddRecExpr>(S)) {
    // Constants sort first in a sum, and a recurrence's first operand is its start.
    S = cast<SCEVNAryExpr>(S)->getOperand(0);
  }
  auto *Constant = dyn_cast<SCEVConstant>(S);
  return Constant ? Constant->getAPInt() : APInt::getZero(Bits);
}

} // namespace

extern "C" {

KerfFacts *kerf_facts_new(LLVMValueRef F) { return new KerfFacts(*unwrap<Function>(F)); }
void kerf_facts_delete(KerfFacts *Facts) { delete Facts; }

unsigned kerf_loop_depth(KerfFacts *Facts, LLVMBasicBlockRef Block) {
  return Facts->get<LoopAnalysis>().getLoopDepth(unwrap(Block));
}

unsigned kerf_trip_count(KerfFacts *Facts, LLVMBasicBlockRef Block) {
  Loop *Around = Facts->get<LoopAnalysis>().getLoopFor(unwrap(Block));
  return Around ? Facts->get<ScalarEvolutionAnalysis>().getSmallConstantTripCount(Around) : 0;
}

bool kerf_is_integer_reduction(KerfFacts *Facts, LLVMValueRef Value) {
  auto *Phi = unwrap<PHINode>(Value);
  Loop *Around = Facts->get<LoopAnalysis>().getLoopFor(Phi->getParent());
  RecurrenceDescriptor Found;
  return Around && Around->isLoopSimplifyForm() && Phi->getType()->isIntegerTy() &&
         RecurrenceDescriptor::isReductionPHI(Phi, Around, Found, nullptr, nullptr,
                                              &Facts->get<DominatorTreeAnalysis>(),
                                              &Facts->get<ScalarEvolutionAnalysis>());
}

bool kerf_is_divergent(KerfFacts *Facts, LLVMValueRef User, unsigned Operand) {
  auto *I = unwrap<Instruction>(User);
  return Facts->get<UniformityInfoAnalysis>().isDivergentUse(I->getOperandUse(Operand));
}

unsigned kerf_trailing_zeros(KerfFacts *Facts, LLVMValueRef V, LLVMValueRef At) {
  return knownBitsAt(Facts, unwrap(V), unwrap<Instruction>(At)).countMinTrailingZeros();
}

KerfRange kerf_rough_range(LLVMValueRef Integer, LLVMValueRef At) {
  const DataLayout &Layout = unwrap<Instruction>(At)->getDataLayout();
  KnownBits Known = computeKnownBits(unwrap(Integer), Layout);
  unsigned Significant = ComputeMaxSignificantBits(unwrap(Integer), Layout);
  ConstantRange Range = ConstantRange::getFull(Significant).sextOrTrunc(Known.getBitWidth());
  if (!Known.hasConflict())
    Range = Range.intersectWith(ConstantRange::fromKnownBits(Known, /*IsSigned=*/true), ConstantRange::Signed);
  return toSigned(Range);
}

KerfRange kerf_integer_range(KerfFacts *Facts, LLVMValueRef Integer, LLVMValueRef Point) {
  Value *V = unwrap(Integer);
  auto *At = unwrap<Instruction>(Point);
  ConstantRange Range = signedRangeAt(Facts, Facts->get<ScalarEvolutionAnalysis>().getSCEV(V), At);
  KnownBits Known = knownBitsAt(Facts, V, At);
  if (!Known.hasConflict())
    Range = Range.intersectWith(ConstantRange::fromKnownBits(Known, /*IsSigned=*/true), ConstantRange::Signed);
  ConstantRange Lazy = Facts->get<LazyValueAnalysis>().getConstantRange(V, At, /*UndefAllowed=*/false);
  return toSigned(Range.intersectWith(Lazy, ConstantRange::Signed));
}

bool kerf_distance_range(KerfFacts *Facts, LLVMValueRef Pointer, LLVMValueRef Base, LLVMValueRef Point,
                         KerfRange *Out) {
  auto *At = unwrap<Instruction>(Point);
  auto &SE = Facts->get<ScalarEvolutionAnalysis>();
  const SCEV *S = distance(SE, unwrap(Pointer), unwrap(Base));
  if (!S || SE.getTypeSizeInBits(S->getType()) > 64)
    return false;
  *Out = toSigned(signedRangeAt(Facts, S, At));
  return true;
}

const void *kerf_split_constant(KerfFacts *Facts, LLVMValueRef Pointer, int64_t *Constant) {
  auto &SE = Facts->get<ScalarEvolutionAnalysis>();
  const SCEV *S = SE.getSCEV(unwrap(Pointer));
  APInt Term = constantTerm(SE.removePointerBase(S), SE.getTypeSizeInBits(S->getType()));
  *Constant = Term.sextOrTrunc(64).getSExtValue();
  return SE.getAddExpr(S, SE.getConstant(-Term));
}
}
