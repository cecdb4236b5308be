# The targets nttc::llvm and nttc::mlir: the shared libraries, or with NTTC_STANDALONE their archives.
find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")

add_library(nttc::llvm INTERFACE IMPORTED)
add_library(nttc::mlir INTERFACE IMPORTED)
if(NTTC_STANDALONE)
  # By path, since their own targets link the shared LLVM.
  file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a)
  set(llvm_archives TargetParser Support Demangle)
  list(TRANSFORM llvm_archives REPLACE .+ ${LLVM_LIBRARY_DIR}/libLLVM\\0.a)
  target_link_libraries(nttc::llvm INTERFACE ${llvm_archives})
  target_link_libraries(nttc::mlir INTERFACE "$<LINK_GROUP:RESCAN,${mlir_archives}>")
  add_link_options(-static-libstdc++ LINKER:--gc-sections,--exclude-libs,ALL,--as-needed)
else()
  target_link_libraries(nttc::llvm INTERFACE LLVM)
  target_link_libraries(nttc::mlir INTERFACE MLIR)
endif()
target_link_libraries(nttc::mlir INTERFACE nttc::llvm)
