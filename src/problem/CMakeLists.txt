tw_layer(problem LINKS fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(tw_problem PUBLIC TILEWRIGHT_VERSION="${PROJECT_VERSION}")
