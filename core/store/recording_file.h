#pragma once

#include "base/files.h"
#include "model/recording.h"

#include <memory>
#include <stop_token>
#include <string>

namespace neartie {

inline constexpr std::string_view RecordingExtension = ".neartie";
/// The recording's name within a bundle.
inline constexpr const char* RecordingMember = "recording.neartie";

/// The request and reply of one answer, as they crossed the wire.
struct Exchange {
    std::string route;
    std::string request;
    std::string reply;
    std::optional<std::int64_t> maxTokens;
    std::size_t choice = 0;
    std::string transportError;
    std::string arrivals;
};

/// Reads a recording, or the one in a bundle. It runs nothing and writes nothing beside the file, which may be
/// crashed or still being written. Every call reads the disk, may throw Error, and is safe from any thread.
class RecordingFile {
public:
    /// Unpacking a bundle and loading can take long, so both throw Cancelled on a stop.
    explicit RecordingFile(const Path& path, const std::stop_token& stop = {});
    ~RecordingFile();

    Recording load(const std::stop_token& stop = {}) const;
    Exchange exchange(AnswerId answer) const;
    std::string log(StartId start) const;
    /// The arms that were tried at the bench, and for one of them the file of those tries, which is a recording too.
    std::vector<ArmId> armsExplored() const;
    std::string exploration(ArmId arm) const;
    /// The files of the operator at this trace's origin, for A and B. A bundle has none, because they hold weights.
    std::optional<std::array<std::string, 2>> operatorInputs(TraceId trace) const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

enum class FileKind { Recording, Bundle, Other };
/// By content, not by name.
FileKind kindOf(const Path& path);

} // namespace neartie
