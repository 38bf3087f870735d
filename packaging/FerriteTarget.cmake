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
# gfortran, get no flag.
function(_ferrite_add_flag target plugin)
  set(hosts
    "$<COMPILE_LANG_AND_ID:C,Clang>"
    "$<COMPILE_LANG_AND_ID:CXX,Clang>"
    "$<COMPILE_LANG_AND_ID:Fortran,LLVMFlang>")
  list(JOIN hosts "," hosts)
  set_property(TARGET ${target}
    PROPERTY INTERFACE_COMPILE_OPTIONS "$<$<OR:${hosts}>:-fpass-plugin=${plugin}>")
endfunction()

set(_ferrite_no_host "Ferrite needs clang or flang of LLVM 22 or 19. Choose one, for example with \
-DCMAKE_C_COMPILER=clang-22, in a new build folder.")
