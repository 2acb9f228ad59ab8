# Usage: cmake "-DFILES=a;b" -DOUTPUT=file.cpp -P HashSources.cmake
# Defines neartie::SourceHash, which changes whenever one of the files does.
set(hashes "")
foreach(file IN LISTS FILES)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "namespace neartie {\nextern const char* const SourceHash = \"${hash}\";\n}\n")
