tw_layer(emit LINKS tw_tune)

# A built library is the run time's own sources over the tables in `project`. Its client checks with `measure`.
set(shipped include/*.h include/*.hpp kernels/*.h kernels/*.cl kernels/*.cu kernels/*.cuh cmake/Embed.cmake
            cmake/Layers.cmake src/emit/project/* src/store/catalog.hpp src/store/distance.cpp src/store/stock.cpp)
foreach(layer problem device plan ops runtime measure)
  list(APPEND shipped src/${layer}/*.hpp src/${layer}/*.cpp src/${layer}/*.map)
endforeach()
list(APPEND shipped src/ops/*.h src/ops/*.cl src/ops/*.cu src/ops/*.cuh)
tw_embed(tw_emit project_files ${PROJECT_SOURCE_DIR} ${shipped})

# So that a project needs no packages, it carries the three header-only libraries that the run time uses.
set(third_party ${CMAKE_CURRENT_BINARY_DIR}/third_party)
foreach(header fmt/format.h nlohmann/json.hpp xxhash.h)
  string(REGEX REPLACE "/.*" "" top ${header})
  string(MAKE_C_IDENTIFIER TILEWRIGHT_INCLUDE_${top} folder)
  find_path(${folder} ${header} REQUIRED)
  file(COPY ${${folder}}/${top} DESTINATION ${third_party} FOLLOW_SYMLINK_CHAIN)
endforeach()
tw_embed(tw_emit third_party_files ${third_party} *.h *.hpp)
