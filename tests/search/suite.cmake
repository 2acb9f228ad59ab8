neartie_add_tests(search)
add_dependencies(search_tests neartie-lab neartie)
