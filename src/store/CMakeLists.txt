tw_layer(store LINKS tw_device SQLite::SQLite3)
