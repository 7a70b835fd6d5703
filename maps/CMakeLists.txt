pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_library(yard_maps STATIC
  base/array.c base/hash.c base/index.c
  cache/cache.c cache/derive.c cache/parts.c
  fields/cache.c fields/exact.c fields/field.c fields/goals.c fields/headings.c fields/relief.c
  fields/sheet.c fields/stranded.c
  ground/ground.c ground/outline.c ground/regions.c
  hierarchy/climb.c hierarchy/cluster.c hierarchy/leaf.c hierarchy/portals.c
  hierarchy/unpack.c
  kernels/avx2.c kernels/marks.c kernels/portable.c
  search/astar.c search/fast.c search/flood.c search/matrix.c search/path.c search/plot.c
  search/price.c search/reach.c search/searcher.c search/straighten.c search/tide.c
  world/archive.c world/shape.c world/snapshot.c world/terrain.c)
target_link_libraries(yard_maps PUBLIC Threads::Threads m PRIVATE PkgConfig::XXHASH)
pathyard_strict(yard_maps)

add_subdirectory(formats)
