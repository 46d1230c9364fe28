# Run by tw_embed: writes FILES, found under ROOT, into OUTPUT as raw string literals.
set(table "")
set(names "")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  if(STRIP)
    string(REGEX REPLACE ${STRIP} "" name ${name})
  endif()
  list(FIND names ${name} earlier)
  if(earlier GREATER -1)
    message(FATAL_ERROR "Two files would be embedded as ${name}")
  endif()
  list(APPEND names ${name})
  string(APPEND table "{\"${name}\", R\"tw_embedded(${text})tw_embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/embedded.hpp\"
namespace tw {
const EmbeddedFiles& ${FUNCTION}() {
  static const auto* const files = new EmbeddedFiles{\n${table}};
  return *files;
}
}\n")
