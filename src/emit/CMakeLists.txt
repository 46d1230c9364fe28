tw_layer(emit LINKS tw_tune)

# A built library is the run time's own sources over the tables in `project`. Its client checks with `measure`.
set(shipped include/*.h include/*.hpp kernels/*.h kernels/*.cl kernels/*.cu kernels/*.cuh cmake/Embed.cmake
            cmake/Layers.cmake src/emit/project/* src/store/catalog.hpp src/store/distance.cpp src/store/stock.cpp)
foreach(layer problem device families runtime measure)
  list(APPEND shipped src/${layer}/*.hpp src/${layer}/*.cpp src/${layer}/*.map)
endforeach()
tw_embed(tw_emit project_files ${PROJECT_SOURCE_DIR} ${shipped})
