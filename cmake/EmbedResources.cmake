# Writes OUTPUT, a source file that holds FILES (relative to ROOT), so that the programs need nothing beside them.
set(arrays "")
set(entries "")
set(index 0)
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND arrays "static const char file${index}[] = \"${escaped}\";\n")
  string(APPEND entries "{\"${name}\", {file${index}, ${size}}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/resources.h\"\n${arrays}"
     "const std::vector<neartie::Resource>& neartie::resources() {\n"
     "static const std::vector<Resource> all{\n${entries}};\nreturn all;\n}\n")
