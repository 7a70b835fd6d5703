pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_library(yard_maps STATIC
  archive/archive.c archive/features.c archive/stream.c
  base/array.c base/buckets.c base/hash.c base/index.c base/numbering.c
  cache/cache.c cache/derive.c cache/parts.c cache/tree.c cache/view.c
  fields/cache.c fields/exact.c fields/field.c fields/goals.c fields/headings.c fields/read.c
  fields/relief.c fields/sheet.c fields/shortcuts.c fields/stranded.c fields/wave.c
  ground/footing.c ground/ground.c ground/hops.c ground/outline.c ground/regions.c
  hierarchy/align.c hierarchy/atlas.c hierarchy/borders.c hierarchy/climb.c hierarchy/cluster.c
  hierarchy/crossings.c hierarchy/leaf.c hierarchy/mend.c hierarchy/portals.c hierarchy/survey.c
  hierarchy/table.c hierarchy/transit.c hierarchy/unpack.c
  jumps/search.c jumps/shape.c jumps/table.c
  kernels/avx2.c kernels/marks.c kernels/portable.c
  motion/round.c motion/smooth.c motion/strategy.c
  motion/crowd/avoid.c motion/crowd/give_way.c motion/crowd/half_planes.c
  motion/crowd/neighbours.c motion/crowd/steer.c motion/crowd/throng.c motion/crowd/walls.c
  motion/crowd/wishes.c motion/crowd/zones.c
  motion/formation/assign.c motion/formation/corridor.c motion/formation/formation.c
  motion/formation/march.c motion/formation/muster.c motion/formation/ranks.c
  motion/formation/slots.c motion/formation/tracks.c motion/formation/vicinity.c
  plane/any_angle.c plane/corners.c plane/line.c plane/scan.c
  probes/check.c probes/courtyards.c probes/range.c probes/sight.c probes/spots.c
  search/aim.c search/astar.c search/cell_set.c search/exact.c search/fast.c search/flood.c
  search/guide.c search/matrix.c search/nearest.c search/output.c search/path.c search/plan.c
  search/plot.c search/price.c search/relay.c search/searcher.c search/straighten.c search/tide.c
  style/lattice.c style/rejoin.c style/shuffle.c
  world/catalog.c world/disc.c world/edit.c world/feature.c world/overlay.c world/shape.c
  world/snapshot.c world/terrain.c)
target_link_libraries(yard_maps PUBLIC Threads::Threads m PRIVATE PkgConfig::XXHASH)
pathyard_strict(yard_maps)

add_subdirectory(formats)
