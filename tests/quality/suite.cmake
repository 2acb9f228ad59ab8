neartie_add_tests(quality)
add_dependencies(quality_tests neartie-lab neartie)
