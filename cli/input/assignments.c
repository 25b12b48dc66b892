#include "cli/input/assignments.h"

#include "cli/base/memory.h"
#include "cli/options.h"

enum { MOST_LISTED = 40 };

char *join_names(const lockstep_system *system, lockstep_names list, const bool *chosen) {
    buffer names = {0};
    int count = 0;
    for (int i = 0; i < lockstep_system_count(system, list); i++)
        if ((!chosen || chosen[i]) && ++count <= MOST_LISTED)
            buffer_print(&names, "%s%s", count > 1 ? ", " : "",
                         lockstep_system_name(system, list, i));
    buffer_print(&names, "%s", count > MOST_LISTED ? ", ..." : count ? "" : "none");
    return names.data;
}

int assignment_split(const char *flag, char *item, const lockstep_system *system,
                     lockstep_names list, char **value) {
    char *equals = strchr(item, '=');
    if (!equals)
        refuse("--%s: '%s' is not of the form NAME=VALUE", flag, item);
    *equals = '\0';
    *value = equals + 1;
    const int index = lockstep_system_find(system, list, item);
    if (index < 0)
        refuse("--%s: there is no '%s'. The names that it can take are: %s", flag, list_next(&item),
               join_names(system, list, NULL));
    return index;
}

lockstep_complex assignment_value(const char *flag, const char *name, const char *text) {
    lockstep_complex value;
    lockstep_error error;
    const lockstep_status status = lockstep_number_parse(text, &value, &error);
    if (status == LOCKSTEP_BAD_INPUT)
        refuse("--%s %s: %s", flag, name, error.message);
    require(status, &error);
    return value;
}
