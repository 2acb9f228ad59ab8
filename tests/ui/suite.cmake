if(NOT NEARTIE_GUI)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Test)
neartie_add_tests(ui)
target_link_libraries(ui_tests PRIVATE neartie_ui Qt6::Test)
add_dependencies(ui_tests neartie-gui)
