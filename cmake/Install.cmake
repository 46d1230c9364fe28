# What `cmake --install` and the Debian package hold. The drop-ins and the profiler add their own files.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Tilewright)
set(generated ${PROJECT_BINARY_DIR}/package)

set_target_properties(tilewright_cli PROPERTIES EXPORT_NAME cli)
install(TARGETS tilewright tilewright_cli EXPORT Tilewright INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
set(workloads ${CMAKE_INSTALL_LIBDIR}/tilewright/workloads)
install(TARGETS tilewright_workloads DESTINATION ${workloads}/common)
install(DIRECTORY workloads/ DESTINATION ${workloads} FILES_MATCHING REGEX "\\.(yaml|cl|py|sh|sycl)$" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES README.md TYPE DOC OPTIONAL)

install(EXPORT Tilewright NAMESPACE Tilewright:: FILE TilewrightTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/TilewrightConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/TilewrightConfig.cmake ${generated}/TilewrightConfigVersion.cmake DESTINATION ${package_folder})
configure_file(cmake/tilewright.pc.in ${generated}/tilewright.pc @ONLY)
install(FILES ${generated}/tilewright.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
  OUTPUT ${generated}/tilewright.1 ${generated}/completion.bash
  COMMAND tilewright_cli man-page ${generated}/tilewright.1
  COMMAND tilewright_cli completion ${generated}/completion.bash
  DEPENDS tilewright_cli
  VERBATIM)
add_custom_target(tilewright_manual ALL DEPENDS ${generated}/tilewright.1 ${generated}/completion.bash)
install(FILES ${generated}/tilewright.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME tilewright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tilewright)
set(CPACK_PACKAGE_CONTACT "Tilewright developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "finds the fastest correct matrix kernels for a program's shapes")
set(CPACK_PACKAGE_DESCRIPTION "A tuner and library for GEMM, TRSM and level-3 BLAS, on CUDA and OpenCL.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_CONFLICTS libclblas-dev) # both have clBLAS.h
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libopenblas0-pthread)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, ocl-icd-opencl-dev, clang-19, lld-19")
include(CPack)
