if(NOT NEARTIE_GUI)
  return()
endif()

find_package(Qt6 REQUIRED COMPONENTS Core)
add_executable(neartie-gui main.cpp ${PROJECT_SOURCE_DIR}/resources/icons/icons.qrc)
set_target_properties(neartie-gui PROPERTIES AUTORCC ON)
neartie_configure(neartie-gui)
target_link_libraries(neartie-gui PRIVATE neartie_ui)
# The demo launches it.
add_dependencies(neartie-gui neartie-lab)
