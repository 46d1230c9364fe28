add_subdirectory(native)
add_subdirectory(plugin)

# The package as a wheel has it, so that PYTHONPATH=build/python runs on this build.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tilewright)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tilewright/*.py tilewright/py.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()
foreach(folder bin lib)
  file(CREATE_LINK ../../${folder} ${package}/${folder} SYMBOLIC)
endforeach()
