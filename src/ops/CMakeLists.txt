# Each part of an operation's folder joins the layer that needs it, so the run-time library links no check and no
# peer. Its kernels are embedded with the others, in tw_device.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources INCLUDE REGEX "/ops/[^/]+/families/")
target_sources(tw_plan PRIVATE ${sources} families.cpp)
# An object of its own, so that a test may bring another list.
set_source_files_properties(families.cpp TARGET_DIRECTORY tw_plan PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS operations.cpp */operation.cpp)
target_sources(tw_problem PRIVATE ${sources})

file(GLOB sources CONFIGURE_DEPENDS examples.cpp */example.cpp */judge.cpp)
target_sources(tw_runtime PRIVATE ${sources})

file(GLOB sources CONFIGURE_DEPENDS checks.cpp peers.cpp */check*.cpp */peers/*.cpp)
target_sources(tw_measure PRIVATE ${sources})
