add_library(fuzz_readers OBJECT mutator.cpp readers.cpp samples.cpp)
target_link_libraries(fuzz_readers PUBLIC test_support PRIVATE PkgConfig::zip)
vernier_test_from(fuzz/mutations_test mutations_test.cpp fuzz_readers)
set_tests_properties(fuzz/mutations_test PROPERTIES LABELS engine)
if(VERNIER_FUZZ)
    # What the mutator does with an input says nothing of the reader.
    set_source_files_properties(mutator.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
    add_executable(fuzzer fuzzer.cpp)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
    add_library(fuzzer OBJECT fuzzer.cpp) # For the warnings and the linter.
endif()
target_link_libraries(fuzzer PRIVATE fuzz_readers)
