# For projects that take symdim by add_subdirectory or FetchContent. It gives the targets that
# find_package(symdim) does. The Makefile builds the command, installs and tests.
cmake_minimum_required(VERSION 3.18)

file(STRINGS include/symdim/context.h version REGEX "define SD_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(symdim VERSION ${version} LANGUAGES C)

if(MSVC)
  message(FATAL_ERROR "symdim needs GCC or Clang. On Windows, use MinGW.")
endif()
find_path(GMP_INCLUDE_DIR gmp.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_program(SYMDIM_AWK awk REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# Runs lib/package/SCRIPT on the other arguments. OUTPUT keeps its date unless it changes.
function(symdim_awk script output)
  execute_process(COMMAND "${SYMDIM_AWK}" -f lib/package/${script} ${ARGN}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE text RESULT_VARIABLE status)
  if(status)
    message(FATAL_ERROR "awk failed on ${script}: ${status}")
  endif()
  file(CONFIGURE OUTPUT "${output}" CONTENT "@text@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

file(GLOB_RECURSE sources RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS lib/*.c lib/*.h)
list(FILTER sources EXCLUDE REGEX "^lib/python/")
symdim_awk(internal_names.awk names/internal_names.h ${sources})

add_library(symdim_objects OBJECT ${sources})
set_target_properties(symdim_objects PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF
  C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
target_include_directories(symdim_objects BEFORE PRIVATE include lib)
target_include_directories(symdim_objects SYSTEM PRIVATE
  "${PROJECT_BINARY_DIR}/names" "${GMP_INCLUDE_DIR}")
target_compile_definitions(symdim_objects PRIVATE
  _XOPEN_SOURCE=700 $<$<PLATFORM_ID:Windows>:__USE_MINGW_ANSI_STDIO=1>)
target_compile_options(symdim_objects PRIVATE "SHELL:-include internal_names.h" -Wno-pragmas
  -Wno-missing-field-initializers -ffp-contract=off
  "$<$<PLATFORM_ID:Linux>:-fno-semantic-interposition;-fno-plt>")

include(CheckSymbolExists)
check_symbol_exists(__i386__ "" SYMDIM_ON_I386)
if(SYMDIM_ON_I386)
  target_compile_options(symdim_objects PRIVATE -msse2 -mfpmath=sse)
endif()

add_library(symdim_shared SHARED $<TARGET_OBJECTS:symdim_objects>)
add_library(symdim_static STATIC $<TARGET_OBJECTS:symdim_objects>)
foreach(library symdim_shared symdim_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME symdim)
  target_include_directories(${library} INTERFACE include)
  target_link_libraries(${library} PRIVATE "${GMP_LIBRARY}" m)
endforeach()
set_target_properties(symdim_shared PROPERTIES VERSION ${version} SOVERSION 0)
add_library(symdim::symdim ALIAS symdim_shared)
add_library(symdim::static ALIAS symdim_static)

if(WIN32)
  file(GLOB headers RELATIVE "${PROJECT_SOURCE_DIR}" include/symdim/*.h)
  symdim_awk(exports.awk symdim.def ${headers})
  target_sources(symdim_shared PRIVATE "${PROJECT_BINARY_DIR}/symdim.def")
  set_target_properties(symdim_shared PROPERTIES RUNTIME_OUTPUT_NAME symdim-0)
  target_link_options(symdim_shared PRIVATE -static-libgcc)
endif()
