/* Loaded with LD_PRELOAD into a rank, to make its launcher seem to have eight CPUs. The CPUs that
 * the rank then asks for are printed on standard error, and not granted. */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

int sched_getaffinity(pid_t id, size_t size, cpu_set_t *set) {
    int (*real)(pid_t, size_t, cpu_set_t *) = dlsym(RTLD_NEXT, "sched_getaffinity");
    if (id != getppid())
        return real(id, size, set);
    CPU_ZERO_S(size, set);
    for (int cpu = 0; cpu < 8; cpu++)
        CPU_SET_S(cpu, size, set);
    return 0;
}

int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *set) {
    (void)id;
    unsigned bits = 0;
    for (int cpu = 0; cpu < 8; cpu++)
        bits |= (unsigned)CPU_ISSET_S(cpu, size, set) << cpu;
    fprintf(stderr, "asked for CPUs %02x\n", bits);
    return 0;
}
