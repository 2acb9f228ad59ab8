# For code that mostly waits for a server or a user. It compiles a third faster than under -O2.
set(NEARTIE_LIGHT_OPTIMISATION $<$<CONFIG:Release>:-O1>)

# Settings that every target of the project shares.
function(neartie_configure target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                         # GCC 12 warns falsely inside std::string and std::optional when it optimises.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  if(NEARTIE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NEARTIE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${NEARTIE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${NEARTIE_SANITIZE})
  endif()
endfunction()

# Adds every source in the given folders to a target. In a unity build each folder is one translation unit, so that
# heavy library headers are compiled and linted once a folder. File-local names must therefore be unique in a folder.
function(neartie_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Stops the build if a file of `folder` includes a header from any folder but the ones that follow.
function(neartie_check_includes folder)
  file(GLOB sources ${folder}/*.cpp ${folder}/*.h)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "^#include \"[a-z_]+/")
    list(TRANSFORM lines REPLACE "^#include \"([a-z_]+)/.*" "\\1")
    list(REMOVE_ITEM lines ${ARGN})
    if(lines)
      message(SEND_ERROR "${source} includes from ${lines}, which its folder does not use. See docs/architecture.md.")
    endif()
  endforeach()
endfunction()

# With NEARTIE_PCH, precompiles cmake/pch/GROUP.h, once for all the targets of that group. A precompiled header is
# valid only under the flags that made it, so the further arguments are the libraries that the whole group links.
function(neartie_precompile target group)
  if(NOT NEARTIE_PCH)
    return()
  endif()
  set(owner neartie_pch_${group})
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT ${owner}.cpp CONTENT "")
    add_library(${owner} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${owner}.cpp)
    neartie_configure(${owner})
    get_target_property(independent ${target} POSITION_INDEPENDENT_CODE)
    set_target_properties(${owner} PROPERTIES POSITION_INDEPENDENT_CODE ${independent})
    target_link_libraries(${owner} PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${ARGN})
    target_precompile_headers(${owner} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/pch/${group}.h)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()

# Makes NAME.so, to be preloaded into a server, from the sources of a folder. It shows the server only what the folder's
# exports.map lists.
function(neartie_add_preloaded name folder)
  set(NEARTIE_SANITIZE "")
  add_library(${name} MODULE)
  neartie_configure(${name})
  neartie_add_folders(${name} ${folder})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                                           LINK_DEPENDS ${folder}/exports.map)
  target_compile_options(${name} PRIVATE -O2)
  target_link_libraries(${name} PRIVATE neartie_preload)
  # The server may bring a newer C++ library than this machine's, and a preloaded one would take its place. So this has
  # a private copy.
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc
                      LINKER:--version-script=${folder}/exports.map)
endfunction()
