// late_embedder LIBRARY OPTION: loads the library with dlopen, and collects once. It fails if that
// has brought jemalloc in.
#include <dlfcn.h>
#include <gclab/gc.h>
#include <stdio.h>

#define FIND(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const char *const options[] = {argv[2], "-Xmx8m", "-Xlog:gc"};
    void *library = dlopen(argv[1], RTLD_NOW);
    struct gc_error error;
    if (!library || !FIND(gc_start)(&(struct gc_embedder){0}, 3, options, &error)) {
        fprintf(stderr, "%s\n", library ? error.message : dlerror());
        return 1;
    }
    FIND(gc_collect)(FIND(gc_mutator_attach)(NULL), "Late");
    FIND(gc_finish)();
    return dlsym(library, "mallctl") != NULL;
}
