tw_test(vector LINKS tw_measure GTest::gmock)
target_compile_definitions(test_vector PRIVATE SYSTEM_LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
