/* glTF 2.0, as JSON or GLB. Assimp gets the JSON without textures, animations and the like, so a
 * fault in those, or an extension for them, does not matter. */

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bake/import.h"
#include "maps/base/array.h"

#define DRACO "KHR_draco_mesh_compression"

static size_t number_at(const char *bytes)
{
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] | (size_t)at[1] << 8 | (size_t)at[2] << 16 | (size_t)at[3] << 24;
}

/* A header of 12 bytes, then chunks, each with its length and type. */
static bool split_glb(const yard_reading *in, const yard_source *glb, yard_source *json,
                      yard_bytes *binary)
{
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    if (glb->size < HEADER + CHUNK_HEADER || number_at(glb->text + 8) > glb->size ||
        number_at(glb->text + HEADER) > glb->size - HEADER - CHUNK_HEADER)
        return YARD_REFUSE(in, 0, "it is cut short; copy or export it again");
    if (number_at(glb->text + 4) != 2)
        return YARD_REFUSE(in, 0, "it is not glTF 2.0; export it as that");
    *json = (yard_source){.text = glb->text + HEADER + CHUNK_HEADER,
                          .size = number_at(glb->text + HEADER)};
    const char *next = json->text + json->size;
    size_t left = (size_t)(glb->text + glb->size - next);
    if (left >= CHUNK_HEADER && number_at(next) <= left - CHUNK_HEADER)
        *binary = (yard_bytes){next + CHUNK_HEADER, number_at(next)};
    while (json->size > 0 && json->text[json->size - 1] == '\0')
        json->size--;
    return true;
}

static bool check_extensions(const yard_reading *in, const json_t *root)
{
    static const char *const of_geometry[] = {"meshopt_compression", "mesh_quantization",
                                              "mesh_gpu_instancing"};
    const json_t *required = json_object_get(root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        for (size_t j = 0; name && j < YARD_COUNT_OF(of_geometry); j++)
            if (strstr(name, of_geometry[j]))
                return YARD_REFUSE(in, 0, "its geometry needs %.60s; export it without that", name);
    }
    return true;
}

/* With one parent each, no node is reached twice, or from itself. */
static bool check_nodes(const yard_reading *in, const json_t *nodes)
{
    size_t count = json_array_size(nodes);
    bool *has_parent = calloc(count + 1, sizeof *has_parent);
    bool ok = yard_got_memory(in, has_parent);
    for (size_t i = 0; ok && i < count; i++) {
        const json_t *node = json_array_get(nodes, i);
        if (json_object_get(json_object_get(node, "extensions"), "EXT_mesh_gpu_instancing"))
            ok = YARD_REFUSE(in, 0,
                             "its geometry needs EXT_mesh_gpu_instancing; export it without that");
        const json_t *children = json_object_get(node, "children");
        for (size_t j = 0; ok && j < json_array_size(children); j++) {
            size_t child = (size_t)json_integer_value(json_array_get(children, j));
            if (child >= count || has_parent[child])
                ok = YARD_REFUSE(in, 0, "it is damaged (its nodes form no tree); export it again");
            else
                has_parent[child] = true;
        }
    }
    free(has_parent);
    return ok;
}

/* `kept` has a space on both sides of each key. */
static void keep_only(json_t *object, const char *kept)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value)
    {
        if (!strstr(kept, yard_sprintf(" %s ", key).text))
            json_object_del(object, key);
    }
}

static void keep_in_each(json_t *list, const char *kept)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        keep_only(json_array_get(list, i), kept);
}

static bool trim_primitive(const yard_reading *in, json_t *primitive, const json_t *accessors)
{
    enum { FLOAT = 5126 };
    keep_only(primitive, " attributes indices material mode extensions ");
    json_t *extensions = json_object_get(primitive, "extensions");
    keep_only(extensions, " " DRACO " ");
    keep_only(json_object_get(json_object_get(extensions, DRACO), "attributes"), " POSITION ");
    json_t *attributes = json_object_get(primitive, "attributes");
    keep_only(attributes, " POSITION ");
    const json_t *index = json_object_get(attributes, "POSITION");
    const json_t *positions = json_array_get(accessors, (size_t)json_integer_value(index));
    return !index ||
           (json_integer_value(json_object_get(positions, "componentType")) == FLOAT &&
            strcmp(yard_node_text(positions, "type"), "VEC3") == 0) ||
           YARD_REFUSE(in, 0,
                       "its positions are missing or are not three floats each; export it "
                       "again, without quantization");
}

