mxviz_module(USES layout views model onnx_io report LINKS CLI11::CLI11)

add_executable(mxviz main.cpp)
target_link_libraries(mxviz PRIVATE mxviz_options mxviz_cli)
set_target_properties(mxviz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS mxviz)
