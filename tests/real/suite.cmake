# A real server's timing suffers beside other tests.
neartie_add_tests(real RUN_SERIAL ON TIMEOUT 900)
