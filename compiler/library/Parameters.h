// What a header says of each pointer that a function takes.
#pragma once

#include "compiler/spec/Spec.h"

namespace nttc {

/// How many coefficients its polynomials have.
unsigned degreeOf(const Spec &spec, const Function &function);

/// One line for the result, or nothing where the C type and the header's opening say it all.
std::string describeResult(const Spec &spec, const Function &function);
std::string describeArgument(const Spec &spec, const Function &function, const Argument &argument);

} // namespace nttc
