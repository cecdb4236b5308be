find_path(SIMAVR_INCLUDE_DIR sim_avr.h PATH_SUFFIXES simavr REQUIRED)
find_library(SIMAVR_LIBRARY simavr REQUIRED)

pybind11_add_module(_simulator NO_EXTRAS AesUnit.cpp Board.cpp Call.cpp Core.cpp Instruction.cpp
                    Module.cpp StackPointerGuard.cpp Taint.cpp)
target_include_directories(_simulator SYSTEM PRIVATE ${SIMAVR_INCLUDE_DIR})
target_link_libraries(_simulator PRIVATE ${SIMAVR_LIBRARY})
