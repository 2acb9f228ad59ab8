#include "masking/marks.h"

#include "base/error.h"
#include "base/files.h"
#include "base/sha256.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <random>

namespace neartie {
namespace {

// A tag says which key made it, and then which value it stands for.
constexpr std::size_t KeyDigits = 4;
constexpr std::size_t ValueDigits = 6;

Path tagKeyFolder() {
    if (const char* state = std::getenv("XDG_STATE_HOME"); state != nullptr && *state == '/')
        return Path(state) / "neartie";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home == '/' ? Path(home) / ".local/state/neartie" : Path();
}

/// Where no key can be kept, one for this process still tells arms apart.
std::string loadTagKey() {
    std::random_device device;
    std::string fresh;
    while (fresh.size() < 64)
        fresh += fmt::format("{:08x}", device());
    const Path folder = tagKeyFolder();
    if (folder.empty())
        return fresh;
    const Path file = folder / "mask-key";
    std::error_code ignored;
    try {
        if (!exists(file, ignored)) {
            create_directories(folder, ignored);
            permissions(folder, std::filesystem::perms::owner_all, ignored);
            writeFile(file, fresh);
        }
        const std::string kept = readFileStart(file, fresh.size());
        return kept.size() == fresh.size() ? kept : fresh;
    } catch (const Error&) {
        return fresh;
    }
}

const std::string& tagKey() {
    static const std::string key = loadTagKey();
    return key;
}

std::string ownTagStart() {
    return fmt::format("{}-{}", MaskMark, toHex(sha256(tagKey())).substr(0, KeyDigits));
}

} // namespace

std::string taggedMark(std::string_view value) {
    return ownTagStart() + toHex(sha256(tagKey() + std::string(value))).substr(0, ValueDigits);
}

std::size_t markLength(std::string_view text) {
    if (!text.starts_with(MaskMark))
        return 0;
    const std::string_view rest = text.substr(MaskMark.size());
    const auto digits = [&](const char* allowed) {
        return rest.starts_with('-') ? std::min(rest.find_first_not_of(allowed, 1), rest.size()) - 1 : 0;
    };
    const std::size_t tag = KeyDigits + ValueDigits;
    const std::size_t suffix = digits("0123456789abcdef") >= tag ? tag : digits("0123456789");
    return MaskMark.size() + (suffix > 0 ? suffix + 1 : 0);
}

bool fitsMarks(std::string_view recorded, std::string_view actual) {
    // Which beginnings of `actual` the part of `recorded` so far can stand for.
    std::vector<std::size_t> ends{0};
    while (!recorded.empty() && !ends.empty()) {
        const std::size_t mark = markLength(recorded);
        const bool own = mark > MaskMark.size() + ValueDigits && recorded.starts_with(ownTagStart());
        const std::string_view part = recorded.substr(0, mark > 0 ? mark : recorded.find(MaskMark));
        std::vector<std::size_t> next;
        for (const std::size_t end : ends) {
            if (mark == 0) {
                if (actual.substr(end).starts_with(part))
                    next.push_back(end + part.size());
                continue;
            }
            if (own) {
                for (std::size_t at = end + 1; at <= actual.size(); ++at)
                    if (taggedMark(actual.substr(end, at - end)) == part)
                        next.push_back(at);
                continue;
            }
            const std::size_t wordEnd = std::min(actual.find_first_of(" \t\n\"'&", end), actual.size());
            for (std::size_t at = std::max(end, next.empty() ? 0 : next.back()) + 1; at <= wordEnd; ++at)
                next.push_back(at);
        }
        ends = std::move(next);
        recorded.remove_prefix(part.size());
    }
    return !ends.empty() && ends.back() == actual.size();
}

} // namespace neartie
