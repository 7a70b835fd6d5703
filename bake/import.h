/* Reads a mesh file with Assimp. Each format is first checked and cut down to its geometry, so that
 * Assimp opens no file itself and meets nothing that it would pass over in silence. */
#pragma once
#include <assimp/scene.h>

#include "maps/base/bytes.h"
#include "maps/formats/source.h"

/* Joins the names in a node's name, of which the last is the innermost. */
#define YARD_NAME_JOINER "\x1F"

/* What Assimp knows an OBJ file as, and so calls its root node. */
#define YARD_OBJ_NAME "pathyard-level.obj"

/* Release the scene with aiReleaseImport. NULL after describing the fault. */
const struct aiScene *yard_import_obj(const yard_reading *in, const yard_source *source);
const struct aiScene *yard_import_gltf(const yard_reading *in, const yard_source *source);

/* For those two. Assimp reads files[0] as `name`, and knows files[N] as "N". Faces become
 * triangles. */
const struct aiScene *yard_import_files(const yard_reading *in, const char *name,
                                        const yard_bytes *files, size_t count);
