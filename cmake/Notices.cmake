# The notices of what a standalone wheel bundles, as Debian's packages state them.
set(notice_dir ${SKBUILD_METADATA_DIR}/licenses)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE libstdcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(NORMAL_PATH libstdcxx)
find_path(NTTC_TOML_DIR toml++/toml.h REQUIRED)
file(REAL_PATH ${LLVM_LIBRARY_DIR} llvm_dir)

set(sources "")
foreach(bundled ${llvm_dir}/libLLVMSupport.a ${llvm_dir}/libMLIRIR.a ${OPENSSL_CRYPTO_LIBRARY}
                ${SIMAVR_LIBRARY} ${NTTC_TOML_DIR}/toml++/toml.h ${libstdcxx})
  execute_process(COMMAND dpkg-query --search ${bundled} OUTPUT_VARIABLE owner
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  execute_process(COMMAND dpkg-query -Wf "\${source:Package} \${source:Version}" ${package}
                  OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND sources "  ${package}.txt: ${source}\n")
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${notice_dir} RENAME ${package}.txt)
endforeach()

# Debian's notices refer to these.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3
        DESTINATION ${notice_dir})
file(GLOB pybind11_notice ${pybind11_DIR}/../../../../pybind11-*.dist-info/licenses/LICENSE)
install(FILES "${pybind11_notice}" DESTINATION ${notice_dir} RENAME pybind11.txt)

cmake_host_system_information(RESULT system QUERY DISTRIB_PRETTY_NAME)
configure_file(cmake/NOTICE.in install/NOTICE @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/install/NOTICE DESTINATION ${notice_dir})
