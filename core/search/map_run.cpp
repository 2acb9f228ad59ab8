#include "search/map_run.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "engines/adapter.h"
#include "model/filler.h"
#include "replies/reply.h"
#include "search/trace_run.h"
#include "search/traced_server.h"
#include "store/recorder.h"

#include <fmt/format.h>

#include <algorithm>

namespace neartie {
namespace {

constexpr Seconds LongestMap{3600};

const Start* startOfControl(const Recording& recording) {
    const auto start = std::ranges::find_if(
        recording.starts, [](const Start& each) { return each.arm == ControlArm && each.metServer(); });
    return start != recording.starts.end() ? &*start : nullptr;
}

/// The tracer maps the operators of the steps that read this prompt, so its reply comes once the map is whole.
HttpReply sendPromptToMap(TracedServer& server, const Study& study, Seconds longest, const std::stop_token& stop) {
    constexpr int Words = 24;
    Request request{.prompt = {.text = fillerText(Words, 1)}, .settings = study.requestFor(study.arms.front())};
    request.settings.maxTokens = 1;
    request.settings.chat = false;
    const WireRequest wire = server.adapter().build(request);
    server.labelRound();
    return fetch(server.endpoint(), {.route = wire.route, .body = wire.body, .timeout = std::min(longest, LongestMap)},
                 stop);
}

} // namespace

std::string obstacleToMapping(const Recording& recording) {
    const Start* start = startOfControl(recording);
    if (recording.saved || start == nullptr)
        return "the recording has no server that answered";
    if (!recording.study.arms.front().launched())
        return "kernels can be mapped only in a server that Neartie starts. Give its command";
    if (tracerOf(start->engine) != Tracer::Ggml)
        return fmt::format("only the kernels of llama.cpp and Ollama can be mapped, and this engine is {}",
                           start->engine);
    return recording.study.answers().isGenerated ? "" : "only a server that generates text can be mapped";
}

KernelMapPtr measureKernelMap(const Study& study, const Recording& recording, Seconds longest, RunObserver& observer,
                              const std::stop_token& stop) try {
    if (std::string obstacle = obstacleToMapping(recording); !obstacle.empty())
        return parseKernelMap({}, std::move(obstacle));
    const Clock::time_point began = Clock::now();
    TracedServer server(study, {ControlArm, 0, startOfControl(recording)->node()},
                        {.task = TracerOrders::Task::MapKernels}, observer, stop);
    server.open();
    const HttpReply reply = sendPromptToMap(server, study, longest - (Clock::now() - began), stop);
    server.checkAlive();
    std::string records = server.traces().back();
    const std::string failure = reply.error.empty() ? errorMessage(reply.body) : reply.error;
    return parseKernelMap(std::move(records),
                          reply.ok() ? "" : Masker(study).mask("the request for it failed: " + failure));
} catch (const Error& failure) {
    const char* lead = dynamic_cast<const StartError*>(&failure) != nullptr ? "the server failed. " : "";
    return parseKernelMap({}, Masker(study).mask(lead + std::string(failure.what())));
}

void addKernelMap(const Study& study, const Path& file, RunObserver& observer, const std::stop_token& stop) {
    const Recording recording = RecordingFile(file, stop).load(stop);
    if (obstacleToMapping(recording).empty())
        requireUnmasked(study, ControlArm, "map", file);
    Recorder recorder(file);
    observer.armsChanged(recording.study.arms);
    observer.progressed({.stage = "mapping the kernels"});
    KernelMapPtr map = measureKernelMap(study, recording, LongestMap, observer, stop);
    // A map that was measured is evidence, and a refusal is not.
    if (map->lines.empty() && recording.map && !recording.map->lines.empty())
        throw Error(fmt::format("Cannot map, because {}. The recording keeps its earlier map.", map->refusal));
    recorder.putMap(std::move(map));
}

} // namespace neartie
