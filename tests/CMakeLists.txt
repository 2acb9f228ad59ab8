find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

# Tests and benchmarks spend their time in the product, and optimising them would double the build.
add_compile_options(-O0)

# A GoogleTest program made of one folder. Further arguments are properties of its tests.
function(neartie_add_tests folder)
  set(target ${folder}_tests)
  add_executable(${target})
  neartie_configure(${target})
  neartie_add_folders(${target} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  neartie_precompile(${target} tests GTest::gmock)
  target_link_libraries(${target} PRIVATE neartie_test_support GTest::gmock GTest::gtest_main rapidcheck)
  # Masking keeps a key in the user's state folder, which tests must leave alone.
  set(properties TIMEOUT 300 ENVIRONMENT_MODIFICATION XDG_STATE_HOME=set:${CMAKE_BINARY_DIR}/state ${ARGN})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_FILTER -Long* PROPERTIES LABELS ${folder} ${properties})
  # A suite whose name begins with "Long" takes minutes, so CI leaves it out.
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST TEST_FILTER Long* PROPERTIES LABELS ${folder}-long ${properties})
endfunction()

add_library(neartie_test_support STATIC)
neartie_configure(neartie_test_support)
neartie_add_folders(neartie_test_support support)
target_include_directories(neartie_test_support PUBLIC .)
target_compile_definitions(neartie_test_support PRIVATE NEARTIE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(neartie_test_support PUBLIC neartie_core nlohmann_json::nlohmann_json PRIVATE PkgConfig::httplib)

file(GLOB suites CONFIGURE_DEPENDS */suite.cmake)
foreach(suite IN LISTS suites)
  include(${suite})
endforeach()
