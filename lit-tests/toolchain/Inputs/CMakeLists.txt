cmake_minimum_required(VERSION 3.16)
project(user C CXX)
find_package(kerf ${WANTED} REQUIRED)

add_executable(in_c whole.c)
target_link_libraries(in_c PRIVATE kerf::kerf)

add_executable(in_cpp whole.cpp)
target_link_libraries(in_cpp PRIVATE kerf::kerf)

add_executable(across_files plans.c stages.c)
target_link_libraries(across_files PRIVATE kerf::lto)
