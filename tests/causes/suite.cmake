neartie_add_tests(causes)
add_dependencies(causes_tests neartie-lab neartie)
