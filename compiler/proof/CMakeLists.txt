# It links the dialects alone: nothing of the passes that it checks.
file(GLOB proof_sources CONFIGURE_DEPENDS *.cpp calls/*.cpp kernels/*.cpp lifting/*.cpp selection/*.cpp)
file(GLOB algebra_sources CONFIGURE_DEPENDS algebra/*.cpp)
add_library(NttcProofAlgebra STATIC ${algebra_sources})
target_link_libraries(NttcProofAlgebra PUBLIC nttc::llvm)
add_library(NttcProof STATIC ${proof_sources})
target_link_libraries(NttcProof PUBLIC NttcProofAlgebra NttcNttDialect NttcProofDialect)
target_precompile_headers(NttcProof PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/SCF/IR/SCF.h> <mlir/IR/BuiltinOps.h>)
