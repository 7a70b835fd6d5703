/* Every setting, and how its text is read, for the rest of this folder. */
#pragma once
#include "config/values.h"

typedef enum {
    YARD_SETTING_TEXT,
    YARD_SETTING_PATH, /* in a file, it is relative to that file */
    YARD_SETTING_SWITCH,
    YARD_SETTING_COUNT,
    YARD_SETTING_SIZE,
    YARD_SETTING_TIME,
    YARD_SETTING_LEVEL,
    YARD_SETTING_NAMES,
    YARD_SETTING_WORLDS, /* only a file can give these */
} yard_setting_kind;

typedef struct {
    const char *key;
    size_t offset;
    yard_setting_kind kind;
    const char *default_value, *min, *max; /* as a user would write them */
    const char *argument, *summary;
    bool reloads;
} yard_setting;

/* It ends with a NULL key. */
extern const yard_setting yard_setting_table[];

static inline void *yard_setting_in(const yard_settings *settings, const yard_setting *setting)
{
    return (char *)settings + setting->offset;
}

/* Sets error->text to "place: message", with control characters shown as '?'. Returns false. */
__attribute__((format(printf, 3, 4))) bool
yard_settings_refuse(yard_settings_error *error, const char *place, const char *format, ...);

/* Replaces a setting's value. For a list it appends names, separated by commas. */
bool yard_setting_assign(yard_settings *settings, const yard_setting *setting, const char *text,
                         const char *place, yard_settings_error *error);

bool yard_setting_check_name(const char *name, const char *place, yard_settings_error *error);

void yard_strings_clear(yard_strings *strings);
