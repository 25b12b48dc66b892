/* The names that MATLAB, Mathematica and SymPy use, so that their equations can be pasted in. Each
 * counts only where the file has not declared it. The scanner has their operators. */
#include "compiler/front/lowering.h"

#include <ctype.h>
#include <string.h>

const char *pasted_function(const char *name) {
    static const char *const names[][2] = {
        {"Sqrt", "sqrt"}, {"Sin", "sin"},        {"Cos", "cos"},        {"Tan", "tan"},
        {"Exp", "exp"},   {"Log", "log"},        {"Abs", "abs"},        {"Re", "re"},
        {"Im", "im"},     {"Conjugate", "conj"}, {"conjugate", "conj"}, {"deg2rad", "radians"}};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcmp(name, names[i][0]) == 0)
            return names[i][1];
    return name;
}

static bool is_free(lowering *l, const syntax *s, const char *name) {
    return s->kind == SYNTAX_NAME && strcmp(s->text, name) == 0 && !lower_find(l, s, name);
}

bool pasted_is_call(lowering *l, const syntax *indexed) {
    const char *name = indexed->first->text;
    return isupper((unsigned char)*name) && pasted_function(name) != name &&
           is_free(l, indexed->first, name);
}

bool pasted_is_equation(lowering *l, const syntax *s) {
    return s->kind == SYNTAX_CALL && s->count == 3 && is_free(l, s->first, "Eq");
}

/* E alone, or E^2, is more likely a name that someone forgot to declare. */
node pasted_constant(lowering *l, const syntax *s) {
    if (is_free(l, s, "Pi"))
        return lower_apply(l, s, OP_PI, NODE_NONE, NODE_NONE);
    if (is_free(l, s, "Degree"))
        return lower_degree(l, s);
    if (s->kind != SYNTAX_POWER || !is_free(l, s->first, "E"))
        return NODE_NONE;
    const node exponent = lower_scalar(l, s->last);
    return graph_rational(l->graph, exponent) ? NODE_NONE : lower_function(l, s, OP_EXP, exponent);
}
