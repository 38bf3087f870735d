# With Rust and LLVM's development files, and no Ferrite installed:
#   cmake -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Release
#   cmake --build build && build/routes
cmake_minimum_required(VERSION 3.20)
project(routes C)

set(FERRITE_REPOSITORY "${PROJECT_SOURCE_DIR}/../.." CACHE STRING "Ferrite's git URL")
set(FERRITE_COMMIT main CACHE STRING "The commit, tag or branch to build")

include(FetchContent)
FetchContent_Declare(Ferrite GIT_REPOSITORY "${FERRITE_REPOSITORY}" GIT_TAG "${FERRITE_COMMIT}")
FetchContent_MakeAvailable(Ferrite)

add_executable(routes routes.c)
target_link_libraries(routes PRIVATE Ferrite::Ferrite)
target_compile_options(routes PRIVATE -Rpass=ferrite)
