# These take longest, so they go first. Each llama-server has one thread, which leaves a core for another test.
neartie_add_tests(real COST 100 TIMEOUT 900)