static bool trim(const yard_reading *in, json_t *root)
{
    if (strncmp(yard_node_text(json_object_get(root, "asset"), "version"), "2", 1) != 0)
        return YARD_REFUSE(in, 0, "it is not glTF 2.0; export it as that");
    if (!check_extensions(in, root) || !check_nodes(in, json_object_get(root, "nodes")))
        return false;
    keep_only(root, " accessors asset bufferViews buffers extensionsUsed materials meshes nodes "
                    "scene scenes ");
    keep_in_each(json_object_get(root, "materials"), " name ");
    keep_in_each(json_object_get(root, "nodes"),
                 " name children mesh matrix translation rotation scale ");
    keep_in_each(json_object_get(root, "scenes"), " nodes ");
    json_t *meshes = json_object_get(root, "meshes");
    keep_in_each(meshes, " primitives ");
    bool ok = json_array_size(meshes) > 0 || YARD_REFUSE(in, 0, "it is empty: it has no meshes");
    for (size_t i = 0; ok && i < json_array_size(meshes); i++) {
        json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t j = 0; ok && j < json_array_size(primitives); j++)
            ok = trim_primitive(in, json_array_get(primitives, j),
                                json_object_get(root, "accessors"));
    }
    return ok;
}

static void decode_percents(char *text)
{
    char *to = text;
    for (const unsigned char *from = (unsigned char *)text; *from; from++) {
        if (from[0] == '%' && isxdigit(from[1]) && isxdigit(from[2])) {
            *to++ = (char)strtol((char[]){(char)from[1], (char)from[2], 0}, NULL, 16);
            from += 2;
        } else {
            *to++ = (char)*from;
        }
    }
    *to = '\0';
}

/* Some exporters do not encode names, so one that exists as it is written is taken so. */
static bool map_buffer(const yard_reading *in, const char *uri, yard_bytes *bytes)
{
    char *path = yard_source_beside(in, uri);
    if (!path)
        return false;
    if (access(path, F_OK) != 0)
        decode_percents(path + strlen(path) - strlen(uri));
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    bool ok =
        (file >= 0 && fstat(file, &facts) == 0) ||
        YARD_REFUSE(in, 0, "cannot open %.400s, which has its geometry: %s", path, strerror(errno));
    if (ok && S_ISREG(facts.st_mode) && facts.st_size > 0) {
        void *at = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
        ok = yard_got_memory(in, at != MAP_FAILED);
        *bytes = (yard_bytes){ok ? at : NULL, ok ? (size_t)facts.st_size : 0};
    }
    if (file >= 0)
        close(file);
    free(path);
    return ok;
}

/* Points a buffer at files[number], unless the JSON holds its bytes. */
static bool find_buffer(const yard_reading *in, json_t *buffer, yard_bytes binary, size_t number,
                        yard_bytes *bytes)
{
    const char *uri = yard_node_text(buffer, "uri");
    if (strncmp(uri, "data:", strlen("data:")) == 0)
        return true;
    if (!uri[0])
        *bytes = binary;
    else if (!map_buffer(in, uri, bytes))
        return false;
    json_int_t length = json_integer_value(json_object_get(buffer, "byteLength"));
    if ((size_t)length > bytes->size || bytes->size == 0)
        return YARD_REFUSE(in, 0,
                           "%.400s is cut short, at %zu of %lld bytes; copy or export it again",
                           uri[0] ? uri : "its geometry", bytes->size, (long long)length);
    return yard_got_memory(in,
                           json_object_set_new(buffer, "uri", json_sprintf("%zu", number)) == 0);
}

const struct aiScene *yard_import_gltf(const yard_reading *in, const yard_source *source)
{
    yard_source json = *source;
    yard_bytes binary = {0};
    if (source->is_glb && !split_glb(in, source, &json, &binary))
        return NULL;
    json_auto_t *root = yard_source_parse_json(in, &json);
    if (!root || !trim(in, root))
        return NULL;
    json_t *buffers = json_object_get(root, "buffers");
    size_t count = json_array_size(buffers) + 1;
    yard_bytes *files = calloc(count, sizeof *files);
    bool ok = yard_got_memory(in, files);
    for (size_t i = 1; ok && i < count; i++)
        ok = find_buffer(in, json_array_get(buffers, i - 1), binary, i, &files[i]);
    char *text = ok ? json_dumps(root, JSON_COMPACT) : NULL;
    const struct aiScene *scene = NULL;
    if (ok && yard_got_memory(in, text)) {
        files[0] = (yard_bytes){text, strlen(text)};
        scene = yard_import_files(in, "level.gltf", files, count);
    }
    for (size_t i = 1; files && i < count; i++)
        if (files[i].at && files[i].at != binary.at)
            munmap((void *)files[i].at, files[i].size);
    free(text);
    free(files);
    return scene;
}
