find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Concurrent PrintSupport Svg GLOBAL)
find_package(QCustomPlotQt6 REQUIRED)

add_compile_options(${NEARTIE_LIGHT_OPTIMISATION})
add_library(neartie_ui)
neartie_configure(neartie_ui)
neartie_precompile(neartie_ui ui Qt6::Widgets)
# Each folder may include core, and the folders before it in this list. 
set(folders kit models views plots setup running bench pages lessons shell)
neartie_add_folders(neartie_ui ${folders})
get_target_property(visible neartie_bundle VISIBLE_FOLDERS)
list(APPEND visible capture lessons)
foreach(folder IN LISTS folders)
  list(APPEND visible ${folder})
  neartie_check_includes(${folder} ${visible})
endforeach()
qt_add_resources(neartie_ui lessons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/lessons/llama-server.neartie)
qt_add_resources(neartie_ui glossary PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${PROJECT_SOURCE_DIR}/docs/glossary.md)
set_target_properties(neartie_ui PROPERTIES AUTOMOC ON)
target_include_directories(neartie_ui PUBLIC .)
target_link_libraries(neartie_ui PUBLIC neartie_core Qt6::Widgets PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Concurrent
                      Qt6::PrintSupport Qt6::Svg)
