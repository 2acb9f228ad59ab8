neartie_add_tests(lab)
target_link_libraries(lab_tests PRIVATE neartie_lab_engine)
add_dependencies(lab_tests neartie-lab)
