# find_package(Ferrite) gives the target Ferrite::Ferrite, and the plugin's path in Ferrite_PLUGIN.

include("${CMAKE_CURRENT_LIST_DIR}/FerriteTarget.cmake")

_ferrite_find_host(_ferrite_compiler _ferrite_llvm)
get_filename_component(Ferrite_PLUGIN
  "${CMAKE_CURRENT_LIST_DIR}/../../libferrite-${_ferrite_llvm}.so" ABSOLUTE)

if(NOT _ferrite_llvm)
  set(Ferrite_FOUND FALSE)
  set(Ferrite_NOT_FOUND_MESSAGE "${_ferrite_no_host}")
elseif(NOT EXISTS "${Ferrite_PLUGIN}")
  set(Ferrite_FOUND FALSE)
  set(Ferrite_NOT_FOUND_MESSAGE
    "${_ferrite_compiler} is of LLVM ${_ferrite_llvm}, but ${Ferrite_PLUGIN} is not installed.")
elseif(NOT TARGET Ferrite::Ferrite)
  add_library(Ferrite::Ferrite INTERFACE IMPORTED)
  _ferrite_add_flags(Ferrite::Ferrite "${Ferrite_PLUGIN}" "${Ferrite_PLUGIN}")
  # A package's files keep the time of its build, which may be before this configuration. So each
  # build also looks for a change in the name of a file that holds the plugin's hash.
  get_filename_component(_ferrite_libraries "${Ferrite_PLUGIN}" DIRECTORY)
  file(GLOB _ferrite_builds CONFIGURE_DEPENDS
    "${_ferrite_libraries}/cmake/Ferrite-${_ferrite_llvm}/build-*")
endif()
