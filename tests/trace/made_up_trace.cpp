#include "trace/made_up_trace.h"

#include <fmt/format.h>

namespace neartie::test {

MadeUpTrace::MadeUpTrace() {
    const auto add = [&](int layer, const std::string& op) {
        nodes.push_back(
            {{"key", fmt::format("{} {} 0", layer, op)},
             {"op", op},
             {"tensor", fmt::format("{}-{}", op, layer)},
             {"layer", layer},
             {"backend", "CPU"},
             {"hashed", true},
             {"sketched", op == "ADD" || layer < 0},
             {"outputs_only", layer < 0},
             {"inputs", "f32"},
             {"weights", op == "NORM" ? Json{{"name", fmt::format("norm.{}", layer)}, {"hash", "1"}} : Json()}});
    };
    for (const int layer : {0, 1, 2})
        for (const char* op : {"NORM", "ATTEND", "ADD"})
            add(layer, op);
    add(-1, "HEAD");
}

std::string MadeUpTrace::text() const {
    std::string lines =
        dumpJson({{"trace", 1}, {"tracer", "none"}}) + "\n" + dumpJson({{"graph", 0}, {"nodes", nodes}}) + "\n";
    for (int first = 0; const std::size_t count : rowsOfSteps) {
        Json rows = Json::array();
        std::string records;
        for (; rows.size() < count; ++first) {
            const bool hasLogits = std::cmp_greater_equal(first + 1, PromptLength);
            rows.push_back({tokens[first], first, first - 1,
                            tops.contains(first) ? tops.at(first)
                            : hasLogits          ? Json{7, margin}
                                                 : Json()});
            std::string hashes;
            std::string sketches;
            for (const Json& node : nodes) {
                const bool isChanged = changed.contains({first, node["key"]});
                const bool holdsRow = node["hashed"] == true && (hasLogits || node["outputs_only"] != true);
                hashes += !holdsRow ? "--------" : isChanged ? "0000beef" : "0000cafe";
                // In float32 these are 1.5 and 1.
                if (holdsRow && node["sketched"] == true)
                    sketches += fmt::format("{:0<64}", isChanged ? "3fc" : "3f8");
            }
            records += dumpJson({{"row", first}, {"hashes", hashes}, {"sketches", sketches}}) + "\n";
        }
        lines += dumpJson({{"step", 0}, {"round", 0}, {"rows", rows}}) + "\n" + records;
    }
    return lines;
}

PayloadPtr answerWithMargins(const std::vector<double>& margins, std::int32_t id) {
    PayloadBuilder builder;
    for (const double margin : margins) {
        builder.addToken(id, "a", Logprob::exactly(0));
        builder.addTop(id, "a", Logprob::exactly(0));
        builder.addTop(8, "b", Logprob::exactly(-margin));
        builder.addTop(9, "c", Logprob::exactly(-margin - 1));
    }
    return std::move(builder).build();
}

Recording recordingOfTrace(const std::array<PayloadPtr, 2>& answers, const std::array<std::string, 2>& files,
                           std::array<int, 2> rounds) {
    Recording recording{.study = {.prompts = {{.text = "a"}}, .arms = {{.name = "arm"}}},
                        .starts = {Start()},
                        .rounds = {Round(), Round()}};
    RecordedTrace& trace = recording.traces.emplace_back(
        RecordedTrace{.asked = {AnswerId{0}, AnswerId{1}}, .outcome = TraceOutcome::Faithful});
    for (const int side : {0, 1}) {
        recording.answers.push_back({{.outcome = Outcome::Whole, .payload = answers.at(side)}, RoundId{side}});
        trace.sides.at(side) = {AnswerId{side}, rounds.at(side), answers.at(side)->size(),
                                std::make_shared<const std::string>(files.at(side))};
    }
    return recording;
}

Recording recordingOfTrace(const MadeUpTrace& a, const MadeUpTrace& b) {
    return recordingOfTrace({answerWithMargins(std::vector(3, a.margin)), answerWithMargins(std::vector(3, b.margin))},
                            {a.text(), b.text()});
}

} // namespace neartie::test
