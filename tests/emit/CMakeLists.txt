tw_test(emit LINKS tw_emit)
target_compile_definitions(test_emit PRIVATE TILEWRIGHT_CMAKE="${CMAKE_COMMAND}")
add_dependencies(test_emit tilewright_manual)
