find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Concurrent PrintSupport Svg GLOBAL)
find_package(QCustomPlotQt6 REQUIRED)

add_library(neartie_ui STATIC)
neartie_configure(neartie_ui)
neartie_add_folders(neartie_ui kit models views plots setup running pages lessons shell)
qt_add_resources(neartie_ui lessons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/lessons/llama-slots.neartie)
set_target_properties(neartie_ui PROPERTIES AUTOMOC ON)
target_include_directories(neartie_ui PUBLIC .)
target_link_libraries(neartie_ui PUBLIC neartie_core Qt6::Widgets PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Concurrent
                      Qt6::PrintSupport Qt6::Svg)
