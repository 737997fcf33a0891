cmake_minimum_required(VERSION 3.20)
project(replace_days LANGUAGES CXX)

find_package(stowline REQUIRED)

add_executable(replace_days replace_days.cpp)
target_link_libraries(replace_days PRIVATE stowline::stowline)
