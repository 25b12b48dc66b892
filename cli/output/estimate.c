#include "cli/output/estimate.h"

#include "cli/base/memory.h"
#include "cli/output/progress.h"

#include <math.h>

static double missing_share(const lockstep_estimate *e, double total) {
    return total > 0 ? 1 - (double)e->found / total : 0;
}

char *estimate_describe(const lockstep_estimate *e) {
    const double orbits = (double)e->orbits * e->roots / fmax(1, (double)e->found);
    if (!isfinite(e->most))
        return format_text("start roots: at least %.0f\n", e->least);
    if (!e->sampled)
        return format_text("start roots: %.0f\norbits: %.0f\n", e->roots, orbits);
    return format_text("start roots: about %.0f\n95%% interval: %.0f to %.0f\norbits: about %.0f\n",
                       e->roots, e->least, e->most, orbits);
}

void estimate_warn(const lockstep_estimate *e, const char *unit) {
    const double share = 100 * missing_share(e, e->roots);
    if (share <= 0)
        warning("the start roots are incomplete, and there is no telling what share of its roots "
                "each %s lacks",
                unit);
    else if (e->sampled)
        warning("the start roots are incomplete: each %s lacks an estimated %.3g%% of its roots "
                "(95%% interval %.3g%% to %.3g%%)",
                unit, share, 100 * missing_share(e, e->least), 100 * missing_share(e, e->most));
    else
        warning("the start roots are incomplete: each %s lacks about %.3g%% of its roots, %s of %s",
                unit, share, group_digits((uint64_t)e->roots - e->found).text,
                group_digits((uint64_t)e->roots).text);
}

static json_t *count_json(double count) {
    return count < 0x1p62 ? json_integer((json_int_t)count) : json_null();
}

json_t *estimate_json(const lockstep_estimate *e) {
    return json_pack("{sosososbsf}", "roots", count_json(e->roots), "least", count_json(e->least),
                     "most", count_json(e->most), "sampled", e->sampled, "missing_share",
                     missing_share(e, e->roots));
}

json_t *estimate_search_json(const lockstep_estimate *e) {
    return json_pack("{sIsIsIsIsf}", "paths", (json_int_t)e->paths, "hard", (json_int_t)e->hard,
                     "strays", (json_int_t)e->strays, "broken", (json_int_t)e->broken,
                     "seconds_left", e->seconds);
}
