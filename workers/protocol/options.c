#include "workers/protocol/options.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workers/protocol/option_units.h"

enum { NAME_LIST_SIZE = 320 };

static char *list_of(void *target, const yard_option_row *row)
{
    return yard_member_list(target, row->value);
}

static void append_name(char list[NAME_LIST_SIZE], const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, NAME_LIST_SIZE - used, "%s%s", used ? " " : "", name);
}

bool yard_table_choose(const yard_json *object, const char *tag, yard_table_list list,
                       size_t *number)
{
    yard_json value = yard_json_at(object, tag);
    if (!value.value)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "missing");
    for (*number = 0; list(*number); ++*number)
        if (yard_value_says(value.value, list(*number)->name))
            return true;
    char names[NAME_LIST_SIZE] = "";
    for (size_t i = 0; list(i); i++)
        append_name(names, list(i)->name);
    return yard_json_refuse(value, YARD_BAD_REQUEST, "expected one of: %s", names);
}

static bool is_named(const yard_option_row *row, const char *name)
{
    return row->name[0] == name[0] && strcmp(row->name, name) == 0;
}

const yard_option_row *yard_table_row(const yard_option_table *table, const char *name)
{
    for (const yard_option_row *row = table->rows; row < table->rows + table->row_count; row++)
        if (is_named(row, name))
            return row;
    return NULL;
}

void yard_table_init(const yard_option_table *table, void *target)
{
    for (const yard_option_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->default_value == 0)
            continue;
        if (row->type == YARD_OPTION_NUMBER)
            *(double *)yard_member_of(target, row->value) = row->default_value;
        else
            yard_member_set_integer(target, row->value, (int64_t)row->default_value);
    }
}

static size_t item_size(const yard_option_row *row)
{
    return row->items ? row->items->size : sizeof(yard_absolute_cell);
}

static bool allocate_points(void *target, yard_struct_member member, size_t count)
{
    return !member.size || (*(yard_absolute_point **)yard_member_of(target, member) =
                                calloc(count + 1, sizeof(yard_absolute_point)));
}

static bool read_item(const yard_option_row *row, yard_json value, void *target, void *item)
{
    if (!row->items)
        return value.world ? yard_row_read_position(row, value, target, value.index)
                           : yard_json_cell(value, item);
    if (row->model.size)
        memcpy(item, yard_member_of(target, row->model), row->model.size);
    else
        yard_table_init(row->items, item);
    return yard_table_read(row->items, &value, item, item);
}

/* Rows that exclude each other may share these members, so they are left NULL. */
static void release_list(const yard_option_row *row, void *target)
{
    const yard_struct_member members[] = {row->value, row->point};
    for (size_t i = 0; i < YARD_COUNT_OF(members); i++) {
        if (members[i].size && yard_member_list(target, members[i])) {
            free(yard_member_list(target, members[i]));
            memset(yard_member_of(target, members[i]), 0, members[i].size);
        }
    }
}

static bool is_list_of_lists(const yard_value *value)
{
    return yard_value_is(value, YARD_VALUE_LIST) &&
           (yard_value_count(value) == 0 ||
            yard_value_is(yard_value_item(value, 0), YARD_VALUE_LIST));
}

static bool take_list(const yard_option_row *row, yard_json list, void *target)
{
    size_t *count = yard_member_of(target, row->count);
    bool is_lone = row->takes_lone_cell && list.value && !is_list_of_lists(list.value);
    if (is_lone)
        *count = 1;
    else if (list.value ? !yard_json_list(list, (size_t)row->max, count)
                        : !yard_json_check_count(list, *count, (size_t)row->max))
        return false;
    if (list.value && !row->items)
        release_list(row, target);
    char *items = list.value ? calloc(*count + 1, item_size(row)) : list_of(target, row);
    if (!items && list.value)
        return yard_refuse_for_memory(list.fault);
    if (!items)
        return *count == 0 || yard_json_refuse(list, YARD_BAD_REQUEST, "it is NULL");
    memcpy(yard_member_of(target, row->value), &items, sizeof items);
    if (list.value && list.world && !allocate_points(target, row->point, *count))
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; i < *count; i++) {
        yard_json value = is_lone ? list : yard_json_item(&list, i);
        void *item = items + i * item_size(row);
        if (list.value ? !read_item(row, value, target, item)
                       : row->items && !yard_table_check(row->items, &value, item))
            return false;
    }
    return (double)*count >= row->min ||
           yard_json_refuse(list, YARD_BAD_REQUEST, "expected at least one cell");
}

static yard_bytes string_of(yard_json value)
{
    return (yard_bytes){yard_value_string(value.value), yard_value_string_size(value.value)};
}

