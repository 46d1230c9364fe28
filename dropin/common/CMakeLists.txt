tw_layer(dropin_common LINKS tw_runtime)
target_include_directories(tw_dropin_common PUBLIC ..)
