cmake_minimum_required(VERSION 3.20)
project(camera LANGUAGES C)

find_package(lockstep 0.1 REQUIRED)
lockstep_add_solver(p3p SYSTEM p3p.poly)

add_executable(camera camera.c)
target_link_libraries(camera PRIVATE p3p)
