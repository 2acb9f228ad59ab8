neartie_add_tests(pinned)

function(has_jsonschema result python)
  execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(NEARTIE_PYTHON python3 VALIDATOR has_jsonschema REQUIRED)
add_test(NAME Schema.DescribesEveryKeyOfTheFindings
         COMMAND ${NEARTIE_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/check_schema.py $<TARGET_FILE:neartie> ${PROJECT_SOURCE_DIR})
set_tests_properties(Schema.DescribesEveryKeyOfTheFindings PROPERTIES LABELS pinned)
