/* A launcher's variables are inherited by everything that its processes start, so they alone do not
 * make a command a rank. The process that the launcher itself started is called the task here. A
 * command is a rank if it is the task, or the first that a wrapper such as `time` or a script runs.
 */
#include "cli/run/launcher.h"

#include "cli/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Together these tell one rank of one launch from every other. */
static const char *const identity[] = {"OMPI_COMM_WORLD_SIZE",
                                       "OMPI_COMM_WORLD_RANK",
                                       "PMIX_NAMESPACE",
                                       "PMIX_RANK",
                                       "PMI_SIZE",
                                       "PMI_RANK",
                                       "SLURM_STEP_ID",
                                       "SLURM_STEP_NUM_TASKS"};

typedef struct process {
    int id, parent;
    unsigned long long began; /* in clock ticks; with the id, it names the process for good */
} process;

static process task;
static bool repeats;

/* A file of /proc/ID. It is empty if it cannot be read, as for another user's process. */
static buffer read_about(int id, const char *name) {
    char *path = format_text("/proc/%d/%s", id, name), part[4096];
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    release(path);
    buffer text = {0};
    buffer_append(&text, "", 0);
    if (descriptor < 0)
        return text;
    for (ssize_t length; (length = read(descriptor, part, sizeof part)) > 0;)
        buffer_append(&text, part, (size_t)length);
    close(descriptor);
    return text;
}

static process describe(int id) {
    enum { PARENT_FIELD = 4, BEGAN_FIELD = 22 }; /* as proc(5) numbers them */
    process p = {.id = id};
    buffer text = read_about(id, "stat");
    const char *at = strrchr(text.data, ')'); /* the second field is a name, and may hold spaces */
    for (int field = 3; at && (at = strchr(at + 1, ' ')); field++)
        if (field == PARENT_FIELD)
            p.parent = (int)strtol(at, NULL, 10);
        else if (field == BEGAN_FIELD)
            p.began = strtoull(at, NULL, 10);
    release(text.data);
    return p;
}

static bool has_our_identity(int id) {
    buffer variables = read_about(id, "environ");
    bool same = true;
    for (size_t i = 0; same && i < LENGTH(identity); i++) {
        const char *value = getenv(identity[i]);
        if (!value)
            continue;
        char *wanted = format_text("%s=%s", identity[i], value);
        const char *entry = variables.data, *end = entry + variables.length;
        while (entry < end && strcmp(entry, wanted) != 0)
            entry += strlen(entry) + 1;
        same = entry < end;
        release(wanted);
    }
    release(variables.data);
    return same;
}

static bool uses_mpi(int id) {
    buffer maps = read_about(id, "maps");
    const bool found = strstr(maps.data, "/libmpi") != NULL;
    release(maps.data);
    return found;
}

static bool is_terminal(int id, int descriptor) {
    char *path = format_text("/proc/%d/fd/%d", id, descriptor), target[32] = {0};
    const bool found =
        readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/dev/pts/") == target;
    release(path);
    return found;
}

/* Finds the task. Returns false if it is a user's shell, or if an MPI program is the rank. */
static bool find_task(void) {
    task = describe(getpid());
    while (task.parent && has_our_identity(task.parent)) {
        task = describe(task.parent);
        if (uses_mpi(task.id))
            return false;
    }
    /* Open MPI makes every task's standard output a terminal, but neither of the other two. */
    return task.id == getpid() ||
           !(is_terminal(task.id, STDIN_FILENO) || is_terminal(task.id, STDERR_FILENO));
}

/* A file records that a wrapper has had its turn, if possible in a folder that the launcher clears
 * away. The task itself only looks for it, since a shell becomes its last command. */
static bool take_turn(void) {
    const char *folders[] = {getenv("PMIX_SERVER_TMPDIR"), getenv("TMPDIR"), "/tmp"};
    const bool wrapped = task.id != getpid();
    bool taken = false, recorded = false;
    for (size_t i = 0; !taken && !recorded && i < LENGTH(folders); i++) {
        if (!folders[i] || !*folders[i])
            continue;
        char *path = format_text("%s/lockstep-rank-%d-%llu", folders[i], task.id, task.began);
        const int descriptor =
            open(path, O_RDONLY | O_CLOEXEC | (wrapped ? O_CREAT | O_EXCL : 0), 0600);
        taken = wrapped ? descriptor < 0 && errno == EEXIST : descriptor >= 0;
        recorded = descriptor >= 0;
        if (descriptor >= 0)
            close(descriptor);
        release(path);
    }
    return !taken;
}

static long count_in(const char *name) {
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : 0;
}

long launcher_claim_rank(void) {
    long count = count_in("OMPI_COMM_WORLD_SIZE");
    count = count ? count : count_in("PMI_SIZE");
    /* Slurm counts the tasks of every step, whether or not it has set up MPI for them. */
    const bool has_mpi = count || getenv("PMIX_RANK");
    count = count ? count : count_in("SLURM_STEP_NUM_TASKS");
    if (count < 2 || !find_task())
        return 1;
    if (has_mpi && take_turn())
        return count;
    repeats = true;
    if (has_mpi)
        note("This command runs by itself, because an earlier one has joined MPI as this rank. To "
             "share its work, give it an mpirun or srun of its own.");
    else
        note("This command runs by itself, because Slurm has not set up MPI for these %ld tasks. "
             "To share its work, use `srun --mpi=pmix`.",
             count);
    return 1;
}

bool launcher_repeats_command(void) {
    return repeats;
}

/* Open MPI 4 passes on its options, so it shows when a binding is only its default. */
static bool bound_by_default(void) {
    static const char *const choices[] = {
        "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_bind_to_core",
        "OMPI_MCA_hwloc_base_cpu_list",       "OMPI_MCA_hwloc_base_cpu_set",
        "OMPI_MCA_rmaps_base_mapping_policy", "OMPI_MCA_rmaps_base_cpus_per_proc",
        "OMPI_MCA_rmaps_base_cpus_per_rank",  "OMPI_MCA_orte_rankfile",
        "OMPI_MCA_rmaps_rank_file_path"};
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (getenv(choices[i]))
            return false;
    return getenv("OMPI_MCA_orte_bound_at_launch") != NULL;
}

/* Open MPI binds each of two ranks to a single core, as suits programs that have no threads. */
void launcher_share_cores(const rank_place *place) {
    cpu_set_t own, all;
    if (!getenv("OMPI_COMM_WORLD_SIZE") || sched_getaffinity(0, sizeof own, &own) != 0 ||
        sched_getaffinity(task.parent, sizeof all, &all) != 0)
        return;
    const int had = CPU_COUNT(&own), share = CPU_COUNT(&all) / place->local_count;
    if (had >= share)
        return;
    CPU_ZERO(&own);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &all) && seen++ / share == place->local_rank)
            CPU_SET(cpu, &own);
    if (!bound_by_default() || sched_setaffinity(0, sizeof own, &own) != 0)
        warning("each rank is bound to %d of this machine's %d CPUs, so some are idle. Give mpirun "
                "--bind-to none to use them all",
                had, CPU_COUNT(&all));
}
