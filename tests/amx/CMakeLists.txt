# The AMX kernels as they are shipped, on a model of their instructions. The model answers for enable_amx().
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT APPLE)
    vernier_test_from(amx/amx_test amx_test.cpp vernier_kernels)
    target_sources(amx_test PRIVATE amx_model.cpp)
    target_link_options(amx_test PRIVATE LINKER:--wrap=_ZN7vernier10enable_amxEv)
endif()
