add_library(yard_formats STATIC movingai.c)
pathyard_strict(yard_formats)