static bool take_numbers(const yard_option_row *row, yard_json list, void *target)
{
    size_t *count = yard_member_of(target, row->count);
    double **numbers = yard_member_of(target, row->value);
    if (list.value ? !yard_json_list(list, row->max_count, count)
                   : !yard_json_check_count(list, *count, row->max_count))
        return false;
    if (list.value && !(*numbers = calloc(*count + 1, sizeof **numbers)))
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; *numbers && i < *count; i++)
        if (!(row->unit ? yard_json_length : yard_json_real)(yard_json_item(&list, i), row->min,
                                                             row->max, *numbers + i))
            return false;
    return true;
}

static bool read_new_name(yard_json value, const char **copy)
{
    yard_name name;
    if (!yard_json_name(value, &name))
        return false;
    *copy = strdup(name.text);
    return *copy || yard_refuse_for_memory(value.fault);
}

/* For the types in which every value that C can hold is valid. */
static bool read_unranged(const yard_option_row *row, yard_json value, void *target)
{
    void *member = yard_member_of(target, row->value);
    switch (row->type) {
    case YARD_OPTION_FLAG:
        if (!yard_value_is(value.value, YARD_VALUE_FLAG))
            return yard_json_refuse(value, YARD_BAD_REQUEST, "expected true or false");
        yard_member_set_integer(target, row->value, value.value->integer);
        return true;
    case YARD_OPTION_SEED:
        return yard_json_seed(value, member);
    case YARD_OPTION_NAME:
        return yard_json_name(value, member);
    case YARD_OPTION_NAME_OR_EMPTY:
        return yard_value_says(value.value, "") || yard_json_name(value, member);
    case YARD_OPTION_NEW_NAME:
        return read_new_name(value, member);
    case YARD_OPTION_ID:
        return yard_id_parse(string_of(value), member) ||
               yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected a stream ID, such as \"1766640000000-0\"");
    case YARD_OPTION_CELL:
        return value.world ? yard_row_read_position(row, value, target, 0)
                           : yard_json_cell(value, member);
    default:
        return true;
    }
}

/* An unknown word is not stored, since the member may be a bool. */
static bool take_choice(const yard_option_row *row, yard_json value, void *target)
{
    int64_t index = value.value ? (int64_t)yard_word_index(row->choices, string_of(value))
                                : yard_member_integer(target, row->value);
    if (yard_word_at(row->choices, (size_t)index).size == 0)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected one of: %s", row->choices);
    yard_member_set_integer(target, row->value, index);
    return true;
}

static bool take_absolute_point(yard_json value, double max, yard_absolute_point *point)
{
    if (value.value && !yard_json_absolute_point(value, point))
        return false;
    value.value = NULL;
    return yard_json_point(value, max, &(yard_point){point->x, point->y});
}

/* Reads and checks a row's value. If there is none, it checks what the member already holds. */
static bool take_value(const yard_option_row *row, yard_json value, void *target)
{
    if (value.world && row->unit && row->type != YARD_OPTION_CELL && !row->count.size)
        return yard_row_take_measure(row, value, target);
    void *member = yard_member_of(target, row->value);
    double *number = member;
    switch (row->type) {
    case YARD_OPTION_CHOICE:
        return take_choice(row, value, target);
    case YARD_OPTION_INTEGER: {
        int64_t integer = yard_member_integer(target, row->value);
        if (!value.value)
            return yard_json_check_integer(value, integer, (int64_t)row->min, (int64_t)row->max);
        bool ok = yard_json_integer(value, (int64_t)row->min, (int64_t)row->max, &integer);
        yard_member_set_integer(target, row->value, integer);
        return ok;
    }
    case YARD_OPTION_NUMBER:
        return yard_json_real(value, row->min, row->max, number);
    case YARD_OPTION_BUDGET:
        if ((value.value ? yard_value_number(value.value) : *number) > YARD_ABOVE_ANY_PATH) {
            *number = YARD_ABOVE_ANY_PATH;
            return true;
        }
        return yard_json_real(value, 0, YARD_ABOVE_ANY_PATH, number);
    case YARD_OPTION_POINT:
        if (yard_row_has_floor(row))
            return take_absolute_point(value, row->max, member);
        return yard_json_point(value, row->max, member);
    case YARD_OPTION_RECT:
        return yard_json_rect(value, member);
    case YARD_OPTION_NUMBERS:
        return take_numbers(row, value, target);
    case YARD_OPTION_CELLS:
    case YARD_OPTION_OBJECTS:
        return take_list(row, value, target);
    default:
        return !value.value || read_unranged(row, value, target);
    }
}

static bool read_value(const yard_option_row *row, yard_json value, void *target)
{
    if (row->given.size)
        *(bool *)yard_member_of(target, row->given) = true;
    return row->read ? row->read(value, target) : take_value(row, value, target);
}

static size_t base_rows(const yard_option_table *table)
{
    return table->base ? table->base->row_count : 0;
}

/* Rows are numbered from the base's first. */
static const yard_option_row *row_at(const yard_option_table *table, size_t number)
{
    size_t shared = base_rows(table);
    return number < shared ? &table->base->rows[number] : &table->rows[number - shared];
}

