neartie_add_tests(cli)
add_dependencies(cli_tests neartie fake_engine)
