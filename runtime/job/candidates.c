/* From the ends of the paths that were tracked to the roots of the whole family. */
#include "compiler/algebra/derive.h"
#include "compiler/codegen/evaluate.h"
#include "runtime/job/pipeline.h"
#include "runtime/kernels/track/names.h"

#include <string.h>

const program *candidates_images(arena *a, const layout *l) {
    int count = l->images.order > 1 ? l->images.order * l->family->unknowns : 0;
    return program_build(a, count ? l->images.graph : l->family->graph, l->images.nodes, count);
}

/* For each exclusion and pole, how far it is from holding and its sensitivity to errors. Its terms
 * may be in different units, so each is measured against its own size. */
static const program *exclusions_of(arena *a, const family *f) {
    graph *g = graph_create(a);
    int count = f->exclusion_count + f->pole_count;
    node *outputs = NEW(a, node, 2 * count);
    for (int k = 0; k < count; k++) {
        model_exclusion e = k < f->exclusion_count
                                ? f->exclusions[k]
                                : (model_exclusion){1, &f->poles[k - f->exclusion_count]};
        for (int t = 0; t < e.count; t++) {
            node term, size;
            graph_import(g, &term, f->graph, &e.terms[t], 1, NULL);
            derive_rounding(g, &size, &term, 1);
            node gap = graph_apply(g, OP_SIZE, term, NODE_NONE), *sum = &outputs[2 * k];
            sum[0] = t ? graph_add(g, graph_mul(g, sum[0], size), graph_mul(g, gap, sum[1])) : gap;
            sum[1] = t ? graph_mul(g, sum[1], size) : size;
        }
    }
    return program_build(a, g, outputs, 2 * count);
}

void candidates_describe(arena *a, kernel_spec *spec, const layout *l) {
    const family *f = l->family;
    SET_SHAPE(spec, UNKNOWNS, f->unknowns);
    SET_SHAPE(spec, PARAMETERS, f->parameters);
    SET_SHAPE(spec, BLOCKS, l->block_count);
    SET_SHAPE(spec, IMAGES, l->images.order > 1 ? l->images.order : 1);
    SET_SHAPE(spec, EXCLUSIONS, f->exclusion_count + f->pole_count);
    SET_SHAPE(spec, SCREENED, l->screened);
    SET_PROGRAM(spec, images, candidates_images(a, l));
    SET_PROGRAM(spec, exclusions, exclusions_of(a, f));
}

found candidates_locate(arena *a, stream *s, const course *c, const workspace *spaces) {
    const layout *l = c->pipeline->layout;
    int n = l->family->unknowns;
    found_block *blocks = NEW(a, found_block, l->block_count);
    found_place *places = NEW(a, found_place, n);
    for (int b = 0; b < l->block_count; b++) {
        const workspace *w = &spaces[l->blocks[b].part];
        blocks[b] = (found_block){
            w->ends, w->fates, w->errors, w->paths, (uint32_t)w->tracker->unknowns, false};
        for (int earlier = 0; earlier < b; earlier++)
            blocks[b].copy |= blocks[earlier].ends == w->ends;
        for (int i = 0; i < w->tracker->unknowns; i++)
            places[l->blocks[b].unknowns[i]] = (found_place){(uint32_t)b, (uint32_t)i};
    }
    return (found){NULL, DEVICE_COPY(s, blocks, l->block_count), DEVICE_COPY(s, places, n),
                   DEVICE_COPY(s, l->candidates, l->candidate_count * (l->block_count + 1)),
                   DEVICE_COPY(s, c->scales, n)};
}

static path_status worse(path_status a, path_status b) {
    return a == PATH_DIVERGED || b == PATH_REGULAR ? a : b;
}

double complex *candidates_expand(arena *a, const pipeline *p, uint8_t *fates,
                                  const part_ends *parts, const double complex *parameters) {
    const layout *l = p->layout;
    size_t n = (size_t)l->family->unknowns;
    double complex *roots = NEW(a, double complex, (size_t)l->candidate_count *n);
    double complex *images = NEW(a, double complex, p->images->output_count);
    double complex *work = NEW(a, double complex, p->images->slot_count + 1);
    for (int k = 0; k < l->candidate_count; k++) {
        const int32_t *paths = l->candidates + k * (l->block_count + 1);
        double complex *x = roots + (size_t)k * n;
        path_status fate = PATH_REGULAR;
        for (int b = 0; b < l->block_count; b++) {
            const layout_block *block = &l->blocks[b];
            int size = l->parts[block->part].family->unknowns;
            for (int i = 0; i < size; i++)
                x[block->unknowns[i]] = parts[block->part].ends[paths[b] * size + i];
            if (fates)
                fate = worse(fate, path_fate_of(parts[block->part].fates[paths[b]]));
        }
        if (paths[l->block_count] > 0) {
            evaluate_double(p->images, images, x, parameters, NULL, work);
            memcpy(x, images + (size_t)paths[l->block_count] * n, n * sizeof *x);
        }
        if (fates)
            fates[k] = fate;
    }
    return roots;
}
