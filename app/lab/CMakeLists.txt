find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# In every preset the lab is fast, and rounds only where its source says so. Vectorising reorders no sum.
function(neartie_configure_lab target folder)
  neartie_configure(${target})
  neartie_add_folders(${target} ${folder})
  target_compile_options(${target} PRIVATE -O2 -ftree-vectorize -ffp-contract=off -fno-fast-math)
endfunction()

add_library(neartie_lab_engine STATIC)
neartie_configure_lab(neartie_lab_engine engine)
target_include_directories(neartie_lab_engine PUBLIC .. ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(neartie_lab_engine PUBLIC Threads::Threads)

add_custom_command(
  OUTPUT embedded_model.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/resources -DFILES=lab/model.bin -DOUTPUT=embedded_model.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  DEPENDS ${PROJECT_SOURCE_DIR}/resources/lab/model.bin ${PROJECT_SOURCE_DIR}/cmake/EmbedResources.cmake
  VERBATIM)
set_source_files_properties(embedded_model.cpp PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

# It does not link the core: what is measured should share no code with what measures it.
add_executable(neartie-lab embedded_model.cpp)
neartie_configure_lab(neartie-lab server)
target_compile_definitions(neartie-lab PRIVATE NEARTIE_VERSION="${PROJECT_VERSION}")
target_link_libraries(neartie-lab PRIVATE neartie_lab_engine nlohmann_json::nlohmann_json PkgConfig::httplib)

add_executable(neartie-lab-train)
neartie_configure_lab(neartie-lab-train trainer)
target_link_libraries(neartie-lab-train PRIVATE neartie_lab_engine)
