# Code for one instruction set must export nothing outside its own namespace, or the linker could hand it to a
# processor that cannot run it. Run with -DNM=<nm> and -DLIBRARY=<the kernels' archive>.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND ${NM} --print-file-name --defined-only --extern-only ${LIBRARY}
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+ [TW] [^\n]+" functions "${listing}")
list(FILTER functions EXCLUDE REGEX "dispatch\\.cpp")
if(NOT functions)
    message(FATAL_ERROR "${LIBRARY} exports no kernels")
endif()
list(FILTER functions EXCLUDE REGEX "7vernier7kernels(6avx512|4avx2|4sse2|4neon)")
if(functions)
    message(FATAL_ERROR "shared between instruction sets: ${functions}")
endif()
