/* A formula is an expression of the .poly language, which works it out at each x. */
#include "runtime/design/formula.h"

#include "compiler/codegen/evaluate.h"
#include "runtime/design/target.h"

#include <math.h>
#include <string.h>

/* Functions that formulas often have, and that equations have no use for. */
static const char FURTHER_FUNCTIONS[] =
    "let e = exp(1); let ln(z) = log(z); let log10(z) = log(z) / log(10);"
    "let log2(z) = log(z) / log(2); let atan(z) = im(log(1 + I*z));"
    "let asin(z) = -I*log(sqrt(1 - z^2) + I*z); let acos(z) = pi/2 - asin(z);"
    "let sinh(z) = (exp(z) - exp(-z)) / 2; let cosh(z) = (exp(z) + exp(-z)) / 2;"
    "let tanh(z) = sinh(z) / cosh(z);";

/* A value is real if its imaginary part is no more than this share of it, or of 1. */
#define REAL_TO_ROUNDING 1e-12

/* Samples misrepresent a formula that strays from their chord by this share of their span. */
#define MOST_STRAY 0.1

static bool parse_guarded(arena *a, const char *source, const model **m, lockstep_error *error) {
    arena_guard guard;
    if (ARENA_TRY(a, &guard, error))
        return false;
    *m = model_parse(a, source, strlen(source), "", false);
    return arena_done(a);
}

/* The parser speaks of the source round the formula, which the user never saw. So its place, its
 * semicolon and its advice on statements are taken out. */
static const char *cause_for_user(arena *a, char *message) {
    static const char *const rewordings[][2] = {{"expected ';' or ','", "expected an operator"},
                                                {"before ';'", "at its end"}};
    message[strcspn(message, "\n")] = '\0';
    char *advice = strstr(message, "; ");
    if (advice && (strstr(advice, "'let") || strchr(advice, '#')))
        *advice = '\0';
    const char *cause = message + (*message == ':' ? strcspn(message, " ") + 1 : 0);
    for (size_t i = 0; i < LENGTH(rewordings); i++) {
        const char *at = strstr(cause, rewordings[i][0]);
        if (at)
            cause = arena_format(a, "%.*s%s%s", (int)(at - cause), cause, rewordings[i][1],
                                 at + strlen(rewordings[i][0]));
    }
    return cause;
}

/* `what` opens the messages. */
static double evaluate_at(arena *parent, const char *expression, double x, const char *what) {
    if (expression[strcspn(expression, ";#=\r\n")] || !expression[strspn(expression, " ")])
        arena_fail(parent, LOCKSTEP_BAD_INPUT, "%s: it must be one expression", what);
    arena *a = arena_child(parent);
    const char *source = arena_format(a, "%s let x = %.17g; variable _y; equation _y = %s\n;",
                                      FURTHER_FUNCTIONS, x, expression);
    const model *m = NULL;
    lockstep_error error;
    if (!parse_guarded(a, source, &m, &error))
        arena_fail(parent, error.status, "%s: %s", what, cause_for_user(a, error.message));
    const double complex value =
        evaluate_node(a, m->graph, m->equations[0].value, (double complex[]){0});
    if (m->equation_count != 1 || !isfinite(cabs(value)) ||
        fabs(cimag(value)) > REAL_TO_ROUNDING * fmax(cabs(value), 1))
        arena_fail(parent, LOCKSTEP_BAD_INPUT, "%s: its value is not a finite real number", what);
    arena_free(a);
    return 0 - creal(value);
}

void formula_read_pair(arena *a, double pair[2], const char *name, const char *text) {
    const char *what = arena_format(a, "%s '%.100s'", name, text), *comma = strchr(text, ',');
    if (!comma || strchr(comma + 1, ','))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: it takes two numbers with a comma between", what);
    const double first =
                     evaluate_at(a, arena_format(a, "%.*s", (int)(comma - text), text), 0, what),
                 second = evaluate_at(a, comma + 1, 0, what);
    const bool is_range = strcmp(name, "range") == 0;
    if (is_range ? first == second : first == 0 || second == 0)
        arena_fail(a, LOCKSTEP_BAD_INPUT, "%s: %s", what,
                   is_range ? "its ends are the same" : "neither may be 0");
    pair[0] = first;
    pair[1] = second;
}

/* Without the `y =` or `f(x) =` that it may begin with. */
static const char *right_side(const char *text) {
    const size_t head = strspn(text, " yf(x)");
    return text[head] == '=' ? text + head + 1 : text;
}

static double x_at(const task_formula *f, double share) {
    return (1 - share) * f->range[0] + share * f->range[1];
}

static double value_at(arena *a, const task_formula *f, double x) {
    return evaluate_at(a, right_side(f->text), x,
                       arena_format(a, "the formula '%.100s' at x = %g", f->text, x));
}

checked_task formula_sample(arena *a, const task_formula *f, int positions) {
    if (f->range[0] == f->range[1])
        arena_fail(a, LOCKSTEP_BAD_INPUT, "a formula needs the range of x, as in 'range 1,2'");
    const checked_task task = design_task_of_pairs(a, f->text, "input", "output", positions);
    double low = INFINITY, high = -INFINITY;
    for (int j = 0; j < positions; j++) {
        const double share = j / (positions - 1.0);
        const double x = x_at(f, share), y = value_at(a, f, x);
        task.values[2 * j] = f->swings[0] != 0 ? share * f->swings[0] : x;
        task.values[2 * j + 1] = y;
        low = fmin(low, y);
        high = fmax(high, y);
    }
    if (!isnormal(high - low))
        arena_fail(a, LOCKSTEP_BAD_INPUT, "the formula '%.100s' has one value all over its range",
                   f->text);
    const double first = task.values[1];
    for (int j = 0; f->swings[0] != 0 && j < positions; j++)
        task.values[2 * j + 1] = (task.values[2 * j + 1] - first) / (high - low) * f->swings[1];
    return task;
}

/* Each step is probed at its golden section, which no period of the formula is likely to share. */
const char *formula_doubt(arena *a, const task_formula *f, int positions) {
    const double part = (3 - sqrt(5)) / 2, step = 1 / (positions - 1.0);
    double before = value_at(a, f, f->range[0]), low = before, high = before, worst = 0, where = 0;
    for (int j = 1; j < positions; j++) {
        const double x = x_at(f, (j - 1 + part) * step),
                     after = value_at(a, f, x_at(f, j / (positions - 1.0)));
        const double stray = fabs(value_at(a, f, x) - before - part * (after - before));
        where = stray > worst ? x : where;
        worst = fmax(worst, stray);
        low = fmin(low, after);
        high = fmax(high, after);
        before = after;
    }
    if (worst <= MOST_STRAY * (high - low))
        return NULL;
    return arena_format(a,
                        "the formula changes too fast near x = %.4g for %d positions to follow it, "
                        "and errors are taken at those alone. %s",
                        where, positions,
                        strstr(f->text, "sin") || strstr(f->text, "cos") || strstr(f->text, "tan")
                            ? "sin, cos and tan take radians, so for degrees write sin(x*pi/180)"
                            : "Give more positions, or a range without a pole");
}
