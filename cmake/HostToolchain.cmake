# Defaults for the host's tools, which must be chosen before project().

# clang and lld build against MLIR much faster than g++ and ld do.
# Under pip, CXX only names the compiler that built Python.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED CMAKE_TOOLCHAIN_FILE
   AND (SKBUILD OR NOT DEFINED ENV{CXX}))
  find_program(NTTC_CLANGXX clang++-22)
  find_program(NTTC_CLANG clang-22)
  find_program(NTTC_LLD ld.lld-22)
  if(NTTC_CLANGXX AND NTTC_CLANG)
    set(CMAKE_CXX_COMPILER ${NTTC_CLANGXX})
    set(CMAKE_C_COMPILER ${NTTC_CLANG})
    if(NTTC_LLD)
      set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
      set(CMAKE_MODULE_LINKER_FLAGS_INIT -fuse-ld=lld)
    endif()
  endif()
endif()

# With a base folder, ccache shares objects between copies of the tree, such as those that pip makes.
find_program(NTTC_CCACHE ccache)
if(NTTC_CCACHE AND (NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER
                    OR CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache$"))
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR} ${NTTC_CCACHE})
endif()
