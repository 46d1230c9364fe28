find_package(GTest REQUIRED)

# Optimising the tests themselves takes far longer than it saves.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(tw_test_support STATIC ${support_sources})
target_include_directories(tw_test_support PUBLIC .)
target_link_libraries(tw_test_support PUBLIC tw_runtime GTest::gtest)
target_compile_definitions(tw_test_support PUBLIC TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

include(GoogleTest)

# The drop-ins' tests need the command only to start programs, so under the sanitizers CI copies in the release build's.
add_custom_target(test_command)
if(NOT TILEWRIGHT_SANITIZERS)
  add_dependencies(test_command tilewright_cli)
endif()

# tw_test(NAME [LINKS target...] [PROPERTIES name value...]): the program test_NAME, from the sources in this folder.
function(tw_test name)
  cmake_parse_arguments(ARG "" "" "LINKS;PROPERTIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE tw_test_support ${ARG_LINKS})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 LABELS ${name} ${ARG_PROPERTIES})
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area IN LISTS areas)
  get_filename_component(folder ${area} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
