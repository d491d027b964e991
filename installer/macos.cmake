# Compiles for macOS on Apple's processors, with zig's Clang and its copy of the system's headers. The environment's
# VERNIER_MACOS is a folder with zig and the other libraries. Those are Linux's, so nothing can be linked.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER $ENV{VERNIER_MACOS}/bin/zig c++ -target aarch64-macos.14.0)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_PREFIX_PATH $ENV{VERNIER_MACOS})
set(CMAKE_INSTALL_NAME_TOOL false)
set(ENV{PKG_CONFIG_LIBDIR} $ENV{VERNIER_MACOS}/lib/pkgconfig)
# zig brings its own libc++, but a Mac has the system's. This refuses what that of the target's release lacks.
set(CMAKE_CXX_FLAGS_INIT "-Wno-macro-redefined -D_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS=1")
