// Linked into the programs that LeakSanitizer checks. It cannot name, and so cannot suppress, a driver that has
// been unloaded.
int dlclose(void* library) {
    (void)library;
    return 0;
}
