/* pathyard-bake: turns a mesh into an exported world. Users may run it, and `pathyard` does, as
 * maps/formats/baker.h describes. */

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bake/bake.h"
#include "bake/extent.h"
#include "bake/progress.h"
#include "maps/formats/baker.h"
#include "maps/formats/map.h"
#include "workers/replica/export.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    const char *mesh, *output;
    bool is_piped;
    YARD_ARRAY(yard_flag) flags;
} arguments;

static int print_help(void)
{
    static const struct {
        const char *name, *value, *help;
    } flags[] = {YARD_SHARED_MAP_OPTIONS, YARD_MESH_OPTIONS};
    puts("Usage: " YARD_BAKER " MESH OUTPUT [FLAGS]\n\n"
         "Bake an OBJ, glTF or GLB file into an exported world, which `pathyard load` reads at "
         "once.\n`pathyard load WORLD MESH` does both steps.\n");
    for (size_t i = 0; i < YARD_COUNT_OF(flags); i++)
        printf("  %-26s %s\n", yard_sprintf("--%s %s", flags[i].name, flags[i].value).text,
               flags[i].help);
    return EXIT_SUCCESS;
}

/* Takes `--name value` and `--name=value`. */
static bool read_arguments(const yard_reading *in, char **words, arguments *given)
{
    for (char *word; (word = *words++);) {
        if (strcmp(word, YARD_BAKER_PIPED) == 0) {
            given->is_piped = true;
        } else if (strncmp(word, "--", 2) == 0) {
            char *value = word + 2;
            const char *name = strsep(&value, "=");
            if (!yard_is_map_flag(name))
                return YARD_REFUSE(in, 0, "unknown flag --%.60s; see --help", name);
            if (!value && !*words)
                return YARD_REFUSE(in, 0, "--%s needs a value", name);
            yard_flag flag = {name, value ? value : *words++};
            if (!yard_got_memory(in, YARD_PUSH(given->flags, flag)))
                return false;
        } else if (given->output) {
            return YARD_REFUSE(in, 0, "too many arguments; see --help");
        } else {
            *(given->mesh ? &given->output : &given->mesh) = word;
        }
    }
    if (yard_has_extension(given->output, YARD_MESH_EXTENSIONS))
        return YARD_REFUSE(
            in, 0, "will not write over the mesh %.200s; name a file such as level.pathyard",
            given->output);
    return (given->is_piped ? given->mesh : given->output) ||
           YARD_REFUSE(in, 0, "expected a mesh and a file to write; see --help");
}

static bool read_input(const yard_reading *in, yard_source *source)
{
    struct stat facts;
    void *bytes = fstat(STDIN_FILENO, &facts) == 0
                      ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return YARD_REFUSE(in, 0, "cannot read it: %s", strerror(errno));
    bool ok = yard_source_copy(in, bytes, (size_t)facts.st_size, source);
    munmap(bytes, (size_t)facts.st_size);
    return ok;
}

static bool encode(const yard_reading *in, yard_snapshot *world, yard_archive *file)
{
    yard_archive_plan plan;
    if (!yard_got_memory(in, yard_archive_measure(&world, 1, &plan) == YARD_OK))
        return false;
    if (plan.size > YARD_MAX_UNPACKED_BYTES - 4096)
        return YARD_REFUSE(in, 0, "its world is over the limit of %d MiB; " YARD_SIZE_ADVICE,
                           YARD_MAX_UNPACKED_BYTES >> 20);
    const yard_named_world named = {.name = {"mesh"},
                                    .world = {.snapshot = world, .version = {1, 0}}};
    return yard_got_memory(in, yard_export_encode(&named, file));
}

static bool bake_file(const yard_reading *in, bool is_piped, yard_archive *file)
{
    yard_source source = {0};
    bool ok = (is_piped ? read_input(in, &source) : yard_source_read(in, &source)) &&
              (yard_is_mesh(in->path, &source) ||
               YARD_REFUSE(in, 0, "it is not an OBJ, glTF or GLB file")) &&
              yard_legend_check_format(in, YARD_MESH);
    yard_snapshot *world = ok ? yard_bake(in, &source) : NULL;
    free(source.text);
    ok = world && encode(in, world, file);
    yard_snapshot_release(world);
    yard_progress_end();
    return ok;
}

static bool write_file(const yard_reading *in, const yard_archive *file)
{
    FILE *out = fopen(in->path, "we");
    bool ok = out && fwrite(file->items, 1, file->count, out) == file->count;
    ok = out && fclose(out) == 0 && ok;
    return ok || YARD_REFUSE(in, 0, "cannot write it: %s", strerror(errno));
}

static bool answer_pathyard(const yard_reading *in, const yard_archive *file)
{
    for (size_t i = 0; i < json_array_size(in->map->notes); i++)
        printf("note %s\n", json_string_value(json_array_get(in->map->notes, i)));
    if (file) {
        puts("world");
        fwrite(file->items, 1, file->count, stdout);
    } else {
        printf("fault %zu %s\n", in->error->line, in->error->cause);
    }
    return fflush(stdout) == 0 && !ferror(stdout);
}

static void report(const yard_reading *in, bool ok)
{
    const yard_map_error *error = in->error;
    for (size_t i = 0; ok && i < json_array_size(in->map->notes); i++)
        puts(json_string_value(json_array_get(in->map->notes, i)));
    if (!ok)
        fprintf(stderr, YARD_BAKER ": %s%s%s%s\n", error->file,
                error->line ? yard_sprintf(":%zu", error->line).text : "",
                error->file[0] ? ": " : "", error->cause);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return print_help();
        if (strcmp(argv[i], "--version") == 0)
            return puts(YARD_BAKER " " PATHYARD_VERSION) < 0;
    }
    yard_legend legend = {0};
    yard_map map = {.format = "mesh"};
    yard_map_error error = {0};
    yard_reading in = {.legend = &legend, .map = &map, .error = &error};
    arguments given = {0};
    yard_archive file = {0};
    bool is_usable =
        read_arguments(&in, argv + 1, &given) &&
        yard_legend_set_flags(&in, (yard_map_flags){given.flags.items, given.flags.count});
    in.path = given.mesh;
    bool ok = is_usable && bake_file(&in, given.is_piped, &file);
    if (given.is_piped) {
        ok = answer_pathyard(&in, ok ? &file : NULL) && ok;
    } else {
        in.path = given.output;
        ok = ok && write_file(&in, &file);
        report(&in, ok);
    }
    free(file.items);
    free(given.flags.items);
    yard_map_free(&map);
    yard_legend_clear(&legend);
    return ok ? EXIT_SUCCESS : is_usable ? EXIT_FAILURE : EXIT_USAGE;
}
