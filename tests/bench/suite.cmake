find_package(benchmark REQUIRED)

add_executable(neartie-bench)
neartie_configure(neartie-bench)
neartie_add_folders(neartie-bench ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(neartie-bench PRIVATE neartie_test_support benchmark::benchmark_main)
add_dependencies(neartie-bench neartie)
