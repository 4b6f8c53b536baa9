/* Every new name of scope.h, with its type. */
#include <scope.h>

#if !SCOPE_VERSION_AT_LEAST(0, 1, 0) || SCOPE_VERSION_MAJOR + SCOPE_VERSION_MINOR + SCOPE_VERSION_PATCH == 0
#error "the version has gone back"
#endif

/* Programs and other languages' bindings set this much aside for one. */
_Static_assert(sizeof(scope_parent) == 32, "the size of a parent");

int main(void) {
    scope_parent (*current)(void) = scope_current_parent;
    void (*get)(scope_parent *) = scope_get_parent;
    void (*adopt)(const scope_parent *) = scope_adopt, (*release)(const scope_parent *) = scope_release;

    scope_init("run", 0);
    scope_parent parent = current();
    get(&parent);
    adopt(&parent);
    SCOPE_BEGIN("version " SCOPE_VERSION);
    SCOPE_END("version " SCOPE_VERSION);
    release(&parent);
    return scope_finalize();
}
