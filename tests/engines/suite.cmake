neartie_add_tests(engines)
find_package(OpenSSL REQUIRED)
target_link_libraries(engines_tests PRIVATE PkgConfig::httplib OpenSSL::SSL)
add_dependencies(engines_tests neartie-guardian)
