# What find_package(Ferrite) and FetchContent share.

# Sets <compiler> to the project's first clang or flang, and <major> to its version. Both are empty
# if there is none.
function(_ferrite_find_host compiler major)
  set(${compiler} "" PARENT_SCOPE)
  set(${major} "" PARENT_SCOPE)
  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_ID MATCHES "^(Clang|LLVMFlang)$")
      string(REGEX MATCH "^[0-9]+" found "${CMAKE_${language}_COMPILER_VERSION}")
      set(${compiler} "${CMAKE_${language}_COMPILER}" PARENT_SCOPE)
      set(${major} "${found}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Makes the users of an interface library load the plugin. Sources for another compiler, such as
# gfortran, get no flag. scripts/identify explains the response file beside the plugin, and -B.
#
# Further arguments are the files that decide what the plugin does. CMake cannot make the objects of
# other targets depend on a file, but it rebuilds them when their flags change. So the flags hold a
# hash of those files.
function(_ferrite_add_flags target plugin)
  set(hashes "")
  foreach(input IN LISTS ARGN)
    file(SHA256 "${input}" hash)
    string(APPEND hashes "${hash}")
  endforeach()
  string(SHA256 hash "${hashes}")
  string(SUBSTRING "${hash}" 0 16 hash)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})

  string(REGEX REPLACE "\\.so$" ".rsp" identity "${plugin}")
  set(hosts
    "$<COMPILE_LANG_AND_ID:C,Clang>"
    "$<COMPILE_LANG_AND_ID:CXX,Clang>"
    "$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>")
  list(JOIN hosts "," hosts)
  foreach(flag "-fpass-plugin=${plugin}" "@${identity}" "-B/nonexistent/ferrite-${hash}")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<OR:${hosts}>:${flag}>")
  endforeach()

  # packaging/ld.lld.in explains this folder.
  string(REGEX REPLACE "\\.so$" "" linkers "${plugin}")
  string(REPLACE COMPILE_LANG LINK_LANG hosts "${hosts}")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_OPTIONS "$<$<OR:${hosts}>:-B${linkers}>")
endfunction()

# ferrite_options(<target> -ferrite-profile ...) gives options to the plugin, in a spelling that suits
# every step of the build.
function(ferrite_options target)
  _ferrite_find_host(compiler llvm)
  set(clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
  set(flang "$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>")
  # These hosts read their options before they load a pass plugin.
  if(llvm LESS 22)
    target_compile_options(${target} PRIVATE "$<${clang}:-fplugin=${Ferrite_PLUGIN}>"
      "$<${flang}:SHELL:-Xflang -load -Xflang \"${Ferrite_PLUGIN}\">")
  endif()
  foreach(option IN LISTS ARGN)
    if(NOT option MATCHES "^-ferrite-")
      message(FATAL_ERROR "ferrite_options: '${option}' does not start with -ferrite-")
    endif()
    string(REPLACE ">" "$<ANGLE-R>" option "${option}")
    target_compile_options(${target} PRIVATE
      "$<${clang}:SHELL:-Xclang -mllvm -Xclang \"${option}\">"
      "$<${flang}:SHELL:-Xflang -mllvm -Xflang \"${option}\">")
  endforeach()
endfunction()

set(_ferrite_no_host "Ferrite needs clang or flang of LLVM 19 to 22. Choose one, for example with \
-DCMAKE_C_COMPILER=clang-22, in a new build folder.")
