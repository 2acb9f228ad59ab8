#include "trace_file.h"

#include "preload/ggml_api.h"

namespace neartie::preload::tracer {

TraceFile::TraceFile(const std::filesystem::path& folder) {
    for (int number = 0; m_file == nullptr && (number == 0 || errno == EEXIST); ++number)
        m_file = std::fopen((folder / (number == 0 ? "trace" : "trace-" + std::to_string(number))).c_str(), "wxe");
}

bool TraceFile::append(const Json& record) {
    const std::string line = record.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
    m_size += line.size();
    return m_file != nullptr && std::fwrite(line.data(), line.size(), 1, m_file) == 1 && std::fflush(m_file) == 0;
}

void TraceFile::add(const Json& record) {
    constexpr std::size_t Largest = std::size_t{500} << 20U;
    if (m_size > Largest)
        throw Refusal("the trace grew past 500 MiB. Trace a shorter prompt or a narrower round");
    if (!append(record))
        throw Refusal("the trace could not be written. Set TMPDIR to a folder with room");
}

void TraceFile::refuse(const std::string& reason) {
    append({{"refused", reason}});
}

} // namespace neartie::preload::tracer
