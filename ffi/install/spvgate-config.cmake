# Defines spvgate::static, and spvgate::shared where there is a shared library.
get_filename_component(_spvgate_lib "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
get_filename_component(_spvgate_include "${_spvgate_lib}/@INCLUDE_FROM_LIB@" ABSOLUTE)

function(_spvgate_import name kind file)
    if(NOT TARGET spvgate::${name} AND file)
        add_library(spvgate::${name} ${kind} IMPORTED)
        set_target_properties(spvgate::${name} PROPERTIES
            IMPORTED_LOCATION "${_spvgate_lib}/${file}" INTERFACE_INCLUDE_DIRECTORIES "${_spvgate_include}")
    endif()
endfunction()

_spvgate_import(static STATIC "@STATIC@")
_spvgate_import(shared SHARED "@SHARED@")
