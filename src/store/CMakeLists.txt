tw_layer(store LINKS tw_system tw_device SQLite::SQLite3)
