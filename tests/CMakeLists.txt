find_package(GTest CONFIG REQUIRED)

mxviz_share_headers(mxviz_test_headers ${MXVIZ_COMMON_HEADERS} <gtest/gtest.h>)
target_link_libraries(mxviz_test_headers PRIVATE GTest::gtest)

# unit/<module>/*.cpp is the program <module>_test. It may use any module, but api_test links the shared library,
# as a user does.
get_property(modules GLOBAL PROPERTY MXVIZ_MODULES)
list(TRANSFORM modules PREPEND mxviz_ OUTPUT_VARIABLE libraries)
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS unit/${module}/*.cpp)
  if(sources)
    add_executable(${module}_test ${sources})
    target_include_directories(${module}_test PRIVATE unit)
    if(module STREQUAL "api")
      target_link_libraries(${module}_test PRIVATE mxviz_options mxviz::mxviz GTest::gtest_main)
    else()
      target_link_libraries(${module}_test PRIVATE mxviz_options ${libraries} GTest::gtest_main)
    endif()
    target_precompile_headers(${module}_test REUSE_FROM mxviz_test_headers)
    set_target_properties(${module}_test PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    add_test(NAME ${module} COMMAND ${module}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

# A program that draws a PNG or a PDF looks for the plug-in beside itself.
file(CREATE_LINK ../${MXVIZ_PLUGIN_FOLDER} ${CMAKE_CURRENT_BINARY_DIR}/${MXVIZ_PLUGIN_FOLDER} SYMBOLIC)

# For operators/test_kernels.py, which looks for it beside the program.
add_executable(evaluate_onnx operators/evaluate.cpp)
target_link_libraries(evaluate_onnx PRIVATE mxviz_options mxviz_onnx_import)
set_target_properties(evaluate_onnx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(fuzz)
