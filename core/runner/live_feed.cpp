#include "runner/live_feed.h"

#include "base/files.h"
#include "replies/reply.h"

#include <utility>

namespace neartie {
namespace {

constexpr std::size_t MostLiveBytes = 8 * MiB;
constexpr std::size_t MostLiveRounds = 8;

/// `shown` counts the stream's tokens so far, because SGLang's events repeat them.
LiveTokens tokensIn(std::string_view events, std::size_t& shown) {
    const Answer answer = parseReply(events).answer;
    const PayloadPtr& payload = answer.payload;
    const bool fromTheStart = answer.counts.generatedTokens == static_cast<std::int64_t>(payload->size());
    std::vector<std::string> tokens;
    for (std::size_t position = fromTheStart ? shown : 0; position < payload->size(); ++position)
        tokens.emplace_back(payload->bytes(payload->chosen(position)));
    shown += tokens.size();
    if (!payload->hasBytes() && !payload->text().empty())
        tokens = {payload->text()};
    return {.tokens = std::move(tokens), .payload = payload, .isFromTheStart = fromTheStart};
}

} // namespace

bool LiveFeed::follows(StartId start) {
    const std::scoped_lock lock(m_mutex);
    m_followed = m_followed.value_or(start);
    return m_followed == start;
}

void LiveFeed::letGo(StartId start) {
    const std::scoped_lock lock(m_mutex);
    if (m_followed == start)
        m_followed.reset();
}

void LiveFeed::beginRound(LiveRound round) {
    const std::scoped_lock lock(m_mutex);
    if (m_pending.size() == MostLiveRounds)
        m_pending.erase(m_pending.begin());
    m_pending.push_back({std::move(round)});
}

void LiveFeed::push(int copy, std::string_view bytes) {
    const std::scoped_lock lock(m_mutex);
    if (m_pending.empty())
        return;
    Stream& stream = m_pending.back().streams[copy];
    m_bytes += bytes.size();
    stream.dropped = stream.dropped || m_bytes > MostLiveBytes;
    if (!stream.dropped)
        stream.unread += bytes;
}

void LiveFeed::finish(int copy) {
    const std::scoped_lock lock(m_mutex);
    if (!m_pending.empty())
        m_pending.back().streams[copy].finished = true;
}

std::vector<LiveUpdate> LiveFeed::drain() {
    std::vector<Pending> taken;
    {
        const std::scoped_lock lock(m_mutex);
        if (m_pending.empty())
            return {};
        taken = std::exchange(m_pending, {{.round = m_pending.back().round, .announced = true}});
        m_bytes = 0;
        // Part of an event, or of a reply that is not streamed, waits for its rest.
        for (auto& [copy, stream] : taken.back().streams) {
            const bool byLines = !stream.unread.starts_with("{\n") && !stream.unread.starts_with("{\r");
            const std::size_t whole = stream.finished ? stream.unread.size()
                                      : byLines       ? stream.unread.rfind('\n') + 1
                                                      : 0;
            if (!stream.finished && (whole < stream.unread.size() || stream.dropped))
                m_pending.back().streams[copy] = {stream.unread.substr(whole), stream.dropped};
            stream.unread.resize(whole);
        }
    }
    std::vector<LiveUpdate> updates;
    for (Pending& pending : taken) {
        if (!pending.announced)
            m_shown.clear();
        LiveUpdate update{std::move(pending.round)};
        for (const auto& [copy, stream] : pending.streams) {
            if (stream.unread.empty() && !stream.dropped)
                continue;
            LiveTokens& arrived = update.copies.emplace_back(tokensIn(stream.unread, m_shown[copy]));
            arrived.copy = copy;
            arrived.dropped = stream.dropped;
        }
        if (!pending.announced || !update.copies.empty())
            updates.push_back(std::move(update));
    }
    return updates;
}

} // namespace neartie
