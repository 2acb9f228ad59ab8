#include "bench/synthetic.h"

#include "base/random.h"
#include "replies/reply.h"
#include "store/recorder.h"
#include "support/measure.h"

#include <fmt/format.h>

#include <cmath>

namespace neartie::bench {
namespace {

std::string wordOf(std::size_t id) {
    Random letters(id);
    std::string word = " ";
    for (std::size_t length = 1 + letters.below(7); length > 0; --length)
        word += static_cast<char>('a' + letters.below(26));
    return word;
}

} // namespace

std::string syntheticReply(int serial, int tokens) {
    static const std::vector<std::string> vocabulary = [] {
        std::vector<std::string> words(50'000);
        for (std::size_t id = 0; id < words.size(); ++id)
            words[id] = wordOf(id);
        return words;
    }();
    Random story(1);
    Random noise(serial);
    std::string text;
    std::vector<std::size_t> ids;
    std::vector<std::string> entries;
    for (int position = 0; position < tokens; ++position) {
        std::vector<std::string> top;
        double logprob = 0;
        for (int rank = 0; rank < 5; ++rank) {
            const auto id = static_cast<std::size_t>(std::pow(50'000.0, story.fraction()));
            const std::string& word = vocabulary[id];
            logprob -= 0.05 + story.fraction() * 1.5;
            top.push_back(fmt::format(R"("id":{},"token":"{}","bytes":[{}],"logprob":{})", id, word,
                                      fmt::join(std::vector<int>(word.begin(), word.end()), ","),
                                      static_cast<double>(static_cast<float>(logprob - noise.fraction() * 0.04))));
            if (rank == 0) {
                ids.push_back(id);
                text += word;
            }
        }
        entries.push_back(fmt::format(R"({{{},"top_logprobs":[{{{}}}]}})", top[0], fmt::join(top, "},{")));
    }
    return fmt::format(R"({{"content":"{}","tokens":[{}],"stop":true,"stop_type":"limit","tokens_predicted":{},)"
                       R"("completion_probabilities":[{}]}})",
                       text, fmt::join(ids, ","), tokens, fmt::join(entries, ","));
}

std::size_t writeSyntheticRecording(const Path& path, int answers, int tokens) {
    Recorder recorder(path, test::quickStudy({.name = "synthetic", .url = "localhost:1"}), 1);
    recorder.putStart({.status = Status::Finished, .engine = "llama.cpp", .capabilities = {.coldRead = true}});
    std::size_t raw = 0;
    RoundId round{};
    for (int serial = 0; serial < answers; ++serial) {
        const bool solo = serial < 8;
        if (solo || serial % 8 == 0)
            round = recorder.putRound({.probe = solo ? "repeat" : "width",
                                       .step = solo ? step::Opening : step::AtOnce,
                                       .width = solo ? 1 : 8,
                                       .finished = true});
        const std::string reply = syntheticReply(serial, tokens);
        raw += reply.size();
        recorder.addAnswer({parseReply(reply).answer, round, solo ? 0 : serial % 8},
                           {.route = "/completion", .request = "{}", .maxTokens = tokens, .reply = reply});
    }
    recorder.setStatus(Status::Finished);
    return raw;
}

} // namespace neartie::bench
