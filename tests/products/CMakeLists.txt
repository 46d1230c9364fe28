tw_test(products LINKS tw_test_properties tw_dropin_common)
target_sources(test_products PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks/fit/fit.cpp)
target_include_directories(test_products PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
