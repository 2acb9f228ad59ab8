if(NOT NEARTIE_GUI)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
neartie_add_tests(ui)
# Qt requires -fPIC, and the header of the other tests is precompiled without it.
neartie_precompile(ui_tests ui_tests GTest::gmock Qt6::Widgets)
target_link_libraries(ui_tests PRIVATE neartie_ui Qt6::Test)
add_dependencies(ui_tests neartie-gui fake_engine)
