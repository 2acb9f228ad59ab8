add_executable(fake_engine ${CMAKE_CURRENT_LIST_DIR}/main.cpp)
neartie_configure(fake_engine)
target_link_libraries(fake_engine PRIVATE neartie_test_support)
