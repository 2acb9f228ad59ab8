# The way into an unmodified server's ggml, for the libraries that are preloaded into one. They link nothing of core.
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash)
# A sanitizer's runtime cannot be preloaded into a program that was built without it.
set(NEARTIE_SANITIZE "")
add_library(neartie_preload STATIC)
neartie_configure(neartie_preload)
neartie_add_folders(neartie_preload .)
set_target_properties(neartie_preload PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(neartie_preload PRIVATE -O2)
target_include_directories(neartie_preload PUBLIC .. PRIVATE ${xxhash_INCLUDE_DIRS})
target_link_libraries(neartie_preload PUBLIC ${CMAKE_DL_LIBS})
