# Run by tw_served_names: writes a TW_SERVED(name) into OUTPUT for each C function that OBJECTS define, sorted.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T ${PREFIX}[A-Za-z0-9][A-Za-z0-9_]*" names "${symbols}")
list(TRANSFORM names REPLACE " T (.*)" "TW_SERVED(\\1)\n")
list(SORT names)
list(JOIN names "" text)
file(WRITE ${OUTPUT} "${text}")
