cmake_minimum_required(VERSION 3.28)
project(stowline VERSION 0.1.0 LANGUAGES C CXX)

option(STOWLINE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(STOWLINE_WERROR "Treat compiler warnings as errors" OFF)
set(STOWLINE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
add_subdirectory(cli)
include(cmake/Install.cmake)

if(STOWLINE_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
