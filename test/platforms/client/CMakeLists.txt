# A project that takes symdim from FOLDER, from TARBALL, or else as it is installed.
cmake_minimum_required(VERSION 3.24)
project(client C)

if(APPLE AND CMAKE_CROSSCOMPILING)
  set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG "-Wl,-rpath,") # CMake sets it only on a Mac
endif()

if(FOLDER)
  add_subdirectory("${FOLDER}" symdim)
elseif(TARBALL)
  include(FetchContent)
  FetchContent_Declare(symdim URL "${TARBALL}")
  FetchContent_MakeAvailable(symdim)
else()
  find_package(symdim REQUIRED)
endif()

foreach(library symdim static)
  add_executable(with_${library} ../../../docs/examples/toy_ir.c namesake.c)
  target_link_libraries(with_${library} symdim::${library})
endforeach()
