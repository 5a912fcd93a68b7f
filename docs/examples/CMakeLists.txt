cmake_minimum_required(VERSION 3.10)
project(symdim_examples C CXX)

find_package(symdim 0.1 REQUIRED)

add_executable(toy_ir toy_ir.c)
target_link_libraries(toy_ir symdim::symdim)

add_executable(model_shapes model_shapes.cpp)
target_link_libraries(model_shapes symdim::static)
