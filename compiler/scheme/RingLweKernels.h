// The sizes of Ring-LWE, and the kernels that runtime/ring-lwe/rlwe.c calls.
#pragma once

#include "compiler/spec/Spec.h"

namespace nttc {

struct RingLweShape {
  unsigned polyBytes;
  unsigned ciphertextBytes;
  unsigned messageBytes;
  /// Whether the runtime computes inside the caller's buffers. A polynomial must then be laid out
  /// as they are, and have room for its own noise, at a byte a sample.
  bool inPlace;
  /// The coefficients that one call of a chunked kernel handles.
  unsigned chunk;

  RingLweShape(const Spec &spec, const SchemeSpec &scheme);
};

/// `tail` bounds the magnitude of a sample.
llvm::Expected<std::vector<Function>> ringLweKernels(const Spec &spec, const SchemeSpec &scheme,
                                                     unsigned tail);

} // namespace nttc
