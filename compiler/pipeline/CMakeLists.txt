# Everything between the spec and the backend.
file(GLOB pipeline_sources CONFIGURE_DEPENDS
  *.cpp ../analysis/*.cpp ../strategies/*.cpp ../ntt/*.cpp ../zq/*.cpp ../isel/*.cpp)
add_library(NttcPipeline STATIC ${pipeline_sources})
target_link_libraries(NttcPipeline PUBLIC NttcNttDialect NttcAvrBackend)
target_precompile_headers(NttcPipeline PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/SCF/IR/SCF.h> <mlir/IR/BuiltinOps.h>)
