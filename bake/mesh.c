#include "bake/mesh.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <stdlib.h>

#include "bake/import.h"

enum { MAX_TRIANGLES = 1 << 24, MAX_VERTICES = 3 * MAX_TRIANGLES };

#define HEX_PITCH 0.8660254037844386 /* between lines of hexes: half the root of 3 */

typedef struct {
    double of[3][4];
} transform;

/* What a node passes on to those in it. */
typedef struct {
    transform to_level;
    int terrain;
    bool is_skipped;
} inheritance;

typedef struct {
    const yard_reading *in;
    const yard_bake_options *options;
    const struct aiScene *scene;
    yard_mesh *mesh; /* NULL while the triangles are only counted */
    size_t vertex_count, triangle_count;
    double min_rise; /* of ground's unit normal */
    yard_legend unmatched;
    yard_listing nodes, materials;
} walk;

yard_point yard_mesh_place(const yard_bake_options *options, yard_point position)
{
    yard_point at = yard_frame_to_plane(options->frame, position);
    if (yard_grid_shifts_columns(options->grid))
        at = (yard_point){at.x / HEX_PITCH + 0.5, at.y + 0.5};
    else if (yard_grid_is_hex(options->grid))
        at = (yard_point){at.x + 0.5, at.y / HEX_PITCH + 0.5};
    /* Rounded, so that a wall that is meant to lie between two cells does so exactly. */
    return (yard_point){rint(at.x * 1024) / 1024, rint(at.y * 1024) / 1024};
}

double yard_cell_area(const yard_bake_options *options)
{
    double size = options->frame.cell_size;
    return size * size * (yard_grid_is_hex(options->grid) ? HEX_PITCH : 1);
}

static transform compose(const transform *outer, const struct aiMatrix4x4 *m)
{
    const double inner[3][4] = {
        {m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}};
    transform both;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            both.of[row][column] = column == 3 ? outer->of[row][3] : 0;
            for (int k = 0; k < 3; k++)
                both.of[row][column] += outer->of[row][k] * inner[k][column];
        }
    return both;
}

static void cross(const double a[3], const double b[3], double product[3])
{
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static bool mirrors(const transform *t)
{
    double n[3];
    cross(t->of[0], t->of[1], n);
    return n[0] * t->of[2][0] + n[1] * t->of[2][1] + n[2] * t->of[2][2] < 0;
}

static void apply(const transform *t, struct aiVector3D vertex, double at[3])
{
    for (int i = 0; i < 3; i++)
        at[i] =
            t->of[i][0] * vertex.x + t->of[i][1] * vertex.y + t->of[i][2] * vertex.z + t->of[i][3];
}

static bool add_vertices(const walk *w, const struct aiMesh *part, const transform *to_level)
{
    int up = w->options->is_z_up ? 2 : 1;
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        double at[3];
        apply(to_level, part->mVertices[i], at);
        if (!(fabs(at[0]) + fabs(at[1]) + fabs(at[2]) < 1e15))
            return YARD_REFUSE(
                w->in, 0, "a vertex lies at %g, %g, %g; the file is damaged, or --scale is wrong",
                at[0], at[1], at[2]);
        yard_point place = yard_mesh_place(w->options, (yard_point){at[0], at[3 - up]});
        w->mesh->vertices.items[w->mesh->vertices.count++] =
            (yard_vertex){place.x, place.y, at[up]};
    }
    return true;
}

/* Whether it is ground. Its corners run anticlockwise, as seen from the side that it faces. */
static bool judge_slope(const walk *w, double corners[3][3])
{
    for (int i = 0; i < 3; i++) {
        corners[1][i] -= corners[0][i];
        corners[2][i] -= corners[0][i];
    }
    double n[3];
    cross(corners[1], corners[2], n);
    double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    double least = length * w->min_rise;
    int up = w->options->is_z_up ? 2 : 1;
    w->mesh->ground_area += n[up] > least ? length / 2 : 0;
    w->mesh->downward_area += -n[up] > least ? length / 2 : 0;
    w->mesh->other_ground_area += n[3 - up] > least ? length / 2 : 0;
    return n[up] > least;
}

static bool add_part(const walk *w, const struct aiMesh *part, const transform *to_level,
                     int terrain)
{
    uint32_t first = (uint32_t)w->mesh->vertices.count;
    if (!add_vertices(w, part, to_level))
        return false;
    bool is_mirrored = mirrors(to_level);
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        if (face->mNumIndices != 3)
            continue;
        yard_triangle triangle = {.has_terrain = terrain != YARD_UNSET,
                                  .terrain = terrain == YARD_UNSET ? w->options->terrain
                                                                   : (uint8_t)terrain};
        double corners[3][3];
        for (int j = 0; j < 3; j++) {
            unsigned index = face->mIndices[is_mirrored ? 2 - j : j];
            if (index >= part->mNumVertices)
                return YARD_REFUSE(w->in, 0, "it is damaged (faces use vertices that it lacks)");
            apply(to_level, part->mVertices[index], corners[j]);
            triangle.corners[j] = first + index;
        }
        triangle.is_ground = judge_slope(w, corners);
        w->mesh->triangles.items[w->mesh->triangles.count++] = triangle;
    }
    return true;
}

/* The legend's entry for a name, or `otherwise`. */
static int look_up(walk *w, yard_key key, const char *name, int otherwise)
{
    yard_listing_add(key == YARD_KEY_MATERIALS ? &w->materials : &w->nodes, name);
    const char *spelling = yard_legend_spelling(w->in->legend, key, name);
    if (!spelling)
        return otherwise;
    json_object_del(w->unmatched.of[key], spelling);
    return yard_legend_entry(w->in->legend, key, spelling);
}

