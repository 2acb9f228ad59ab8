find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)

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

add_library(neartie_core STATIC embedded_resources.cpp)
neartie_configure(neartie_core)
neartie_add_folders(neartie_core base evidence study server http replies engines probes recording runner analysis isolate lessons report
                    bundle)
target_include_directories(neartie_core PUBLIC .)
target_compile_definitions(neartie_core PRIVATE NEARTIE_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  neartie_core
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE CURL::libcurl OpenSSL::Crypto SQLite::SQLite3 nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          PkgConfig::zstd PkgConfig::zip)
