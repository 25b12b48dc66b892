/* What became of a path. The kernels, the host tracker and the jobs all use this one status. */
#ifndef KERNELS_TRACK_STATUS_H
#define KERNELS_TRACK_STATUS_H

/* It is stored as one byte. The odd values are the ends that the kernels read as roots. */
typedef enum path_status {
    PATH_FAILED,   /* stuck, ill-conditioned at its end, or not the first to end at its root */
    PATH_REGULAR,  /* alone at a regular root */
    PATH_DIVERGED, /* shown to go to infinity, by the host or by a count that it made */
    PATH_SHARED,   /* the first of several paths at one regular root, of which one has jumped */
    PATH_SINGULAR, /* at a singular root; only the host's endgame finds these */
    PATH_GROWING =
        6 /* undecided: it grew steadily for as far as it was followed, but may yet turn */
} path_status;

#define PATH_HAS_ROOT(status) ((status) % 2 == 1)

#endif
