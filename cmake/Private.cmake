string(TOUPPER CMAKE_CXX_FLAGS_${CMAKE_BUILD_TYPE} flags)
string(REGEX MATCH "-fsanitize=[a-z,]+" TILEWRIGHT_SANITIZERS "${CMAKE_CXX_FLAGS} ${${flags}}")

# tw_keep_private(TARGET EXPORTS)
# For a library that is loaded into a user's process. It carries its own C++ library, so that it cannot push aside
# the program's, and exports only what the version script EXPORTS lists.
function(tw_keep_private target exports)
  cmake_path(ABSOLUTE_PATH exports)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/dropin/private/unwinder.cpp)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},--as-needed,--gc-sections,-z,nodelete)
  if(NOT TILEWRIGHT_SANITIZERS) # those need the shared ones
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--no-undefined)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# tw_list_functions(OUTPUT PATTERN HEADER...): a TW_FUNCTION(name) for each line where PATTERN's group finds a name.
function(tw_list_functions output pattern)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  foreach(header IN LISTS ARGN)
    file(STRINGS ${header} lines REGEX "${pattern}")
    foreach(line IN LISTS lines)
      if(line MATCHES "${pattern}")
        string(APPEND text "TW_FUNCTION(${CMAKE_MATCH_1})\n")
      endif()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}")
endfunction()
