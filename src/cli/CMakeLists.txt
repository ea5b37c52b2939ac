mxviz_module(USES api LINKS CLI11::CLI11)

add_executable(mxviz main.cpp)
target_link_libraries(mxviz PRIVATE mxviz_options mxviz_cli)
set_target_properties(mxviz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                       BUILD_RPATH ${PROJECT_BINARY_DIR}/${MXVIZ_PLUGIN_FOLDER})
install(TARGETS mxviz)

configure_file(version.h.in generated/cli/version.h @ONLY)
target_include_directories(mxviz_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# mxviz_install_output(PATH ARGUMENT...): installs what `mxviz ARGUMENT...` prints, under the data folder.
function(mxviz_install_output path)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  add_custom_command(OUTPUT ${name} COMMAND mxviz ${ARGN} > ${name} DEPENDS mxviz)
  add_custom_target(printed_${name} ALL DEPENDS ${name})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endfunction()

mxviz_install_output(man/man1/mxviz.1 manual)
mxviz_install_output(bash-completion/completions/mxviz.bash completions bash)
mxviz_install_output(zsh/site-functions/_mxviz completions zsh)
mxviz_install_output(fish/vendor_completions.d/mxviz.fish completions fish)
