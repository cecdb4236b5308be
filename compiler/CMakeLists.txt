# What needs no MLIR: specs, number theory, parts, schemes and the files of a generated library.
file(GLOB front_sources CONFIGURE_DEPENDS spec/*.cpp math/*.cpp target/*.cpp scheme/*.cpp library/*.cpp)
add_library(NttcFront STATIC ${front_sources})
target_compile_definitions(NttcFront PRIVATE TOML_EXCEPTIONS=0 NTTC_VERSION="${PROJECT_VERSION}")
target_link_libraries(NttcFront PUBLIC LLVM)

add_subdirectory(pipeline)

add_library(NttcCompiler STATIC Compile.cpp)
target_link_libraries(NttcCompiler PUBLIC NttcPipeline NttcFront)
