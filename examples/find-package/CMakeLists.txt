# With Ferrite installed:
#   cmake -B build -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=Release
#   cmake --build build && build/walks
cmake_minimum_required(VERSION 3.20)
project(walks CXX)

find_package(Ferrite REQUIRED)

add_executable(walks walks.cpp)
target_link_libraries(walks PRIVATE Ferrite::Ferrite)
target_compile_options(walks PRIVATE -Rpass=ferrite)
ferrite_options(walks -ferrite-profile)
