get_property(entry_points GLOBAL PROPERTY TW_ENTRY_POINTS)
tw_private_library(tilewright_engine LINKS ${entry_points})
tw_served_names(tilewright_engine "${entry_points}")
