neartie_add_tests(survive)
add_dependencies(survive_tests neartie neartie-lab fake_engine)
target_link_libraries(survive_tests PRIVATE PkgConfig::httplib)
