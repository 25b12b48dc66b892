cmake_minimum_required(VERSION 3.20)
project(circles LANGUAGES C)

find_package(lockstep 0.1 REQUIRED)

add_executable(circles circles.c)
target_link_libraries(circles PRIVATE lockstep::lockstep)

add_executable(circles_static circles.c)
target_link_libraries(circles_static PRIVATE lockstep::static)
