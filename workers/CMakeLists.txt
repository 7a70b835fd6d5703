pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

# With these options it needs no C++ library to run.
add_library(yard_rapid OBJECT protocol/rapid.cpp)
target_include_directories(yard_rapid SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR})
target_compile_features(yard_rapid PRIVATE cxx_std_17)
target_compile_options(yard_rapid PRIVATE -fno-exceptions -fno-rtti)

# Edits and jobs, with no Redis.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS protocol/*.c replica/*.c jobs/*.c engine/*.c)
add_library(yard_engine STATIC ${engine_sources} $<TARGET_OBJECTS:yard_rapid>)
target_link_libraries(yard_engine PUBLIC yard_maps PkgConfig::JANSSON PRIVATE PkgConfig::ZSTD)
pathyard_strict(yard_engine)

# The worker, which takes them from Redis.
if(NOT PATHYARD_ENGINE_ONLY)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM sources ${engine_sources})
  add_library(yard_workers STATIC ${sources})
  target_link_libraries(yard_workers PUBLIC yard_engine yard_queue)
  pathyard_strict(yard_workers)
endif()

pathyard_scalar_points(protocol/coordinates.c protocol/option_units.c protocol/text.c)
