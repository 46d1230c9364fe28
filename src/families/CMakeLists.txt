tw_layer(families FOLDERS level3 portable cuda opencl cpu LINKS tw_device)
# An object of its own, so that a program may bring another list.
set_source_files_properties(registry.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
