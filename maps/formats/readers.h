/* One reader for each format. Each fills in->map, which the caller frees even on failure. */
#pragma once
#include "maps/formats/legend.h"
#include "maps/formats/source.h"

bool yard_movingai_read(const yard_reading *in, const yard_source *source);
bool yard_ascii_read(const yard_reading *in, const yard_source *source);
bool yard_csv_read(const yard_reading *in, const yard_source *source);
bool yard_png_read(const yard_reading *in, const yard_source *source);
bool yard_ldtk_read(const yard_reading *in, const yard_source *source);
bool yard_tiled_read(const yard_reading *in, const yard_source *source);
