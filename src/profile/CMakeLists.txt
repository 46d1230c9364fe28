tw_layer(profile LINKS tw_device tw_shapes tw_system)

find_path(TILEWRIGHT_LEVEL_ZERO_INCLUDE level_zero/layers/zel_tracing_register_cb.h)
if(TILEWRIGHT_LEVEL_ZERO_INCLUDE)
  target_include_directories(tw_profile SYSTEM PRIVATE ${TILEWRIGHT_LEVEL_ZERO_INCLUDE})
  target_compile_definitions(tw_profile PRIVATE TILEWRIGHT_WITH_LEVEL_ZERO)
else()
  message(NOTICE "No Level Zero headers (libze-dev): the profiler will not see Level Zero.")
endif()

add_subdirectory(collect)
