# It is copied to other machines, whose libraries are unknown. So it is static, and compiles for itself the few files of
# the core that it needs, which no sanitizer instruments.
set(NEARTIE_SANITIZE "")
add_executable(neartie-agent)
neartie_configure(neartie-agent)
target_compile_options(neartie-agent PRIVATE ${NEARTIE_LIGHT_OPTIMISATION})
neartie_add_folders(neartie-agent .)

set(base files sha256 text)
set(model command_line)
set(masking harmless)
set(hosts agent_link file_hashes fresh_files gguf_facts guardian_link launch_context preloading launch_facts line_splitter local_server
          machine_facts message_channel one_shot ports process_tree ssh)
foreach(folder IN ITEMS base model masking hosts)
  list(TRANSFORM ${folder} REPLACE ".+" "${PROJECT_SOURCE_DIR}/core/${folder}/\\0.cpp")
  target_sources(neartie-agent PRIVATE ${${folder}})
  set_source_files_properties(${${folder}} PROPERTIES UNITY_GROUP shared_${folder})
endforeach()

target_include_directories(neartie-agent PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_compile_definitions(neartie-agent PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
target_link_libraries(neartie-agent PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json crypto utf8proc)
target_link_options(neartie-agent PRIVATE -static -s LINKER:--gc-sections)
add_dependencies(neartie_runner neartie-agent)
