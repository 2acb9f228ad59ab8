# Settings that every target of the project shares.
function(neartie_configure target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                         # GCC 12 warns falsely inside std::string and std::optional when it optimises.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  if(NEARTIE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NEARTIE_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${NEARTIE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PRIVATE -fsanitize=${NEARTIE_SANITIZE})
  endif()
endfunction()

# Adds every source in the given folders to a target. In a unity build each folder is one translation unit, so that
# heavy library headers are compiled and linted once a folder. File-local names must therefore be unique in a folder.
function(neartie_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    string(MAKE_C_IDENTIFIER ${folder} group)
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
