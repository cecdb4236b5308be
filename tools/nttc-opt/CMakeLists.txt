add_executable(nttc-opt nttc-opt.cpp)
target_link_libraries(nttc-opt PRIVATE NttcPipeline)
set_target_properties(nttc-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
