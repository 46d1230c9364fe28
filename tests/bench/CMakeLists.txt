tw_test(bench LINKS tw_bench)
add_dependencies(test_bench tilewright_cli tilewright_workloads)

find_program(TILEWRIGHT_SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME ProgramsSlow.Runner COMMAND ${TILEWRIGHT_SYSTEM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py
                                          $<TARGET_FILE:tilewright_cli>)
set_tests_properties(ProgramsSlow.Runner PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS bench)
