add_subdirectory(nttc-opt)

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_BINARY_DIR}/venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_BINARY_DIR}/venv/bin/python)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS ${pybind11_hint})

# The part of the package `nttc` that is built. In a clone, the rest stays in tools/python.
set(package_dir ${PROJECT_BINARY_DIR}/python/nttc)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${package_dir})

add_subdirectory(sim)
add_subdirectory(python)
