# The files under runtime/ are part of the compiler, so an installation has none to find.
set(runtime_root ${PROJECT_SOURCE_DIR}/runtime)
file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS RELATIVE ${runtime_root} ${runtime_root}/*)
list(TRANSFORM runtime_files PREPEND ${runtime_root}/ OUTPUT_VARIABLE runtime_paths)
add_custom_command(OUTPUT EmbeddedRuntime.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${runtime_root} "-DFILES=${runtime_files}"
          -DOUTPUT=EmbeddedRuntime.cpp -P ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  DEPENDS ${runtime_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedFiles.cmake
  VERBATIM)

# What needs no MLIR: specs, number theory, parts, schemes and the files of a generated library.
file(GLOB_RECURSE front_sources CONFIGURE_DEPENDS
  input/*.cpp language/*.cpp spec/*.cpp math/*.cpp target/*.cpp library/*.cpp scheme/*.cpp)
add_library(NttcFront STATIC ${front_sources} EmbeddedRuntime.cpp)
target_compile_definitions(NttcFront PRIVATE TOML_EXCEPTIONS=0 NTTC_VERSION="${PROJECT_VERSION}")
target_link_libraries(NttcFront PUBLIC nttc::llvm PRIVATE OpenSSL::Crypto)

add_subdirectory(avr)
add_subdirectory(proof)
add_subdirectory(pipeline)
add_subdirectory(proof/image)

add_library(NttcCompiler STATIC Compile.cpp)
target_link_libraries(NttcCompiler PUBLIC NttcPipeline NttcFront)
