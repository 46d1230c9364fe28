tw_layer(bench LINKS tw_measure tw_shapes tw_system)
tw_embed(tw_bench report_page_files ${CMAKE_CURRENT_SOURCE_DIR}/page *.html *.css *.js)
