#include "hosts/local_server.h"

#include "base/error.h"
#include "base/sha256.h"
#include "base/text.h"
#include "hosts/file_hashes.h"
#include "hosts/fresh_files.h"
#include "hosts/gguf_facts.h"
#include "hosts/launch_context.h"
#include "masking/harmless.h"
#include "model/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace neartie {
namespace {

/// Whether the file given to this flag or variable is left out: a log changes with every start, and the hash of a
/// short secret gives it away.
bool namesLogOrSecret(std::string_view label) {
    const std::string words = "-" + replaceAll(lowercase(label), "_", "-") + "-";
    static constexpr std::array marks{"-log-", "-logfile-", "-key-", "-keyfile-", "-token-", "-secret-", "-password-"};
    return namesSecret(replaceAll(replaceAll(words, "-file-", "-"), "-path-", "-")) ||
           std::ranges::any_of(marks, [&](const char* mark) { return contains(words, mark); });
}

/// For "m-00001-of-00003.gguf" all three, since the engine finds the others by name. Else the file alone.
std::vector<Path> shardsOf(const Path& file) {
    static constexpr std::string_view shape = "-00001-of-00003.gguf";
    const std::string name = file.filename();
    if (name.size() <= shape.size() || !name.ends_with(".gguf"))
        return {file};
    const std::size_t stem = name.size() - shape.size();
    const std::string count = name.substr(stem + shape.find("00003"), 5);
    if (name.compare(stem, 10, "-00001-of-") != 0 || count.find_first_not_of("0123456789") != std::string::npos)
        return {file};
    std::vector<Path> shards{file};
    for (int shard = 2, last = std::stoi(count); shard <= last; ++shard)
        shards.push_back(file.parent_path() / fmt::format("{}-{:05}-of-{}.gguf", name.substr(0, stem), shard, count));
    return shards;
}

template <typename Iterator>
std::set<std::string> regularFilesIn(const Path& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (Iterator entry(folder, std::filesystem::directory_options::follow_directory_symlink, error), end; entry != end;
         entry.increment(error))
        if (entry->is_regular_file(error))
            names.insert(entry->path().lexically_relative(folder));
    return names;
}

/// Weights, with the configuration and tokenizer beside them. None if the folder is not a model's.
std::set<std::string> modelFilesIn(const Path& folder) {
    std::set<std::string> names = regularFilesIn<std::filesystem::directory_iterator>(folder);
    const bool configured = names.contains("config.json");
    const auto isWeights = [&](const std::string& name) {
        return name.ends_with(".safetensors") || name.ends_with(".gguf") || name.ends_with(".onnx") ||
               (configured && (name.ends_with(".bin") || name.ends_with(".pt") || name.ends_with(".pth")));
    };
    if (std::ranges::none_of(names, isWeights))
        return {};
    std::erase_if(names, [&](const std::string& name) {
        return !isWeights(name) && !name.ends_with("config.json") && !name.starts_with("tokenizer") &&
               !name.ends_with(".jinja");
    });
    return names;
}

class LaunchHashes {
public:
    LaunchHashes(Facts& facts, Path folder, std::stop_token stop)
        : m_facts(facts), m_folder(std::move(folder)), m_stop(std::move(stop)) {}

    /// Hashes what `value` names, if it names anything. `label` is its flag or variable.
    void addNamed(std::string_view label, std::string_view value) {
        if (value.empty() || namesLogOrSecret(label) || value.ends_with(".log"))
            return;
        const Path path = m_folder / value;
        std::error_code ignored;
        if (std::filesystem::is_regular_file(path, ignored)) {
            for (const Path& shard : shardsOf(path))
                add(shard, hashOfFile(shard, m_stop));
        } else if (const auto names = modelFilesIn(path); !names.empty()) {
            add(path, hashOfFiles(path, names, m_stop));
        }
    }

    void addFresh(const FreshFile& file) {
        const Path path = m_folder / file.source;
        std::error_code ignored;
        if (std::filesystem::is_directory(path, ignored))
            add(path, hashOfFiles(path, regularFilesIn<std::filesystem::recursive_directory_iterator>(path), m_stop));
        else if (std::filesystem::is_regular_file(path, ignored))
            add(path, hashOfFile(path, m_stop));
        if (file.content)
            m_facts.push_back(
                {fmt::format("{}{}, edited", HashFactPrefix, freshName(file).string()), toHex(sha256(*file.content))});
    }

private:
    void add(const Path& path, std::string hash) {
        if (!m_seen.insert(path.lexically_normal()).second)
            return;
        const std::string plain = std::string(HashFactPrefix) + freshName({path}).string();
        std::string name = plain;
        for (int number = 2; !valueOf(m_facts, name).empty(); ++number)
            name = fmt::format("{} ({})", plain, number);
        m_facts.push_back({std::move(name), std::move(hash)});
    }

    Facts& m_facts;
    Path m_folder;
    std::stop_token m_stop;
    std::set<Path> m_seen;
};

} // namespace

Facts launchFacts(const LaunchSpec& spec, const std::stop_token& stop) {
    if (stop.stop_requested())
        throw Cancelled();
    const Path folder = workingFolder(spec);
    const Environment environment = environmentWith(spec.env);
    Facts facts;
    LaunchHashes hashes(facts, folder, stop);

    // A program that is missing gets no facts. Launching it is what says so.
    if (const auto program = spec.command.empty() ? std::nullopt : findProgram(spec.command[0], folder, environment)) {
        facts.push_back({"Program", *program});
        hashes.addNamed({}, program->native());
    }
    for (const auto& [name, values] : flagsOf(std::span(spec.command).subspan(spec.command.empty() ? 0 : 1))) {
        for (const std::string& value : values) {
            // Only the first word after a flag is surely its value.
            const std::string label = &value == &values.front() ? name : "";
            hashes.addNamed(label, value);
            if (const std::size_t equals = value.find('='); equals != std::string::npos)
                hashes.addNamed(value.substr(0, equals), value.substr(equals + 1));
            if (std::error_code ignored;
                (label == "-m" || label == "--model") && is_regular_file(folder / value, ignored))
                std::ranges::move(ggufFacts(folder / value), std::back_inserter(facts));
        }
    }
    for (const FreshFile& file : spec.fresh)
        hashes.addFresh(file);

    std::vector<std::string> variables;
    for (const auto& [name, value] : environment) {
        if (!spec.env.contains(name) && !steersEngines(name))
            continue;
        variables.push_back(fmt::format("{}={}", name, replaceAll(value, "\n", "\\n")));
        for (const std::string_view part : split(value, ':'))
            hashes.addNamed(name, part);
    }
    if (!variables.empty())
        facts.push_back({"Environment", join(variables, "\n")});
    return facts;
}

} // namespace neartie
