#include "hosts/preloading.h"

#include "base/error.h"
#include "base/text.h"

#include <fmt/format.h>

#include <cstring>
#include <elf.h>
#include <fstream>
#include <sys/xattr.h>

namespace neartie {
namespace {

/// The dynamic loader that an ELF file names, or nothing.
std::string loaderOf(std::ifstream& file, const Elf64_Ehdr& header) {
    for (std::size_t index = 0; index < header.e_phnum; ++index) {
        Elf64_Phdr segment{};
        file.seekg(static_cast<std::streamoff>(header.e_phoff + index * header.e_phentsize));
        if (std::string name; file.read(reinterpret_cast<char*>(&segment), sizeof segment) &&
                              segment.p_type == PT_INTERP &&
                              std::getline(file.seekg(static_cast<std::streamoff>(segment.p_offset)), name, '\0'))
            return name;
    }
    return {};
}

/// Completes "PROGRAM ...". Empty if the loader will obey LD_PRELOAD, after which the library can check the rest.
std::string obstacleToPreloading(const Path& program) {
    using std::filesystem::perms;
    if (std::error_code ignored;
        (status(program, ignored).permissions() & (perms::set_uid | perms::set_gid)) != perms::none ||
        getxattr(program.c_str(), "security.capability", nullptr, 0) > 0)
        return "runs with other privileges, and so loads no library of ours. Give the server itself, and put a program "
               "such as sudo before `neartie invariant`";
    std::ifstream file(program, std::ios::binary);
    Elf64_Ehdr header{};
    if (!file.read(reinterpret_cast<char*>(&header), sizeof header) ||
        std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return "is a script, or no program at all, so what it starts cannot be checked. Give llama-server or ollama itself, "
               "or put `neartie invariant --` before the server inside the script";
    if (header.e_machine != EM_X86_64)
        return "is not for x86-64, and the invariant kernels are. `neartie investigate` finds flags that help";
    if (!contains(loaderOf(file, header), "ld-linux"))
        return "is linked statically, or without the GNU C library. Build llama.cpp with -DBUILD_SHARED_LIBS=ON";
    return {};
}

} // namespace

void addPreload(Environment& environment, const Preload& preload) {
    const std::string file = installedHelper(preload.helper).string();
    // The loader would take it for two files, and go on without them.
    if (contains(file, ":") || (preload.variable == "LD_PRELOAD" && contains(file, " ")))
        throw Error(fmt::format("{} cannot name {}, because of a space or a colon in that path. Move Neartie to a "
                                "folder without one.",
                                preload.variable, file));
    std::string& paths = environment[preload.variable];
    paths.insert(0, file + (paths.empty() ? "" : ":"));
}

void addInvariantKernels(Environment& environment, const Path& program) {
    if (const std::string obstacle = obstacleToPreloading(program); !obstacle.empty())
        throw Error(
            fmt::format("This server cannot be made invariant, because {} {}.", program.filename().string(), obstacle));
    addPreload(environment, {"LD_PRELOAD", InvariantLibrary});
    environment["NEARTIE_INVARIANT_CHECK"] = "1";
    // Restoring a checkpoint of a sliding window can change its own request's cells, and those of others.
    environment["LLAMA_ARG_CTX_CHECKPOINTS"] = "0";
    // Ollama leaves it off on a CPU.
    environment.emplace("OLLAMA_FLASH_ATTENTION", "1");
}

} // namespace neartie
