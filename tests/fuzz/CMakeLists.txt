set(PATHYARD_FUZZ_RUNS 30000 CACHE STRING "Inputs that each fuzz test tries")

foreach(name IN ITEMS job edit checkpoint map settings)
  add_executable(fuzz_${name} fuzz_${name}.c)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE yard_engine yard_formats yard_config yard_queue
                                             PkgConfig::ZSTD)
  # New inputs go to the first folder, in the build tree.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus_${name})
  add_test(NAME fuzz_${name}
           COMMAND fuzz_${name} -seed=1 -runs=${PATHYARD_FUZZ_RUNS} -max_len=4096
                   -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict
                   corpus_${name} ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
endforeach()
