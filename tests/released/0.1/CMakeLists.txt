cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES CXX)

find_package(mxviz 0.1 REQUIRED)

add_executable(program program.cpp)
target_link_libraries(program PRIVATE mxviz::mxviz)
