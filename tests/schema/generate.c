/* Prints the request schema, given rules.json. The option tables supply every field. That file has
 * the rest: the schemas of shared types, and under "rules" those between the fields of a table. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "workers/jobs/job.h"
#include "workers/protocol/option_units.h"
#include "workers/replica/request.h"

typedef struct {
    json_t *definitions;
    const json_t *rules;
    bool is_in_job; /* so rows must allow world coordinates too */
} schema;

static json_t *reference(const char *name)
{
    return json_pack("{s:s+}", "$ref", "#/definitions/", name);
}

static json_t *number(double value)
{
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *bounded(const char *type, double min, double max)
{
    return json_pack("{s:s,s:o,s:o}", "type", type, "minimum", number(min), "maximum", number(max));
}

static json_t *list_of(json_t *item, double min, double max)
{
    return json_pack("{s:s,s:o,s:o*,s:o}", "type", "array", "items", item, "minItems",
                     min > 0 ? number(min) : NULL, "maxItems", number(max));
}

static json_t *cells_of(const yard_option_row *row, const char *definition)
{
    json_t *list = list_of(reference(definition), row->min, row->max);
    return row->takes_lone_cell ? json_pack("{s:[o,o]}", "anyOf", reference(definition), list)
                                : list;
}

static json_t *choices_of(const yard_option_row *row)
{
    json_t *words = json_array();
    for (yard_bytes word; (word = yard_word_at(row->choices, json_array_size(words))).size;)
        json_array_append_new(words, json_stringn(word.at, word.size));
    return json_pack("{s:s,s:o}", "type", "string", "enum", words);
}

static json_t *define(schema *out, const yard_option_table *table);

static json_t *type_of(schema *out, const yard_option_table *table, const yard_option_row *row)
{
    if (row->definition && row->type == YARD_OPTION_CUSTOM && row->max > 0) {
        json_t *list = json_copy(json_object_get(out->definitions, row->definition));
        json_object_set_new(list, "maxItems", number(row->max));
        return list;
    }
    if (row->definition)
        return reference(row->definition);
    switch (row->type) {
    case YARD_OPTION_TAG:
        return json_pack("{s:s,s:s}", "type", "string", "const", table->name);
    case YARD_OPTION_FLAG:
        return json_pack("{s:s}", "type", "boolean");
    case YARD_OPTION_CHOICE:
        return choices_of(row);
    case YARD_OPTION_INTEGER:
        return bounded("integer", row->min, row->max);
    case YARD_OPTION_NUMBER:
        return bounded("number", row->min, row->max);
    case YARD_OPTION_BUDGET:
        return json_pack("{s:s,s:i}", "type", "number", "minimum", 0);
    case YARD_OPTION_SEED:
        return json_pack("{s:s}", "type", "integer");
    case YARD_OPTION_NAME:
    case YARD_OPTION_NEW_NAME:
        return reference("name");
    case YARD_OPTION_NAME_OR_EMPTY:
        return reference("start_of_name");
    case YARD_OPTION_ID:
        return reference("version");
    case YARD_OPTION_CELL:
        return reference("cell");
    case YARD_OPTION_POINT:
        return list_of(bounded("number", -row->max, row->max), 2, yard_row_has_floor(row) ? 3 : 2);
    case YARD_OPTION_RECT:
        return reference("rect");
    case YARD_OPTION_CELLS:
        return cells_of(row, "cell");
    case YARD_OPTION_NUMBERS:
        return list_of(bounded("number", row->min, row->max), 0, (double)row->max_count);
    case YARD_OPTION_OBJECTS:
        return list_of(define(out, row->items), 0, row->max);
    case YARD_OPTION_CUSTOM:
        break;
    }
    fprintf(stderr, "%s.%s needs a definition\n", table->name, row->name);
    exit(1);
}

/* What the row takes in either coordinates, or NULL if they make no difference. Limits depend on
 * the world's cell size. */
static json_t *loose_type_of(const yard_option_row *row)
{
    if (row->definition)
        return NULL;
    if (row->type == YARD_OPTION_CELLS)
        return cells_of(row, "job_position");
    if (row->type == YARD_OPTION_RECT)
        return reference("job_rect");
    if (row->type == YARD_OPTION_CELL || row->unit == YARD_UNIT_POSITION)
        return reference("job_position");
    if (row->unit == YARD_UNIT_NONE || row->type == YARD_OPTION_BUDGET)
        return NULL;
    if (row->type == YARD_OPTION_POINT)
        return list_of(json_pack("{s:s}", "type", "number"), 2, yard_row_has_floor(row) ? 3 : 2);
    json_t *length =
        json_pack("{s:s,s:i}", "type", "number", row->min > 0 ? "exclusiveMinimum" : "minimum", 0);
    return row->type == YARD_OPTION_NUMBERS ? list_of(length, 0, (double)row->max_count) : length;
}

/* What cells demand of a job's table, beyond the loose types. */
static json_t *demands_of_cells(schema *out, const yard_option_table *table)
{
    json_t *properties = json_object();
    for (const yard_option_row *row = table->rows; row < table->rows + table->row_count; row++) {
        json_auto_t *loose = loose_type_of(row);
        if (row->items)
            json_object_set_new(properties, row->name,
                                json_pack("{s:o}", "items", demands_of_cells(out, row->items)));
        else if (loose)
            json_object_set_new(properties, row->name, type_of(out, table, row));
    }
    return json_pack("{s:o}", "properties", properties);
}

/* Defaults are in words. Generated code would send a `default`, and a field that is sent can mean
 * more than its value: it overrides the job's, or is refused on hexes. */
static json_t *description_of(const yard_option_row *row)
{
    if (row->choices) {
        yard_bytes word = yard_word_at(row->choices, (size_t)row->default_value);
        return json_sprintf("%s; %.*s by default", row->help, (int)word.size, word.at);
    }
    if (row->default_value <= 0)
        return json_string(row->help);
    if (row->type == YARD_OPTION_FLAG)
        return json_sprintf("%s; true by default", row->help);
    return json_sprintf("%s; %.15g by default", row->help, row->default_value);
}

/* Returns a reference to the definition. */
static json_t *define(schema *out, const yard_option_table *table)
{
    json_t *required = json_array();
    json_t *properties = json_object();
    const yard_option_table *parts[] = {table->base, table};
    for (size_t part = !table->base; part < 2; part++) {
        for (size_t i = 0; i < parts[part]->row_count; i++) {
            const yard_option_row *row = &parts[part]->rows[i];
            json_t *property = json_pack("{s:o}", "description", description_of(row));
            json_t *loose = out->is_in_job ? loose_type_of(row) : NULL;
            json_object_update_missing_new(property, loose ? loose : type_of(out, table, row));
            json_object_set_new(properties, row->name, property);
            if (row->required || row->type == YARD_OPTION_TAG)
                json_array_append_new(required, json_string(row->name));
        }
    }
    json_t *definition =
        json_pack("{s:s,s:s,s:o,s:o,s:b}", "description", table->help, "type", "object", "required",
                  required, "properties", properties, "additionalProperties", false);
    /* Code generators skip a `then`. They would make a class for each branch of a bare `oneOf`. */
    json_t *rule = json_object_get(out->rules, table->name);
    if (rule)
        json_object_update_new(definition,
                               json_pack("{s:{s:s},s:O}", "if", "type", "object", "then", rule));
    if (table->base == &yard_world_job && table->row_count > 0)
        json_object_set_new(definition, "allOf",
                            json_pack("[{s:o,s:o}]", "if", reference("in_world"), "else",
                                      demands_of_cells(out, table)));
    json_object_set_new(out->definitions, table->name, definition);
    return reference(table->name);
}

/* Adds tables to a choice among them, twice: code generators read `anyOf`, while the `then` lets a
 * validator name the field that is wrong. */
static void define_all(schema *out, yard_table_list list, const char *tag, json_t *choice)
{
    json_t *by_tag = json_object_get(json_object_get(choice, "then"), "allOf");
    for (size_t i = 0; list(i); i++) {
        json_t *definition = define(out, list(i));
        json_array_append_new(json_object_get(choice, "anyOf"), definition);
        json_array_append_new(by_tag, json_pack("{s:{s:[s],s:{s:{s:s}}},s:O}", "if", "required",
                                                tag, "properties", tag, "const", list(i)->name,
                                                "then", definition));
    }
}

/* Each field of a definition gets one line. */
static void print(json_t *value, int depth)
{
    enum { FIELD_DEPTH = 4 };
    bool is_short = json_object_size(value) == 1 && json_object_get(value, "type");
    bool is_list_of_objects = json_is_object(json_array_get(value, 0));
    if (depth >= FIELD_DEPTH || is_short || (json_object_size(value) == 0 && !is_list_of_objects)) {
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        return;
    }
    void *field = json_object_iter(value);
    putchar(field ? '{' : '[');
    for (size_t i = 0; i < json_object_size(value) + json_array_size(value); i++) {
        printf("%s\n%*s", i ? "," : "", 2 * depth + 2, "");
        if (field)
            printf("\"%s\": ", json_object_iter_key(field));
        print(field ? json_object_iter_value(field) : json_array_get(value, i),
              field ? depth + 1 : FIELD_DEPTH);
        field = json_object_iter_next(value, field);
    }
    printf("\n%*s%c", 2 * depth, "", is_list_of_objects ? ']' : '}');
}

int main(int argc, char **argv)
{
    json_t *root = argc == 2 ? json_load_file(argv[1], JSON_REJECT_DUPLICATES, NULL) : NULL;
    if (!root) {
        fputs("expected the path of a valid rules.json\n", stderr);
        return 1;
    }
    schema out = {json_object_get(root, "definitions"), json_object_get(root, "rules"),
                  .is_in_job = false};
    define_all(&out, yard_change_table, "do", json_object_get(out.definitions, "change"));
    define_all(&out, yard_edit_table, "op", root);
    out.is_in_job = true;
    define_all(&out, yard_job_table, "op", root);
    json_object_del(root, "rules");
    print(root, 0);
    putchar('\n');
    json_decref(root);
    return 0;
}
