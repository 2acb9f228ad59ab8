neartie_add_tests(files)
add_dependencies(files_tests neartie neartie-lab)
target_link_libraries(files_tests PRIVATE PkgConfig::httplib)
