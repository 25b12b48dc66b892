/* Loaded with LD_PRELOAD, to show a machine whose PCI devices are the folders in $PCI_DEVICES, and
 * that has no NVIDIA driver. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int glob(const char *pattern, int flags, int (*failed)(const char *, int), glob_t *found) {
    static const char devices[] = "/sys/bus/pci/devices";
    int (*real)(const char *, int, int (*)(const char *, int), glob_t *) = dlsym(RTLD_NEXT, "glob");
    char moved[4096];
    if (strncmp(pattern, devices, strlen(devices)) != 0)
        return real(pattern, flags, failed, found);
    snprintf(moved, sizeof moved, "%s%s", getenv("PCI_DEVICES"), pattern + strlen(devices));
    return real(moved, flags, failed, found);
}

void *dlopen(const char *name, int flags) {
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return name && strcmp(name, "libcuda.so.1") == 0 ? NULL : real(name, flags);
}
