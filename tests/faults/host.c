/* A program that embeds the library in awkward circumstances, and prints all that it gets from it.
 *
 *   host plain     as any program would
 *   host locale    after setlocale, as Qt does
 *   host starved   where no thread can be started, and `host scarce` where only every third can
 *   host fork      in a child, after the parent has done the same, with old solvers and new ones */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <lockstep.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INSTANCES = 200, PATIENCE_SECONDS = 200 };

static const char source[] = "variables x, y; parameters r, k;"
                             "equation x^2 + 1.5*y^2 = r^2, x*y - 0.25*sqrt(2)*x = k;";
static int one_thread_in = 1; /* starts; 0 for none */
static char mark;             /* this program's decimal mark */
static FILE *out;

__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          void *(*body)(void *), void *context) {
    static atomic_int asked;
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    if (one_thread_in && ++asked % one_thread_in == 0)
        return real(thread, attributes, body, context);
    fputs("refused a thread\n", stderr);
    return EAGAIN;
}

static void require(bool ok, const char *message) {
    if (ok)
        return;
    fprintf(stderr, "%s\n", message);
    _exit(1);
}

static char present_mark(void) {
    char text[8];
    snprintf(text, sizeof text, "%.1f", 0.5);
    return text[1];
}

static void print_note(void *context, bool warning, const char *text) {
    (void)context, (void)warning;
    require(present_mark() == mark, "a note came in another locale");
    fprintf(stderr, "%s\n", text);
}

static bool print_roots(void *context, const lockstep_roots *found) {
    (void)context;
    require(present_mark() == mark, "roots came in another locale");
    for (size_t i = 0; i < 2 * found->count * found->slots; i++) {
        char text[LOCKSTEP_NUMBER_BYTES];
        const int length = (int)lockstep_number_print(text, found->values[i].re);
        fprintf(out, "%.*s %s\n", length, text, found->digits ? found->digits[2 * i] : "");
    }
    return true;
}

static bool print_file(void *context, const char *name, const void *content, size_t length) {
    (void)context, (void)name;
    return fwrite(content, 1, length, out) == length;
}

static void solve(lockstep_solver *solver, lockstep_batch batch) {
    lockstep_summary summary;
    lockstep_error error;
    batch.deliver = print_roots;
    require(!lockstep_solve(solver, &batch, &summary, &error), error.message);
    require(summary.counts.roots == 4 * batch.count, "roots are missing");
    fprintf(stderr, "solved on the %s\n", summary.device == LOCKSTEP_DEVICE_GPU ? "gpu" : "cpu");
}

static void work(lockstep_solver *solver) {
    lockstep_complex parameters[2 * INSTANCES];
    for (int i = 0; i < 2 * INSTANCES; i++)
        parameters[i] = (lockstep_complex){1.5 + 0.01 * i, 0};
    solve(solver, (lockstep_batch){.count = INSTANCES, .parameters = parameters});
    solve(solver, (lockstep_batch){.count = 1, .assignments = "r=2.5, k=0.1+I", .digits = 30});
    lockstep_error error;
    char *start;
    require(!lockstep_start(solver, &start, &error), error.message);
    fputs(start, out);
    lockstep_free(start);
    const lockstep_compilation files = {.name = "Ii", .bundle = true, .deliver = print_file};
    require(!lockstep_compile(solver, &files, &error), error.message);
    require(present_mark() == mark, "the library left another locale behind");
}

static lockstep_solver *make_solver(const lockstep_system *system) {
    const lockstep_options options = {
        .threads = 4, .disabled = LOCKSTEP_NO_INTERPRETER, .note = print_note};
    lockstep_solver *solver;
    lockstep_error error;
    require(!lockstep_solver_create(&solver, system, &options, &error), error.message);
    return solver;
}

int main(int count, char **words) {
    const char *mode = count == 2 ? words[1] : "";
    require(strcmp(mode, "locale") != 0 || setlocale(LC_ALL, ""), "there is no such locale");
    mark = present_mark();
    fprintf(stderr, "a half is 0%c5\n", mark);
    one_thread_in = strcmp(mode, "starved") == 0 ? 0 : strcmp(mode, "scarce") == 0 ? 3 : 1;
    lockstep_system *system;
    lockstep_error error;
    require(!lockstep_system_parse(&system, source, strlen(source), "own", &error), error.message);
    lockstep_solver *solver = make_solver(system);
    if (strcmp(mode, "fork") == 0) {
        out = tmpfile();
        work(solver);
        int status = 0;
        if (fork() != 0)
            _exit(wait(&status) < 0 || status != 0);
        alarm(PATIENCE_SECONDS);
        fputs("forked\n", stderr);
        work(solver);
        lockstep_solver_free(solver);
        solver = make_solver(system);
    }
    out = stdout;
    work(solver);
    lockstep_solver_free(solver);
    lockstep_system_free(system);
    return 0;
}
