# find_package(Tilewright) gives the library Tilewright::tilewright, the program Tilewright::cli, and:
#
#   tilewright_add_library(NAME [STATIC | SHARED] [SHAPES file...] [STORE path] [TUNE seconds] [DEVICE id...]
#                          [BACKEND name] [ARCH arch...] [OPS op...] [TYPES type...] [TRANSPOSES pair...]
#                          [OPTIONS flag...])
#
# It runs `tilewright build` while configuring, and adds the result as the target NAME. See docs/shipping.md.
include(${CMAKE_CURRENT_LIST_DIR}/TilewrightTargets.cmake)

# A macro, because a project in C alone must enable C++ in its own scope to link a static library.
macro(tilewright_add_library)
  enable_language(CXX)
  _tilewright_add_library(${ARGV})
endmacro()

function(_tilewright_add_library name)
  cmake_parse_arguments(ARG "STATIC;SHARED" "STORE;TUNE;BACKEND" "SHAPES;DEVICE;ARCH;OPS;TYPES;TRANSPOSES;OPTIONS" ${ARGN})
  if(DEFINED ARG_UNPARSED_ARGUMENTS OR DEFINED ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "tilewright_add_library: unknown or empty: ${ARG_UNPARSED_ARGUMENTS} ${ARG_KEYWORDS_MISSING_VALUES}")
  endif()
  get_target_property(program Tilewright::cli LOCATION)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}-tilewright)

  set(inputs ${program} ${ARG_SHAPES})
  set(store ${folder}/store.db)
  if(DEFINED ARG_STORE)
    get_filename_component(store ${ARG_STORE} ABSOLUTE)
    if(IS_DIRECTORY ${store})
      file(GLOB_RECURSE exports CONFIGURE_DEPENDS ${store}/*.yaml ${store}/*.yml)
      list(APPEND inputs ${exports})
    elseif(EXISTS ${store} OR DEFINED ARG_TUNE)
      list(APPEND inputs ${store})
    else()
      message(FATAL_ERROR "tilewright_add_library: there is no store ${store}")
    endif()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  list(TRANSFORM ARG_DEVICE PREPEND --device=)
  set(shared_flags ${ARG_SHAPES} ${ARG_DEVICE} --store ${store})
  if(DEFINED ARG_TUNE)
    _tilewright_run(${program} tune ${shared_flags} --budget ${ARG_TUNE})
  endif()
  foreach(keyword BACKEND ARCH OPS TYPES TRANSPOSES)
    string(TOLOWER ${keyword} flag)
    foreach(value IN LISTS ARG_${keyword})
      list(APPEND ARG_OPTIONS --${flag}=${value})
    endforeach()
  endforeach()
  _tilewright_run(${program} build ${folder}/source ${shared_flags} --name ${name} ${ARG_OPTIONS})

  if(ARG_STATIC OR ARG_SHARED)
    set(BUILD_SHARED_LIBS ${ARG_SHARED})
  endif()
  add_subdirectory(${folder}/source ${folder}/build)
endfunction()

function(_tilewright_run program command)
  execute_process(COMMAND ${program} ${command} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "tilewright_add_library: `tilewright ${command}` failed (${status})")
  endif()
endfunction()
