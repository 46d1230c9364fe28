file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tilewright_cli ${sources})
set_target_properties(tilewright_cli PROPERTIES OUTPUT_NAME tilewright)
target_link_libraries(tilewright_cli PRIVATE tw_tune tw_bench CLI11::CLI11)
