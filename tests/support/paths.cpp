#include "support/paths.h"

namespace neartie::test {

Path sourceFolder() {
    return NEARTIE_SOURCE_DIR;
}

Path fixture(const Path& name) {
    return sourceFolder() / "tests" / "fixtures" / name;
}

} // namespace neartie::test
