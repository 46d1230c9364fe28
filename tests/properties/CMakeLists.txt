# Other test folders may link the harness: see harness/properties.hpp.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(tw_test_properties STATIC ${harness_sources})
target_link_libraries(tw_test_properties PUBLIC tw_test_support tw_measure)
# The reference's loops would take most of an unoptimised run.
set_source_files_properties(harness/host_matrix.cpp harness/expectation.cpp PROPERTIES COMPILE_OPTIONS -O2)

tw_test(properties LINKS tw_test_properties)
