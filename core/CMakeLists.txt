find_package(Boost REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
find_library(RE2_LIBRARY re2 REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)

# All of core, for the programs and the tests.
add_library(neartie_core INTERFACE)

# Makes a library of a folder. It may include only its own headers, and those of the folders that it USES, directly or
# through another. A folder can only use those above it in this file, so there can be no cycle. A folder is FAST if
# it works through every token of a recording.
function(core_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FAST" "" "USES;LIBRARIES")
  set(target neartie_${folder})
  set(visible ${folder})
  foreach(used IN LISTS arg_USES)
    get_target_property(theirs neartie_${used} VISIBLE_FOLDERS)
    list(APPEND visible ${theirs})
  endforeach()
  neartie_check_includes(${folder} ${visible})

  add_library(${target})
  neartie_configure(${target})
  neartie_add_folders(${target} ${folder})
  neartie_precompile(${target} core)
  if(NOT arg_FAST)
    target_compile_options(${target} PRIVATE ${NEARTIE_LIGHT_OPTIMISATION})
  endif()
  set_target_properties(${target} PROPERTIES VISIBLE_FOLDERS "${visible}")
  list(TRANSFORM arg_USES PREPEND neartie_)
  target_include_directories(${target} PUBLIC .)
  target_link_libraries(${target} PUBLIC ${arg_USES} fmt::fmt Threads::Threads
                        PRIVATE nlohmann_json::nlohmann_json ${arg_LIBRARIES})
  target_link_libraries(neartie_core INTERFACE ${target})
endfunction()

core_folder(base FAST LIBRARIES OpenSSL::Crypto ${RE2_LIBRARY} PkgConfig::utf8proc PkgConfig::zip)
target_compile_definitions(neartie_base PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
core_folder(stats FAST USES base LIBRARIES Boost::headers)
core_folder(evidence FAST USES base)
core_folder(model USES evidence)
core_folder(store FAST USES model LIBRARIES SQLite::SQLite3 tomlplusplus::tomlplusplus PkgConfig::zstd ${CSV_LIBRARY})
core_folder(http USES base LIBRARIES CURL::libcurl)
core_folder(replies FAST USES evidence)
core_folder(engines USES model http replies)
core_folder(masking USES model replies)
core_folder(hosts USES masking http)
core_folder(capture USES masking http LIBRARIES Boost::headers CURL::libcurl)
core_folder(observation FAST USES model)
core_folder(probes USES observation stats)
core_folder(trace FAST USES model)
core_folder(analysis FAST USES probes engines trace)
core_folder(import USES analysis store hosts)
core_folder(runner USES import)
core_folder(search USES runner)
core_folder(wording USES search)
core_folder(report USES wording)
core_folder(bundle USES report)
core_folder(lessons USES report)

set(resource_root ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${resource_root} ${resource_root}/prompts/* ${resource_root}/report/*
     ${resource_root}/studies/*)
list(TRANSFORM embedded PREPEND ${resource_root}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded_resources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${resource_root} "-DFILES=${embedded}" -DOUTPUT=embedded_resources.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  VERBATIM)
target_sources(neartie_base PRIVATE embedded_resources.cpp)
file(CONFIGURE OUTPUT version.cpp CONTENT "namespace neartie {\nextern const char* const Version = \"${PROJECT_VERSION}\";\n}\n")
target_sources(neartie_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)

# `verify` must know whether this very code made a bundle, and a version number does not change with every sentence.
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS *.cpp *.h ${resource_root}/report/*)
add_custom_command(
  OUTPUT source_hash.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${hashed}" -DOUTPUT=source_hash.cpp -P ${PROJECT_SOURCE_DIR}/cmake/HashSources.cmake
  DEPENDS ${hashed} ${PROJECT_SOURCE_DIR}/cmake/HashSources.cmake
  VERBATIM)
target_sources(neartie_bundle PRIVATE source_hash.cpp)
set_source_files_properties(source_hash.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
