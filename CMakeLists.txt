# For FetchContent and add_subdirectory: builds the plugin with cargo, for the parent's compiler.
cmake_minimum_required(VERSION 3.20)
project(Ferrite NONE)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  message(FATAL_ERROR "This file is for use from another project. To build Ferrite itself, run make.")
endif()

include(packaging/FerriteTarget.cmake)
_ferrite_find_host(compiler llvm)
if(NOT llvm MATCHES "^(19|20|21|22)$")
  message(FATAL_ERROR "${_ferrite_no_host}")
endif()

file(REAL_PATH "${compiler}" compiler)
cmake_path(GET compiler PARENT_PATH compiler_folder)
find_program(FERRITE_LLVM_CONFIG NAMES llvm-config-${llvm} llvm-config NAMES_PER_DIR
  HINTS "${compiler_folder}" REQUIRED DOC "The llvm-config of the compiler's LLVM")
find_program(FERRITE_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" REQUIRED DOC "Rust's cargo")

set(plugin "${PROJECT_BINARY_DIR}/target/release/libferrite.so")
set(identity "${PROJECT_BINARY_DIR}/target/release/libferrite.rsp")
add_custom_target(ferrite-plugin
  COMMAND "${CMAKE_COMMAND}" -E env "LLVM_CONFIG=${FERRITE_LLVM_CONFIG}"
    "${FERRITE_CARGO}" build --release --locked --target-dir "${PROJECT_BINARY_DIR}/target"
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/identify" "${plugin}" "${identity}"
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/wrap-linker" ${llvm} "${plugin}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${plugin}" "${identity}"
  COMMENT "Building Ferrite for LLVM ${llvm}"
  USES_TERMINAL VERBATIM)

# An imported target need not be exported along with the targets that link it.
add_library(Ferrite::Ferrite INTERFACE IMPORTED GLOBAL)
add_dependencies(Ferrite::Ferrite ferrite-plugin)
file(GLOB_RECURSE sources build/*.rs src/*.rs cpp-shim/*.cpp cpp-shim/*.h runtime/*.c runtime/*.h)
list(APPEND sources "${PROJECT_SOURCE_DIR}/Cargo.lock")
_ferrite_add_flags(Ferrite::Ferrite "${plugin}" ${sources})
set(Ferrite_PLUGIN "${plugin}" CACHE INTERNAL "The path of the plugin")
