/* Wavefront OBJ. Assimp skips a vertex that is indented or has an odd number of values, which
 * shifts every later index. So it gets only checked lines, in one spelling. */

#include <ctype.h>
#include <stdlib.h>

#include "bake/import.h"
#include "bake/progress.h"

typedef struct {
    const yard_reading *in;
    FILE *out;
    size_t line;
    int64_t vertices, faces;
    int64_t highest_index; /* a face may come before its vertices */
    size_t highest_line;
    size_t parts;
    const char *object;
} rewriter;

static char *next_word(char **rest)
{
    return strtok_r(NULL, " \t", rest);
}

/* A weight or a colour may follow the position. */
static bool copy_vertex(rewriter *obj, char *rest)
{
    fputc('v', obj->out);
    for (int i = 0; i < 3; i++) {
        char *word = next_word(&rest);
        if (!word)
            return YARD_REFUSE(obj->in, obj->line,
                               "a vertex needs three numbers; the file may be cut short");
        char *comma = strchr(word, ',');
        if (comma && isdigit((unsigned char)comma[1])) /* as some locales write a decimal point */
            *comma = '.';
        char *end;
        float number = strtof(word, &end);
        if (*end || !isfinite(number))
            return YARD_REFUSE(obj->in, obj->line, "expected a finite number, not \"%.60s\"", word);
        fprintf(obj->out, " %.9g", (double)number);
    }
    fputc('\n', obj->out);
    obj->vertices++;
    return true;
}

static bool copy_face(rewriter *obj, char *rest)
{
    fputc('f', obj->out);
    size_t corners = 0;
    for (char *word; (word = next_word(&rest)) && word[0] != '#'; corners++) {
        word[strcspn(word, "/")] = '\0';
        int64_t index;
        if (!yard_integer(word, -obj->vertices, INT32_MAX, &index) || index == 0)
            return YARD_REFUSE(obj->in, obj->line,
                               "a face uses vertex \"%.60s\", which the file lacks", word);
        index += index < 0 ? obj->vertices + 1 : 0;
        if (index > obj->highest_index) {
            obj->highest_index = index;
            obj->highest_line = obj->line;
        }
        fprintf(obj->out, " %lld", (long long)index);
    }
    fputc('\n', obj->out);
    obj->faces++;
    return corners >= 3 || YARD_REFUSE(obj->in, obj->line,
                                       "a face needs three vertices; the file may be cut short");
}

static const char *trimmed(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && yard_is_blank(text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

/* Assimp has no groups within objects, and mixes up parts of one name. So each part is an object
 * with a name of its own, which has its number first. */
static void begin_part(rewriter *obj, const char *group)
{
    fprintf(obj->out,
            "o " YARD_NAME_JOINER "%zu" YARD_NAME_JOINER "%.400s" YARD_NAME_JOINER "%.400s\n",
            obj->parts++, obj->object, group);
}

static bool copy_line(rewriter *obj, char *line)
{
    char *rest;
    const char *keyword = strtok_r(line, " \t", &rest);
    if (!keyword)
        return true;
    if (strcmp(keyword, "v") == 0)
        return copy_vertex(obj, rest);
    if (strcmp(keyword, "f") == 0)
        return copy_face(obj, rest);
    if (strcmp(keyword, "o") == 0) {
        obj->object = trimmed(rest);
        begin_part(obj, "");
    } else if (strcmp(keyword, "g") == 0) {
        begin_part(obj, trimmed(rest));
    } else if (strcmp(keyword, "usemtl") == 0) {
        const char *name = trimmed(rest);
        fprintf(obj->out, "usemtl %.400s\n", name[0] ? name : AI_DEFAULT_MATERIAL_NAME);
    } else if (strcmp(keyword, "surf") == 0) {
        return YARD_REFUSE(obj->in, obj->line, "it has a free-form surface; export it as polygons");
    }
    return true;
}

/* Takes the text apart. A backslash joins a line of numbers to the next. */
static bool copy_lines(rewriter *obj, char *text, size_t size)
{
    const char *start = text;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (++obj->line % 4096 == 0)
            yard_progress("reading", (double)(line - start) / (double)size);
        bool has_numbers = line[0] == 'v' || line[0] == 'f';
        while (has_numbers && text && text[-2] == '\\') {
            text[-2] = text[-1] = ' ';
            strsep(&text, "\n");
            obj->line++;
        }
        if (!copy_line(obj, line))
            return false;
    }
    if (obj->highest_index > obj->vertices)
        return YARD_REFUSE(obj->in, obj->highest_line,
                           "a face uses vertex %lld, but the file has %lld",
                           (long long)obj->highest_index, (long long)obj->vertices);
    return obj->faces > 0 || YARD_REFUSE(obj->in, 0, "it is empty: the mesh has no faces");
}

const struct aiScene *yard_import_obj(const yard_reading *in, const yard_source *source)
{
    char *plain = NULL;
    size_t size = 0;
    rewriter obj = {.in = in, .out = open_memstream(&plain, &size), .object = ""};
    char *text = strdup(source->text);
    bool ok = yard_got_memory(in, obj.out && text) && copy_lines(&obj, text, source->size) &&
              yard_got_memory(in, fflush(obj.out) == 0 && !ferror(obj.out));
    free(text);
    const struct aiScene *scene =
        ok ? yard_import_files(in, YARD_OBJ_NAME, &(yard_bytes){plain, size}, 1) : NULL;
    if (obj.out)
        fclose(obj.out);
    free(plain);
    return scene;
}