static bool refuse_unknown(const yard_option_table *table, yard_json value)
{
    char names[NAME_LIST_SIZE] = "";
    for (size_t i = 0; i < base_rows(table) + table->row_count; i++)
        append_name(names, row_at(table, i)->name);
    return yard_json_refuse(value, YARD_BAD_REQUEST, "unknown field; expected one of: %s", names);
}

/* Puts each field's value at its row's number, and sets that bit of *given. */
static bool match_fields(const yard_option_table *table, const yard_json *object,
                         const yard_value **values, uint32_t *given)
{
    if (!yard_value_is(object->value, YARD_VALUE_OBJECT))
        return yard_json_refuse(*object, YARD_BAD_REQUEST, "expected an object");
    size_t count = base_rows(table) + table->row_count;
    assert(count <= YARD_MAX_ROWS);
    for (size_t field = 0; field < object->value->size; field++) {
        const char *key = yard_value_key(object->value, field);
        size_t i = 0;
        while (i < count && !is_named(row_at(table, i), key))
            i++;
        if (i == count)
            return refuse_unknown(table, yard_json_at(object, key));
        values[i] = yard_value_field(object->value, field);
        *given |= 1U << i;
    }
    for (size_t i = 0; i < count; i++)
        if (row_at(table, i)->required && !(*given >> i & 1))
            return yard_json_refuse(yard_json_at(object, row_at(table, i)->name), YARD_BAD_REQUEST,
                                    "missing");
    return true;
}

bool yard_table_read(const yard_option_table *table, const yard_json *object, void *target,
                     void *base_target)
{
    const yard_value *values[YARD_MAX_ROWS];
    uint32_t unread = 0;
    if (!match_fields(table, object, values, &unread))
        return false;
    for (size_t i = 0; object->world && i < table->row_count; i++)
        if (table->rows[i].world_default)
            yard_member_set_integer(target, table->rows[i].value, table->rows[i].world_default);
    /* Lists of objects wait for a second round, since other rows fill their models. */
    for (bool is_last_round = false; unread; is_last_round = true) {
        for (uint32_t left = unread; left; left &= left - 1) {
            size_t i = (size_t)__builtin_ctz(left);
            const yard_option_row *row = row_at(table, i);
            if (row->items && !is_last_round)
                continue;
            unread &= ~(1U << i);
            if (!read_value(
                    row, (yard_json){values[i], object->fault, object, row->name, 0, object->world},
                    i < base_rows(table) ? base_target : target))
                return false;
        }
    }
    return !table->finish || table->finish(object, target);
}

bool yard_table_read_heading(const yard_option_table *table, const yard_json *object,
                             void *base_target)
{
    const yard_value *values[YARD_MAX_ROWS];
    uint32_t given = 0;
    if (!match_fields(table, object, values, &given))
        return false;
    for (size_t i = 0; i < base_rows(table); i++) {
        const yard_option_row *row = row_at(table, i);
        if (given >> i & 1 && !row->read &&
            !read_value(row, (yard_json){values[i], object->fault, object, row->name, 0, NULL},
                        base_target))
            return false;
    }
    return true;
}

/* Row by row, since most rows allocate nothing and there may be many structs. */
static void release_each(const yard_option_table *table, char *structs, size_t count)
{
    for (const yard_option_row *row = table->rows; row < table->rows + table->row_count; row++) {
        bool allocates = !row->read && (row->count.size || row->type == YARD_OPTION_NEW_NAME);
        for (size_t i = 0; allocates && i < count; i++) {
            void *target = structs + i * table->size;
            char *items = list_of(target, row);
            if (items && row->items)
                release_each(row->items, items, *(size_t *)yard_member_of(target, row->count));
            release_list(row, target);
        }
    }
}

void yard_table_release(const yard_option_table *table, void *target)
{
    release_each(table, target, 1);
}

/* Whether a struct that was filled without JSON leaves the row out. */
static bool is_absent(const yard_option_row *row, void *target)
{
    if (row->given.size)
        return !*(bool *)yard_member_of(target, row->given);
    if (row->type == YARD_OPTION_CHOICE || row->type == YARD_OPTION_INTEGER)
        return (double)yard_member_integer(target, row->value) == row->default_value;
    /* A default of 0 below the range only means that the number comes from a model. */
    return row->type == YARD_OPTION_NUMBER && (row->default_value != 0 || row->min == 0) &&
           *(double *)yard_member_of(target, row->value) == row->default_value;
}

bool yard_table_check(const yard_option_table *table, const yard_json *place, void *target)
{
    /* Backwards, since lists of objects are a table's first rows: a bad value that items have
     * copied from their model is then refused under its own name. */
    for (size_t i = table->row_count; i-- > 0;) {
        const yard_option_row *row = &table->rows[i];
        if (!is_absent(row, target) &&
            !take_value(row, (yard_json){NULL, place->fault, place, row->name, 0, place->world},
                        target))
            return false;
    }
    return !table->finish || table->finish(place, target);
}
