tw_layer(runtime LINKS tw_plan tw_store)

add_library(tilewright SHARED api/c_api.cpp)
add_library(Tilewright::tilewright ALIAS tilewright)
target_include_directories(tilewright PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tilewright PRIVATE tw_runtime)
set_target_properties(tilewright PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
set_target_properties(tilewright PROPERTIES LINK_DEPENDS ${exports})
# Drivers may call back into the library (to free a graph's scratch, say) after a dlclose, so it stays mapped.
target_link_options(tilewright PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
