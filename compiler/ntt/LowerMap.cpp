// Rounding and comparison without a division or a branch.
#include "compiler/ntt/LoopNest.h"
#include "compiler/strategies/Routine.h"

using namespace mlir;

namespace nttc::ntt {
namespace {

/// 1 if x is at least `threshold`: the carry out of an addition.
Num atLeast(Num x, Int threshold) {
  unsigned bits = 8 * bytesOf(std::max(x.range().hi, threshold));
  return (x + (powerOfTwo(bits) - threshold)) >> bits;
}

Num within(Num x, Interval range) {
  return (atLeast(x, range.lo) - atLeast(x, range.hi + 1)).low(1);
}

Num compress(Num x, unsigned bits, int64_t q) {
  if (bits == 1)
    return within(x, {ceilDiv(q, 4), 3 * q / 4});
  // x 2^d / q lies at least 1 / 2q from a tie, and rounding the factor errs by less than that.
  unsigned precision = 8 * bytesOf(static_cast<Int>(q) * q);
  Int factor = (powerOfTwo(precision + bits) + q / 2) / q;
  return ((x * factor + powerOfTwo(precision - 1)) >> precision).low(bits);
}

/// |u| + |v| < h exactly if |u + v| < h and |u - v| < h.
Num decodePair(Num x, Num y, int64_t q) {
  Int half = (q - 1) / 2;
  Interval near{half + 1, 3 * half - 1};
  return within(x + y, near) * within(x + 2 * half - y, near);
}

} // namespace

Value buildMap(MapOp map, ValueRange values, Interval range, LoopNest &nest) {
  int64_t q = map.getType().getRing().getQ();
  unsigned bits = map.getBits();
  Int half = powerOfTwo(bits) / 2;
  auto body = [&](ArrayRef<Num> in) {
    switch (map.getKind()) {
    case MapKind::Compress:
      return compress(in[0], bits, q);
    case MapKind::Decompress:
      return (in[0] * q + half) >> bits;
    case MapKind::Truncate:
      return in[0] >> bits;
    case MapKind::Recentre:
      return in[0] * powerOfTwo(bits) + half;
    case MapKind::Exceeds:
      return atLeast(in[0], ceilDiv(q, powerOfTwo(bits)));
    case MapKind::DecodePair:
      return decodePair(in[0], in[1], q);
    }
    llvm_unreachable("every kind is handled");
  };
  auto operands =
      llvm::map_to_vector(values, [&](Value value) { return RoutineOperand{value, range}; });
  return buildRoutine(nest.builder, map.getLoc(), stringifyMapKind(map.getKind()), "multiplication",
                      operands, body);
}

} // namespace nttc::ntt
