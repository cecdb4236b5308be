// The one place outside its folder where a scheme is named.
#include "compiler/scheme/falcon/Falcon.h"
#include "compiler/scheme/ml-dsa/MlDsa.h"
#include "compiler/scheme/ml-kem/MlKem.h"
#include "compiler/scheme/ring-lwe/RingLwe.h"

namespace nttc {

llvm::ArrayRef<SchemeFamily> allSchemes() {
  static const std::vector<SchemeFamily> kSchemes{
      ringLweFamily(),
      mlKemFamily(),
      mlDsaFamily(),
      falconFamily(),
  };
  return kSchemes;
}

} // namespace nttc
