# tw_layer(NAME [FOLDERS subfolder...] [LINKS target...])
# Makes the static library tw_NAME from the sources in this folder and the listed subfolders.
function(tw_layer name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;LINKS" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp ${ARG_FOLDERS})
  add_library(tw_${name} STATIC ${sources})
  set_target_properties(tw_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(tw_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(tw_${name} PUBLIC ${ARG_LINKS})
endfunction()

# tw_embed(TARGET FUNCTION ROOT GLOB... [STRIP regex])
# Compiles text files into TARGET, as `const tw::EmbeddedFiles& tw::FUNCTION()`. Each is named by its path under
# ROOT, less what STRIP matches.
function(tw_embed target function root)
  cmake_parse_arguments(ARG "" STRIP "" ${ARGN})
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS PREPEND ${root}/ OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${root} ${patterns})
  list(TRANSFORM files PREPEND ${root}/ OUTPUT_VARIABLE paths)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DROOT=${root} "-DFILES=${files}" "-DSTRIP=${ARG_STRIP}"
            -DOUTPUT=${output} -P ${script}
    DEPENDS ${paths} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# tw_embed_kernels(TARGET ROOT)
# The folder `kernels` and each operation's own are searched as one, like a compiler's include path.
function(tw_embed_kernels target root)
  set(patterns "")
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${root} ${root}/kernels ${root}/src/ops/*/kernels)
  foreach(folder IN LISTS folders)
    list(APPEND patterns ${folder}/*.h ${folder}/*.cl ${folder}/*.cu ${folder}/*.cuh)
  endforeach()
  tw_embed(${target} kernel_files ${root} ${patterns} STRIP ".*kernels/")
endfunction()
