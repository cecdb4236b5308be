# What needs no MLIR: specs, the function language and number theory.
file(GLOB_RECURSE front_sources CONFIGURE_DEPENDS
  input/*.cpp language/*.cpp spec/*.cpp math/*.cpp)
add_library(NttcFront STATIC ${front_sources})
target_compile_definitions(NttcFront PRIVATE TOML_EXCEPTIONS=0)
target_link_libraries(NttcFront PUBLIC nttc::llvm)

add_subdirectory(avr)
add_subdirectory(proof)
add_subdirectory(pipeline)
add_subdirectory(c)
add_subdirectory(engine)
add_subdirectory(proof/image)
