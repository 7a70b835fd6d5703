#include "maps/formats/tiled/project.h"

#include <dirent.h>
#include <stdlib.h>

static int is_project(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && dot && strcmp(dot, ".tiled-project") == 0;
}

/* Sets *path, which the caller frees, if the folder has a project. */
static bool look_in(const yard_reading *in, const char *folder, char **path)
{
    struct dirent **entries = NULL;
    int count = scandir(folder[0] ? folder : "/", &entries, is_project, alphasort);
    bool ok = true;
    if (count > 1)
        ok = YARD_REFUSE(in, 0,
                         "its classes may be those of \"%.100s\" or of \"%.100s\" in %.300s/; say "
                         "which with --project FILE (world file: project)",
                         entries[0]->d_name, entries[1]->d_name, folder);
    if (count == 1 && asprintf(path, "%s/%s", folder, entries[0]->d_name) < 0) {
        *path = NULL;
        ok = yard_got_memory(in, false);
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return ok;
}

static bool find_nearest(const yard_reading *in, char **path)
{
    char *folder = in->path ? realpath(in->path, NULL) : NULL;
    bool ok = true;
    for (char *slash; ok && !*path && folder && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        ok = look_in(in, folder, path);
    }
    free(folder);
    return ok;
}

static bool read_classes(const yard_reading *map_in, const char *path, json_t *classes)
{
    yard_reading in = *map_in;
    in.path = path;
    json_t *root = yard_source_load(&in, &(size_t){0}, yard_source_parse_json);
    /* "Export Types" writes the list by itself. */
    const json_t *types = json_is_array(root) ? root : json_object_get(root, "propertyTypes");
    for (size_t i = 0; i < json_array_size(types); i++) {
        const json_t *type = json_array_get(types, i);
        json_object_set(classes, yard_node_text(type, "name"), json_object_get(type, "members"));
    }
    bool ok = root && (types || json_object_get(root, "folders") ||
                       YARD_REFUSE(&in, 0, "it is not a Tiled project"));
    json_decref(root);
    return ok;
}

bool yard_project_open(yard_tiled *tiled)
{
    if (tiled->classes)
        return true;
    const yard_reading *in = tiled->in;
    const char *given = json_object_iter_key(json_object_iter(in->legend->of[YARD_KEY_PROJECT]));
    json_t *classes = json_object();
    char *nearest = NULL;
    bool ok =
        yard_got_memory(in, classes) &&
        (given ? read_classes(in, given, classes)
               : (find_nearest(in, &nearest) && (!nearest || read_classes(in, nearest, classes))) ||
                     yard_reading_tolerate(in));
    if (json_object_size(classes) > 0)
        yard_reading_note(in, "classes are from %.400s", given ? given : nearest);
    free(nearest);
    tiled->classes = ok ? json_incref(classes) : NULL;
    json_decref(classes);
    return ok;
}
