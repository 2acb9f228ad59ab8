# The tracers only read and write the files that docs/trace.md and docs/map.md describe.
neartie_add_preloaded(neartie-tracer ${CMAKE_CURRENT_SOURCE_DIR})
add_dependencies(neartie_runner neartie-tracer)
target_link_libraries(neartie-tracer PRIVATE nlohmann_json::nlohmann_json)

# The plugin for vLLM, as a folder to put on PYTHONPATH. A .dist-info folder is all that Python needs to find it.
set(plugin ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/neartie-tracer-python)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} neartie_tracer/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${plugin}/${module} COPYONLY)
endforeach()
file(CONFIGURE OUTPUT ${plugin}/neartie_tracer-1.dist-info/METADATA
     CONTENT "Metadata-Version: 2.1\nName: neartie-tracer\nVersion: 1\n")
file(CONFIGURE OUTPUT ${plugin}/neartie_tracer-1.dist-info/entry_points.txt
     CONTENT "[vllm.general_plugins]\nneartie_tracer = neartie_tracer.vllm_plugin:register\n")
