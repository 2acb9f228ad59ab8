neartie_add_tests(traffic)
target_link_libraries(traffic_tests PRIVATE PkgConfig::httplib)
add_dependencies(traffic_tests neartie-lab neartie)
