// The tables of the samplers in runtime/sampler, and the exact distribution that each gives.
#pragma once

#include "compiler/scheme/ring-lwe/Gaussian.h"
#include "compiler/scheme/ring-lwe/RingLwe.h"

namespace nttc {

struct SamplerTable {
  /// Its symbol, after NAME_rlwe_.
  std::string name;
  std::string description;
  std::vector<uint8_t> bytes;
  unsigned bytesPerRow = 16;
};

struct Sampler {
  /// As a spec names it.
  std::string key;
  /// Its file in runtime/sampler, and its symbol after NAME_rlwe_.
  std::string routine;
  bool constantTime = true;
  Magnitudes magnitudes;
  std::vector<SamplerTable> tables;
  /// What the routine needs to know, by the macro's name after NAME_RLWE_.
  std::map<std::string, unsigned> macros;
  /// What it puts on the stack beyond what every sampler does.
  unsigned extraStackBytes = 0;
  /// Of the statistical distance of one sample from the discrete Gaussian.
  double log2Distance = 0;

  [[nodiscard]] unsigned tail() const { return magnitudes.size() - 1; }
  [[nodiscard]] double variance() const;
  [[nodiscard]] unsigned tableBytes() const;
  /// The tables as an assembly file.
  [[nodiscard]] std::string tableSource() const;
};

llvm::Expected<Sampler> planSampler(const Spec &spec, const RingLweSettings &scheme);

} // namespace nttc
