pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat jansson libpng libzstd yaml-0.1 zlib)

add_library(yard_formats STATIC
  ascii.c csv.c legend.c map.c movingai.c png.c reading.c source.c symbols.c world_file.c yaml.c
  tiled/areas.c tiled/cover.c tiled/document.c tiled/layer_data.c tiled/layers.c tiled/outline.c
  tiled/space.c tiled/tiled.c tiled/tiles.c tiled/tilesets.c tiled/xml.c)
target_link_libraries(yard_formats PUBLIC yard_maps PkgConfig::FORMATS)
pathyard_strict(yard_formats)
