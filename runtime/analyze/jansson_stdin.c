/* Jansson's parser shares an object file with json_loadf, which compares its argument with `stdin`.
 * Debian's archive refers to that in a way that a shared library cannot, so the library has a
 * hidden symbol of the name. Nothing reads it: the library calls neither json_loadf nor anything on
 * stdin. This file must not include stdio.h. */
__attribute__((visibility("hidden"))) void *const stdin = 0;
