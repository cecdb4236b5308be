# It links the dialects alone: nothing of the backend or the simulator, which it checks.
file(GLOB image_proof_sources CONFIGURE_DEPENDS *.cpp)
add_library(NttcImageProof STATIC ${image_proof_sources})
target_link_libraries(NttcImageProof PUBLIC NttcAvrDialect NttcNttDialect)
