#include "tools/python/ImageProofBindings.h"

#include "compiler/proof/image/ImageProof.h"

#include <pybind11/stl.h>

namespace py = pybind11;
using namespace nttc::proof::image;

void bindImageProof(py::module_ &module) {
  py::class_<Part>(module, "Part")
      .def(py::init<uint32_t, unsigned, bool, bool, bool, bool>(), py::kw_only(),
           py::arg("flash_end"), py::arg("pc_bytes"), py::arg("has_long_calls"),
           py::arg("has_elpm"), py::arg("is_modern"), py::arg("rampz_extends_data"));

  py::class_<Image>(module, "Image")
      .def(py::init<Part, decltype(Image::segments), decltype(Image::symbols)>());

  py::class_<Refusal>(module, "Refusal")
      .def_readonly("address", &Refusal::address)
      .def_readonly("reason", &Refusal::reason);

  py::class_<SelectedCode>(module, "SelectedCode")
      .def(py::init([](const std::string &definitions, const std::string &selected) {
        llvm::Expected<SelectedCode> code = SelectedCode::parse(definitions, selected);
        if (!code)
          throw py::value_error(llvm::toString(code.takeError()));
        return std::move(*code);
      }))
      .def("prove", &proveKernel, py::call_guard<py::gil_scoped_release>());
}
