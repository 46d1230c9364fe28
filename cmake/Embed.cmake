# Run by tw_embed: writes FILES, found under ROOT, into OUTPUT as raw string literals.
set(table "")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  string(APPEND table "{\"${name}\", R\"tw_embedded(${text})tw_embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/embedded.hpp\"
namespace tw {
const EmbeddedFiles& ${FUNCTION}() {
  static const auto* const files = new EmbeddedFiles{\n${table}};
  return *files;
}
}\n")
