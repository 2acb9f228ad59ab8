# These take longest, so they go first. Each llama-server has one thread, which leaves a core for another test.
neartie_add_tests(real COST 100 TIMEOUT 900)
neartie_add_preloaded(planted-fault ${CMAKE_CURRENT_LIST_DIR}/planted_fault)
add_dependencies(real_tests planted-fault neartie)
