# The page's files become arrays in a generated source.
set(type_of.html "text/html; charset=utf-8")
set(type_of.css "text/css; charset=utf-8")
set(type_of.js "text/javascript; charset=utf-8")

set(source "#include \"service/inspector/assets.h\"\nconst yard_asset yard_assets[] = {\n")
foreach(name IN ITEMS index.html style.css main.js board.js geometry.js terrain.js layers.js
                      service.js status.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} hex HEX)
  file(SIZE ${CMAKE_CURRENT_SOURCE_DIR}/page/${name} size)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${hex})
  get_filename_component(extension ${name} EXT)
  string(APPEND source
         "{\"${name}\", \"${type_of${extension}}\", (const unsigned char[]){${bytes}}, ${size}},\n")
endforeach()
file(CONFIGURE OUTPUT assets.c CONTENT "${source}{0}};\n" @ONLY)

target_sources(pathyard PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
