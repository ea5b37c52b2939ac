# With MXVIZ_FUZZ these are libFuzzer programs. Otherwise they replay inputs/, which has what once showed a fault.
add_library(fuzz_entry OBJECT entry.cpp $<$<NOT:$<BOOL:${MXVIZ_FUZZ}>>:replay.cpp>)
target_link_libraries(fuzz_entry PUBLIC mxviz_options)
target_link_options(fuzz_entry INTERFACE $<$<BOOL:${MXVIZ_FUZZ}>:-fsanitize=fuzzer>)

set(attributes_libraries ${libraries})
set(onnx_libraries mxviz_diff mxviz_onnx_import)
set(style_libraries mxviz_scene)
set(symbol_libraries ${libraries})
set(weights_libraries mxviz_weights)

add_custom_target(fuzzers)
foreach(target attributes onnx style symbol weights)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_entry ${${target}_libraries})
  target_precompile_headers(fuzz_${target} REUSE_FROM mxviz_headers)
  add_dependencies(fuzzers fuzz_${target})
  add_test(NAME fuzz_${target} COMMAND fuzz_${target} ${CMAKE_CURRENT_SOURCE_DIR}/inputs/${target})
endforeach()
