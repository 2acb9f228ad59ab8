add_executable(server_puppet ${CMAKE_CURRENT_LIST_DIR}/puppet/main.cpp)
neartie_configure(server_puppet)
target_link_libraries(server_puppet PRIVATE neartie_core)

neartie_add_tests(server)
add_dependencies(server_tests server_puppet)
