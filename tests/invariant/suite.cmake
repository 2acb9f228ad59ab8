if(NOT TARGET neartie_operators)
  return()
endif()
# These need nothing of the core, so they are quick to build under the sanitizers too.
add_executable(invariant_tests)
neartie_configure(invariant_tests)
neartie_add_folders(invariant_tests ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(invariant_tests PRIVATE neartie_operators$<$<BOOL:${NEARTIE_SANITIZE}>:_sanitized> GTest::gtest_main)
gtest_discover_tests(invariant_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS invariant)
