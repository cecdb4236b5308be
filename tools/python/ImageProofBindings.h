#pragma once

#include <pybind11/pybind11.h>

/// Adds the proof of a linked image, which nttc.proof drives, to the module.
void bindImageProof(pybind11::module_ &module);
