# The drop-ins put this folder on Python's path (dropin/dlsym/python.cpp), where `import torch` finds the plug-in's entry point.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilewright-torch)
set(metadata ${folder}/tilewright_torch.egg-info) # a wheel may hold no *.dist-info but its own
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tilewright_torch/*.py)
foreach(file IN LISTS files)
  configure_file(${file} ${folder}/${file} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${metadata}/PKG-INFO
     CONTENT "Metadata-Version: 2.1\nName: tilewright-torch\nVersion: ${PROJECT_VERSION}\n")
file(CONFIGURE OUTPUT ${metadata}/entry_points.txt CONTENT "[torch.backends]\ntilewright = tilewright_torch:autoload\n")
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR} PATTERN __pycache__ EXCLUDE)
