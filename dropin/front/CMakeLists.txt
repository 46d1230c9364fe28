# What every front holds besides its stubs. Nothing here may call into the C++ library.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tw_front OBJECT ${sources})
target_include_directories(tw_front PUBLIC ..)
target_compile_options(tw_front PRIVATE -fno-exceptions -U_GLIBCXX_ASSERTIONS)
target_link_libraries(tw_front PUBLIC ${CMAKE_DL_LIBS})
