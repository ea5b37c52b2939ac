cmake_minimum_required(VERSION 3.22)
project(mxviz_sample LANGUAGES CXX)

find_package(mxviz 0.1 REQUIRED)

add_executable(convert convert.cpp)
target_link_libraries(convert PRIVATE mxviz::mxviz)