static int terrain_of_material(walk *w, unsigned index, int otherwise)
{
    struct aiString name;
    if (index >= w->scene->mNumMaterials ||
        aiGetMaterialString(w->scene->mMaterials[index], AI_MATKEY_NAME, &name) != AI_SUCCESS ||
        !name.data[0] || strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0)
        return otherwise;
    return look_up(w, YARD_KEY_MATERIALS, name.data, otherwise);
}

/* Returns the terrain that the node's own name gives. */
static int read_names(walk *w, const struct aiNode *node, inheritance *from)
{
    struct aiString names = node->mName;
    char *rest = names.data;
    if (rest[0] == YARD_NAME_JOINER[0]) {
        rest++;
        strsep(&rest, YARD_NAME_JOINER); /* the part's number */
    }
    int own = YARD_UNSET;
    for (const char *name; (name = strsep(&rest, YARD_NAME_JOINER));) {
        if (!name[0] || strcmp(name, YARD_OBJ_NAME) == 0)
            continue;
        own = look_up(w, YARD_KEY_NODES, name, YARD_UNSET);
        from->terrain = own == YARD_UNSET ? from->terrain : own;
        from->is_skipped |= look_up(w, YARD_KEY_SKIP_NODES, name, false) != 0;
    }
    return own;
}

/* A part's terrain is its own node's, or else its material's, or else the nearest outer node's. */
static bool visit(walk *w, const struct aiNode *node, inheritance from)
{
    from.to_level = compose(&from.to_level, &node->mTransformation);
    int own = read_names(w, node, &from);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *part = w->scene->mMeshes[node->mMeshes[i]];
        int terrain = terrain_of_material(w, part->mMaterialIndex, from.terrain);
        if (from.is_skipped || !part->mVertices)
            continue;
        w->vertex_count += part->mNumVertices;
        w->triangle_count += part->mNumFaces;
        if (w->mesh && !add_part(w, part, &from.to_level, own == YARD_UNSET ? terrain : own))
            return false;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!visit(w, node->mChildren[i], from))
            return false;
    return true;
}

static bool check_matched(const walk *w, yard_key key, const char *what, const yard_listing *known)
{
    void *entry = json_object_iter(w->unmatched.of[key]);
    return !entry ||
           YARD_REFUSE(w->in, 0, "it has no %s \"%.100s\"; it has %s", what,
                       json_object_iter_key(entry), known->text[0] ? known->text : "none");
}

static bool check_counts(const walk *w)
{
    if (w->triangle_count == 0)
        return YARD_REFUSE(w->in, 0, "it is empty: its scene has no faces%s",
                           w->in->legend->of[YARD_KEY_SKIP_NODES] ? " that --skip-node leaves"
                                                                  : "");
    return (w->triangle_count <= MAX_TRIANGLES && w->vertex_count <= MAX_VERTICES) ||
           YARD_REFUSE(w->in, 0,
                       "its %zu triangles and %zu vertices are over the limits of %d and %d; leave "
                       "some out with --skip-node, or bake its collision mesh",
                       w->triangle_count, w->vertex_count, MAX_TRIANGLES, MAX_VERTICES);
}

static bool flatten(walk *w, yard_mesh *mesh)
{
    const double *scale = w->options->scale;
    const inheritance top = {
        .to_level = {{{scale[0], 0, 0, 0}, {0, scale[1], 0, 0}, {0, 0, scale[2], 0}}},
        .terrain = YARD_UNSET};
    for (yard_key key = 0; key < YARD_KEYS; key++)
        w->unmatched.of[key] = json_copy(w->in->legend->of[key]);
    const struct aiNode *root = w->scene->mRootNode;
    bool ok = (!root || visit(w, root, top)) &&
              check_matched(w, YARD_KEY_SKIP_NODES, "node", &w->nodes) &&
              check_matched(w, YARD_KEY_NODES, "node", &w->nodes) &&
              check_matched(w, YARD_KEY_MATERIALS, "material", &w->materials) && check_counts(w) &&
              yard_got_memory(w->in, YARD_RESERVE(mesh->vertices, w->vertex_count) &&
                                         YARD_RESERVE(mesh->triangles, w->triangle_count));
    w->mesh = mesh;
    ok = ok && visit(w, root, top);
    yard_legend_clear(&w->unmatched);
    return ok;
}

bool yard_mesh_read(const yard_reading *in, const yard_source *source,
                    const yard_bake_options *options, yard_mesh *mesh)
{
    *mesh = (yard_mesh){0};
    bool is_gltf = source->is_glb || source->text[strspn(source->text, " \t\n")] == '{';
    /* The margin lets in ground of exactly the greatest slope, whatever its rounding. */
    walk w = {.in = in,
              .options = options,
              .scene = is_gltf ? yard_import_gltf(in, source) : yard_import_obj(in, source),
              .min_rise = fmax(cos((options->max_slope + 0.01) * M_PI / 180), 1e-3)};
    bool ok = w.scene && flatten(&w, mesh);
    aiReleaseImport(w.scene);
    mesh->materials = w.materials;
    return ok;
}

void yard_mesh_clear(yard_mesh *mesh)
{
    free(mesh->vertices.items);
    free(mesh->triangles.items);
    *mesh = (yard_mesh){0};
}
