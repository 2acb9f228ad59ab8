#pragma once

#include <nlohmann/json.hpp>

#include <cstdio>
#include <filesystem>

namespace neartie::preload::tracer {

using Json = nlohmann::ordered_json;

/// The trace, a JSON object a line. Each line is written at once, so that Neartie can read while the server runs.
class TraceFile {
public:
    /// Each process gets a file of its own in the folder, since a server may load its model again in a new one.
    explicit TraceFile(const std::filesystem::path& folder);

    /// Throws Refusal once the file is full, and if the disk is.
    void add(const Json& record);
    /// Ends the trace with the reason.
    void refuse(const std::string& reason);

private:
    bool append(const Json& record);

    std::FILE* m_file = nullptr;
    std::size_t m_size = 0;
};

} // namespace neartie::preload::tracer
