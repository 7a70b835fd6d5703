#include "maps/formats/foreign.h"

#include <ctype.h>

/* ROS writes 254 for free, 205 for unknown and 0 for occupied. */
#define ROS_ADVICE "as PNG and load that with --threshold 250, which blocks all but the free cells"
#define SCENE_ADVICE "export its tile map's cells as CSV, or as a PNG with a pixel for each cell"
#define MESH_ADVICE "export it as GLB, glTF or OBJ"

static const struct {
    const char *start;
    bool is_binary; /* the mark counts only in a file that has a NUL, as text may begin so too */
    const char *refusal;
} marks[] = {
    {"[gd_scene", false, "a Godot scene; " SCENE_ADVICE},
    {"[gd_resource", false, "a Godot resource; " SCENE_ADVICE},
    {"RSRC", true, "a binary Godot scene; " SCENE_ADVICE},
    {"RSCC", true, "a binary Godot scene; " SCENE_ADVICE},
    {"\xFF\xD8\xFF", false, "a JPEG picture; save it as PNG, and give --threshold 128"},
    {"GIF8", true, "a GIF picture; save it as PNG"},
    {"BM", true, "a BMP picture; save it as PNG"},
    {"Kaydara FBX", true, "an FBX model; " MESH_ADVICE},
    {"; FBX ", false, "an FBX model; " MESH_ADVICE},
    {"BLENDER", true, "a Blender file; " MESH_ADVICE},
    {"ply\nformat ", false, "a PLY model; " MESH_ADVICE},
    {"version https://git-lfs", false, "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {"PK\3\4", false, "a ZIP archive or a spreadsheet; unpack it, or export the sheet as CSV"},
    {"\x1F\x8B", false, "compressed with gzip; unpack it"},
};

static bool is_pgm(const char *bytes, size_t size)
{
    return size > 8 && bytes[0] == 'P' && (bytes[1] == '2' || bytes[1] == '5') &&
           (bytes[2] == '\n' || (bytes[2] == ' ' && memchr(bytes, '\0', size))) &&
           (bytes[3] == '#' || isdigit((unsigned char)bytes[3]));
}

bool yard_foreign_check_bytes(const yard_reading *in, const char *bytes, size_t size)
{
    for (size_t i = 0; i < YARD_COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i].start);
        if (size >= length && memcmp(bytes, marks[i].start, length) == 0 &&
            (!marks[i].is_binary || memchr(bytes, '\0', size)))
            return YARD_REFUSE(in, 0, "it is %s", marks[i].refusal);
    }
    static const char unity_tag[] = "%TAG !u! tag:unity3d.com";
    if (memmem(bytes, size < 64 ? size : 64, unity_tag, strlen(unity_tag)))
        return YARD_REFUSE(in, 0, "it is a Unity scene or asset; " SCENE_ADVICE);
    return !is_pgm(bytes, size) ||
           YARD_REFUSE(in, 0, "it is a PGM picture; if it is a ROS map, save it " ROS_ADVICE);
}

bool yard_foreign_check_json(const yard_reading *in, const json_t *root)
{
    if (json_object_get(root, "ogmoVersion"))
        return YARD_REFUSE(in, 0, "it is from Ogmo Editor; save a grid layer's cells as CSV");
    if (json_object_get(root, "layers"))
        return true;
    if (json_object_get(root, "propertyTypes") || json_object_get(root, "automappingRulesFile"))
        return YARD_REFUSE(in, 0, "it is a Tiled project; load one of its maps");
    const json_t *maps = json_object_get(root, "maps");
    if (!json_is_array(maps) && !json_is_array(json_object_get(root, "patterns")))
        return true;
    yard_listing names = {0};
    for (size_t i = 0; i < json_array_size(maps); i++)
        yard_listing_add(&names, yard_node_text(json_array_get(maps, i), "fileName"));
    return YARD_REFUSE(in, 0, "it is a Tiled world; load each of its maps by itself%s%s",
                       names.text[0] ? ": " : "", names.text);
}

bool yard_foreign_check_yaml(const yard_reading *in, const yard_yaml_node *root)
{
    const yard_yaml_node *image = yard_yaml_find(root, "image");
    if (!image || !image->text || !yard_yaml_find(root, "resolution"))
        return true;
    const yard_yaml_node *negate = yard_yaml_find(root, "negate");
    bool is_negated = negate && negate->text &&
                      (strcmp(negate->text, "1") == 0 || strcasecmp(negate->text, "true") == 0);
    return YARD_REFUSE(in, 0, "it is a ROS map; save its picture \"%.200s\"%s " ROS_ADVICE,
                       image->text, is_negated ? ", inverted," : "");
}
