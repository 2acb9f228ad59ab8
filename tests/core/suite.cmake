neartie_add_tests(core ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
add_dependencies(core_tests fake_engine)
