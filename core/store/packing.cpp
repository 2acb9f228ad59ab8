#include "store/packing.h"

#include "base/error.h"
#include "base/files.h"

#include <fmt/format.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

namespace neartie {
namespace {

constexpr std::size_t LargestPayload = 256 * MiB;

// The default of 3 leaves a recording above a third of its raw replies.
constexpr int CompressionLevel = 7;

enum PackedFlags : std::uint32_t {
    IsChoices = 1,
    IsRounded = 2,
    HasDoubles = 4,
    IsVectors = 8,
    HasExperts = 16,
    HasArrayOfExperts = 32
};

template <typename Column>
void appendColumn(std::string& out, const Column& column) {
    const auto count = static_cast<std::uint32_t>(column.size());
    out.append(reinterpret_cast<const char*>(&count), sizeof count);
    out.append(reinterpret_cast<const char*>(column.data()), column.size() * sizeof(typename Column::value_type));
}

template <typename Value, typename Project>
void appendEntries(std::string& out, const std::vector<Entry>& entries, Project project) {
    std::vector<Value> column(entries.size());
    std::ranges::transform(entries, column.begin(), project);
    appendColumn(out, column);
}

class ColumnReader {
public:
    explicit ColumnReader(std::string_view bytes) : m_bytes(bytes) {}

    template <typename Column>
    Column read() {
        const std::string_view bytes = next(sizeof(typename Column::value_type));
        Column column(bytes.size() / sizeof(typename Column::value_type), 0);
        if (!bytes.empty())
            std::memcpy(column.data(), bytes.data(), bytes.size());
        return column;
    }

    /// Reads one field of every entry. The first such column sets their number.
    template <typename Value, typename Store>
    void readInto(std::vector<Entry>& entries, bool first, Store store) {
        const std::string_view bytes = next(sizeof(Value));
        if (first)
            entries.resize(bytes.size() / sizeof(Value));
        if (bytes.size() != entries.size() * sizeof(Value))
            throw Error("an answer's columns differ in length");
        for (std::size_t index = 0; index < entries.size(); ++index) {
            Value value;
            std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
            store(entries[index], value);
        }
    }

private:
    std::string_view take(std::size_t size) {
        if (size > m_bytes.size())
            throw Error("an answer's payload is cut");
        const std::string_view part = m_bytes.substr(0, size);
        m_bytes.remove_prefix(size);
        return part;
    }

    std::string_view next(std::size_t width) {
        std::uint32_t count = 0;
        std::memcpy(&count, take(sizeof count).data(), sizeof count);
        return take(count * width);
    }

    std::string_view m_bytes;
};

} // namespace

std::string compress(std::string_view bytes) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, CompressionLevel);
    std::string frame(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0)
        throw Error(fmt::format("zstd failed: {}.", ZSTD_getErrorName(size)));
    frame.resize(size);
    return frame;
}

std::string decompress(std::string_view frame, std::size_t limit) {
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        throw Error("compressed data has no valid header");
    if (size > limit)
        throw Error(fmt::format("compressed data would inflate past the limit of {} MiB", limit / MiB));
    std::string bytes(size, '\0');
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(), frame.size()) != size)
        throw Error("compressed data fails its checksum");
    return bytes;
}

std::string pack(const Payload& payload) {
    const Positions& columns = payload.positions();
    const bool doubles = !std::ranges::all_of(columns.entries, &Logprob::isFloat32, &Entry::logprob);
    const std::uint32_t flags = (payload.kind() == AnswerKind::Choices ? IsChoices : 0U) |
                                (payload.kind() == AnswerKind::Vectors ? IsVectors : 0U) |
                                (columns.rounded ? IsRounded : 0U) | (doubles ? HasDoubles : 0U) |
                                (payload.experts().hash.empty() ? 0U : HasExperts) |
                                (payload.experts().array.empty() ? 0U : HasArrayOfExperts);
    std::string out;
    appendColumn(out, std::vector{flags});
    appendColumn(out, payload.text());
    appendColumn(out, payload.ending());
    for (const std::string* experts : {&payload.experts().hash, &payload.experts().array})
        if (!experts->empty())
            appendColumn(out, *experts);
    appendColumn(out, columns.pieces);
    appendColumn(out, columns.pieceEnds);
    appendColumn(out, payload.labels());
    appendColumn(out, columns.ends);
    appendEntries<std::int32_t>(out, columns.entries, &Entry::id);
    appendEntries<std::uint32_t>(out, columns.entries, &Entry::piece);
    if (doubles)
        appendEntries<std::uint64_t>(out, columns.entries, [](const Entry& entry) { return entry.logprob.bits(); });
    else
        appendEntries<float>(out, columns.entries, [](const Entry& entry) { return entry.logprob.value(); });
    return compress(out);
}

PayloadPtr unpack(std::string_view packed) {
    using Numbers = std::vector<std::uint32_t>;
    const std::string bytes = decompress(packed, LargestPayload);
    ColumnReader reader(bytes);
    const auto header = reader.read<Numbers>();
    if (header.size() != 1)
        throw Error("an answer's payload has no header");
    Positions columns{.rounded = (header[0] & IsRounded) != 0};
    auto text = reader.read<std::string>();
    auto ending = reader.read<std::string>();
    RoutedExperts experts{(header[0] & HasExperts) != 0 ? reader.read<std::string>() : "",
                          (header[0] & HasArrayOfExperts) != 0 ? reader.read<std::string>() : ""};
    columns.pieces = reader.read<std::string>();
    columns.pieceEnds = reader.read<Numbers>();
    auto labels = reader.read<Numbers>();
    columns.ends = reader.read<Numbers>();
    reader.readInto<std::int32_t>(columns.entries, true, [](Entry& entry, auto id) { entry.id = id; });
    reader.readInto<std::uint32_t>(columns.entries, false, [](Entry& entry, auto piece) { entry.piece = piece; });
    const auto store = [](Entry& entry, double value) { entry.logprob = Logprob::exactly(value); };
    if ((header[0] & HasDoubles) != 0)
        reader.readInto<double>(columns.entries, false, store);
    else
        reader.readInto<float>(columns.entries, false, store);
    const AnswerKind kind = (header[0] & IsChoices) != 0   ? AnswerKind::Choices
                            : (header[0] & IsVectors) != 0 ? AnswerKind::Vectors
                                                           : AnswerKind::Tokens;
    return std::make_shared<const Payload>(contentOf(kind, {std::move(columns), std::move(labels)}), std::move(text),
                                           std::move(ending), std::move(experts));
}

} // namespace neartie
