# Preloaded after the fronts, it serves the programs that look a routine up by its name.
get_property(entry_points GLOBAL PROPERTY TW_ENTRY_POINTS)
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(tilewright_dlsym MODULE stubs.S ${sources} ../front/engine.cpp ../front/objects.cpp)
tw_served_names(tilewright_dlsym "${entry_points}")
target_include_directories(tilewright_dlsym PRIVATE ..)
target_compile_definitions(tilewright_dlsym PRIVATE _GNU_SOURCE)
# A sanitizer calls dlsym as it starts, before it can serve instrumented code, or a loop that has become `strlen`.
target_compile_options(tilewright_dlsym PRIVATE -fno-exceptions -U_GLIBCXX_ASSERTIONS -fno-sanitize=all -fno-builtin)
target_link_libraries(tilewright_dlsym PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tilewright_dlsym PRIVATE LINKER:--as-needed,--no-undefined,-z,nodelete,-z,now
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(tilewright_blas tilewright_dlsym)
install(TARGETS tilewright_dlsym LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
