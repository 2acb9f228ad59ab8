find_package(CLI11 REQUIRED)

add_executable(neartie)
neartie_configure(neartie)
neartie_add_folders(neartie .)
# It only parses flags and prints, and optimising CLI11 takes longer than the rest of it.
target_compile_options(neartie PRIVATE -O0)
target_link_libraries(neartie PRIVATE neartie_core CLI11::CLI11 nlohmann_json::nlohmann_json)
