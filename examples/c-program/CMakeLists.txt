cmake_minimum_required(VERSION 3.16)
project(check C)

find_package(spvgate 0.1 REQUIRED)
add_executable(check check.c)
target_link_libraries(check PRIVATE spvgate::static) # or spvgate::shared
