neartie_add_tests(bundle)
add_dependencies(bundle_tests neartie neartie-lab fake_engine)
