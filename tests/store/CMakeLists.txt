tw_test(store LINKS tw_emit)
add_dependencies(test_store tilewright_cli api_one_call_linked)
