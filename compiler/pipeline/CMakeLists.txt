add_library(NttcPipeline STATIC Kernels.cpp)
target_link_libraries(NttcPipeline PUBLIC NttcFront)
