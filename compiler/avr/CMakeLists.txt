file(GLOB_RECURSE backend_sources CONFIGURE_DEPENDS *.cpp)
add_library(NttcAvrBackend STATIC ${backend_sources})
target_link_libraries(NttcAvrBackend PUBLIC NttcAvrDialect NttcFront)
target_precompile_headers(NttcAvrBackend PRIVATE ${PROJECT_SOURCE_DIR}/dialects/avr/Avr.h)
