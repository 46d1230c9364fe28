# A drop-in has two halves. Its front is what a program links or preloads: a few stubs that need only libc. Its entry
# points lie in the engine, one private library for all drop-ins, which a front opens at the first call.

# tw_private_library(TARGET [LINKS target...])
# Makes the module TARGET from the sources in this folder, with its own SQLite, xxHash and fmt, and no link to an OpenCL
# loader. It exports what the folder's exports.map lists.
function(tw_private_library target)
  cmake_parse_arguments(ARG "" "" "LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} MODULE ${sources})
  target_link_libraries(${target} PRIVATE tw_private_copies tw_dropin_common ${ARG_LINKS})
  tw_keep_private(${target} exports.map)
endfunction()

# tw_served_names(TARGET OBJECTS [PREFIX]): lists the entry points in OBJECTS for TARGET, in the file that TW_NAMES names.
function(tw_served_names target objects)
  set(names ${CMAKE_CURRENT_BINARY_DIR}/${target}.inc)
  set(script ${PROJECT_SOURCE_DIR}/cmake/ServedNames.cmake)
  list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE files)
  add_custom_command(
    OUTPUT ${names}
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${files}" -DPREFIX=${ARGN} -DOUTPUT=${names} -P ${script}
    DEPENDS ${objects} ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${names})
  target_compile_definitions(${target} PRIVATE TW_NAMES="${names}")
endfunction()

# tw_entry_points(NAME [LINKS target...]): puts the sources in this folder into the engine, as tw_NAME_entries.
function(tw_entry_points name)
  cmake_parse_arguments(ARG "" "" "LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(tw_${name}_entries OBJECT ${sources})
  target_link_libraries(tw_${name}_entries PUBLIC tw_dropin_common ${ARG_LINKS})
  set_property(GLOBAL APPEND PROPERTY TW_ENTRY_POINTS tw_${name}_entries)
endfunction()

# tw_front(TARGET NAME [PREFIX text] [LIBRARIES soname...])
# Makes the shared library TARGET, which exports the C functions of tw_NAME_entries, or those with PREFIX. It forwards to
# LIBRARIES in a program that has no library of its own.
function(tw_front target name)
  cmake_parse_arguments(ARG "" "PREFIX" "LIBRARIES" ${ARGN})
  add_library(${target} SHARED ${PROJECT_SOURCE_DIR}/dropin/front/stubs.S)
  tw_served_names(${target} tw_${name}_entries ${ARG_PREFIX})
  list(JOIN ARG_LIBRARIES "\",\"" libraries)
  target_compile_definitions(${target} PRIVATE TW_LIBRARIES="${libraries}")
  target_link_libraries(${target} PRIVATE tw_front)
  target_link_options(${target} PRIVATE LINKER:--as-needed,--no-undefined,--hash-style=both,-z,nodelete,-z,now
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/dropin/front/exports.map)
  add_dependencies(${target} tilewright_engine)
  install(TARGETS ${target})
endfunction()

file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM parts REPLACE /.* "")
set(last engine dlsym) # they need every entry point
list(REMOVE_ITEM parts ${last})
foreach(part IN LISTS parts last)
  add_subdirectory(${part})
endforeach()
